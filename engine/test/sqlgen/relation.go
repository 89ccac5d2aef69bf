package sqlgen

import (
	"fmt"
	"slices"
)

// named is a table or a CTE.
type named struct {
	name  string
	shape []column
	rows  float64 // at most
}

// from returns a FROM clause that is likely to have columns like shape, and the scope of its rows.
func (g *generator) from(shape []column, outer []*piece, depth int) (*piece, scope) {
	joins := min(g.tables-1, pick(g.Rand, 0, 0, 0, 1, 1, 1, 2, 3))
	if g.isDeep && g.chance(40) {
		joins = min(g.tables-1, 2+g.IntN(2))
	}

	// Spark lets no padded side of a join read the outer row.
	var firstOuter []*piece
	if joins <= 0 && g.chance(50) {
		firstOuter = outer
	}
	from, columns := g.relation(shape, firstOuter, depth)
	for range joins {
		from, columns = g.join(from, columns, shape, depth)
	}
	if g.chance(12) {
		from, columns = g.exploded(from, columns)
	}
	return from, scope{columns: columns, outer: outer, nesting: correlatedSubqueries}
}

func (g *generator) join(left *piece, columns []*piece, shape []column, depth int) (*piece, []*piece) {
	if g.chance(12) {
		right, added := g.derived(g.widened(shape), columns, depth-1)
		condition := pick(g.Rand, sql("true"), g.link(columns, added))
		lateral := optional(pick(g.Rand, " INNER", " LEFT"), " JOIN LATERAL ", right, " ON ", condition)
		return sql(left, lateral), slices.Concat(columns, added)
	}

	right, added := g.relation(shape, nil, depth)
	both := slices.Concat(columns, added)
	condition := g.link(columns, added)
	switch n := g.IntN(100); {
	case n < 25:
		condition = typed(boolean, condition, " AND ", g.filter(scope{columns: pick(g.Rand, columns, added, both)}, 1))
	case n < 35:
		condition = typed(boolean, condition, " AND ", g.link(columns, added))
	case n < 50:
		condition = typed(boolean, condition, " OR ", g.expression(boolean, scope{columns: both}, 1))
	case n < 55:
		condition = g.expression(boolean, scope{columns: both}, 2)
	case n < 59 && g.tables > 0:
		side := pick(g.Rand, columns, added)
		test := g.membership(scope{columns: side, joins: true}, pick(g.Rand, side, nil))
		condition = typed(boolean, condition, " AND ", test)
	}

	kind := pick(g.Rand,
		"INNER", "INNER", "INNER", "CROSS", "LEFT", "LEFT", "LEFT", "RIGHT", "FULL", "FULL", "SEMI", "ANTI")
	if kind == "SEMI" || kind == "ANTI" {
		both = columns
	}
	return sql(left, " ", sql(kind, " ").or(sql()), "JOIN ", right, " ON ", condition).or(left, right), both
}

// joinedByName returns a query over a join that merges the columns which its sides share.
func (g *generator) joinedByName(shape []column, depth int) *piece {
	sides := g.widened(shape)
	left, columns := g.derived(sides, nil, depth-1)
	right, added := g.derived(sides, nil, depth-1)
	var keys list
	for _, c := range some(g.Rand, sides, 1+g.IntN(2)) {
		keys = append(keys, typed(c.kind, c.name))
	}
	s := scope{columns: slices.Concat(columns, added, keys, keys)}
	selected := selectList(shape, g.values(shape, s))
	kind := pick(g.Rand, " ", " LEFT ", " RIGHT ", " FULL ")
	return query("SELECT ", selected, " FROM ", left, kind, "JOIN ", right, " USING (", keys, ")", g.where(s))
}

// reshaped returns a query over PIVOT or UNPIVOT.
func (g *generator) reshaped(shape []column, depth int) *piece {
	input, alias := g.name("t"), g.name("t")
	kept := pick(g.Rand, shape...)
	if kept.kind == integer {
		kept = g.columnOf(text)
	}

	rows := sql("(", g.query([]column{kept, schema[0], schema[1]}, nil, depth-1), ") ", input)
	clause := sql(" UNPIVOT ", pick(g.Rand, "", "INCLUDE NULLS "), "(first FOR label IN (i, j))")
	columns := []column{kept, {name: "first", kind: integer}, {name: "label", kind: text}}
	if g.chance(60) {
		function, second := pick(g.Rand, "max", "min", "bit_xor"), pick(g.Rand, "2", "NULL")
		clause = sql(" PIVOT (", function, "(j) FOR i IN (1 AS first, ", second, " AS label))")
		columns[2].kind = integer
	}

	s := scope{columns: references(alias, columns)}
	selected := selectList(shape, g.values(shape, s))
	return query("SELECT ", selected, " FROM (SELECT * FROM ", rows, clause, ") ", alias, g.where(s))
}

// link compares a column of each side, mostly for equality.
func (g *generator) link(left, right []*piece) *piece {
	k := pick(g.Rand, integer, g.anyKind(scope{columns: left}))
	if len(ofKind(k, right)) == 0 {
		k = integer
	}
	other := k
	if slices.Contains(numbers, k) && g.chance(15) {
		other = pick(g.Rand, numbers...)
	}
	a := g.expression(k, scope{columns: left}, g.IntN(5)/4)
	b := g.expression(other, scope{columns: right}, g.IntN(5)/4)
	operator := pick(g.Rand, " = ", " = ", " = ", " = ", " = ", " <=> ", " < ", " >= ", " <> ")
	return typed(boolean, "(", a, operator, b, ")")
}

func (g *generator) relation(shape []column, outer []*piece, depth int) (*piece, []*piece) {
	if depth > 0 && g.tables > 0 && g.chance(60) {
		return g.derived(g.widened(shape), outer, depth-1)
	}
	if !g.isDeep && g.chance(4) {
		return g.explodedInSelect(shape, depth-1)
	}
	g.tables--
	alias := g.name("t")
	chosen := g.table()
	table := named{chosen.Name, stored, float64(len(chosen.Rows))}
	if g.isDeep && g.chance(15) {
		table = counted
	}
	if len(g.ctes) > 0 && g.chance(65) {
		table = pick(g.Rand, g.ctes...)
	}
	return sql(reading(table.name, table.rows).or(sql("r1")), " ", alias), references(alias, table.shape)
}

func (g *generator) table() Table {
	tables := g.world.Tables
	switch n := g.IntN(100); {
	case n < 5:
		return tables[n/3]
	case (n < 20 || tables[len(tables)-1].Copies > 0) && !g.hasLarge && len(g.ctes) == 0:
		g.hasLarge = true
		return tables[len(tables)-1]
	default:
		return pick(g.Rand, tables[2:len(tables)-1]...)
	}
}

func (g *generator) derived(shape []column, outer []*piece, depth int) (*piece, []*piece) {
	alias := g.name("t")
	table := sql("(", g.query(shape, outer, depth), ")")
	for _, t := range g.world.Tables[1:] {
		table.or(sql(t.Name))
	}
	return sql(table, " ", alias), references(alias, shape)
}

// widened returns some of shape, an INT to join on, and perhaps a column besides.
func (g *generator) widened(shape []column) []column {
	if g.isDeep {
		return some(g.Rand, keyColumns, len(keyColumns))
	}
	wider := distinct(slices.Concat(schema[:1], some(g.Rand, shape, 2), some(g.Rand, schema, 1)))
	return some(g.Rand, wider, len(wider))
}

func references(alias string, shape []column) (columns []*piece) {
	for _, c := range shape {
		columns = append(columns, typed(c.kind, alias, ".", c.name))
	}
	return columns
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}
