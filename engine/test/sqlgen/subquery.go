package sqlgen

import (
	"slices"
	"strings"
)

// subquery returns an expression of kind k that is, or tests, a query.
func (g *generator) subquery(k *kind, s scope) *piece {
	var outer []*piece
	if s.nesting == correlatedSubqueries && g.chance(75) {
		// A key of USING has no table's name, and could be ambiguous inside.
		isBare := func(c *piece) bool { return !strings.Contains(c.String(), ".") }
		outer = slices.DeleteFunc(slices.Clone(s.columns), isBare)
	}
	if k == boolean && g.chance(85) {
		return g.membership(s, outer)
	}

	shape := []column{g.columnOf(k)}
	if g.chance(30) {
		return typed(k, "(", g.sorted(shape, g.selection(shape, g.underLimit(outer), 0), " LIMIT 1"), ")")
	}

	from, rows := g.from(shape, outer, g.IntN(2))
	where := g.where(rows)
	value := g.expression(k, scope{input: &scope{columns: rows.columns}}, g.IntN(2))
	having := sql(" HAVING count(*) >= 0") // makes it an aggregate, whatever the value is
	switch n := g.IntN(10); {
	case n < 2:
		having = sql(" HAVING count(*) ", pick(g.Rand, "= 0", "> 0", "< 2", "> 1"))
	case n < 8:
		value = g.aggregate(k, rows.flat())
		having = sql()
		if g.chance(30) {
			value = typed(k, "coalesce(", value, ", ", g.literal(k), ")")
		}
	}
	return typed(k, "(SELECT ", value, " FROM ", from, where, having, ")")
}

func (g *generator) membership(s scope, outer []*piece) *piece {
	not := optional(pick(g.Rand, "", "NOT "))
	tested := scope{columns: s.columns, input: s.input}
	shape := []column{g.columnOf(pick(g.Rand, integer, g.anyKind(s)))}
	// Spark loses the NULLs of IN in what becomes a join's condition.
	avoidsIn := g.world.SparesSpark && (s.joins || s.outer != nil)

	switch n := g.IntN(10); {
	case n < 4, avoidsIn:
		return typed(boolean, "(", not, "EXISTS (", g.query(shape, outer, g.IntN(2)), "))")
	case n < 6 && shape[0] != schema[1]:
		values := list{g.expression(shape[0].kind, tested, 0), g.expression(integer, tested, 0)}
		rows := g.query(append(shape, schema[1]), outer, g.IntN(2))
		return typed(boolean, "((", values, ") ", not, "IN (", rows, "))")
	default:
		depth := g.IntN(2)
		if g.world.SparesSpark && !g.world.ANSI {
			depth = 0 // if Spark can simplify the value to NULL, it does not look whether the query has rows
		}
		value := g.expression(shape[0].kind, tested, depth)
		return typed(boolean, "(", value, " ", not, "IN (", g.query(shape, outer, g.IntN(2)), "))")
	}
}

func (g *generator) columnOf(k *kind) column {
	for {
		if c := pick(g.Rand, schema...); c.kind == k {
			return c
		}
	}
}
