package sqlgen

// A deep query spends itself on structure, and not on types. It has only INT columns, so that its
// rows still find partners after many joins, and the rules that reorder and share get work.

// deepEvery makes one query in so many a deep one.
const deepEvery = 4

// keyColumns are the INT columns of the schema.
var keyColumns = schema[:2]

// counted is rows that no table stores.
var counted = named{"(SELECT int(id % 4) AS i, nullif(int(id * 7 % 5), 4) AS j FROM range(7))", keyColumns, 7}

func (g *generator) deepQuery() *Query {
	g.isDeep = true
	g.hasLarge = true // or the joins would give too many rows
	g.tables = 4 + g.IntN(4)
	return &Query{root: g.query(keyColumns, nil, 3)}
}

// selfJoin joins a CTE with itself, and filters each use in its own way.
func (g *generator) selfJoin(shape []column, depth int) *piece {
	cte := g.name("c")
	definition := query("SELECT ", pick(g.Rand, "", "DISTINCT "), "* FROM (", g.query(keyColumns, nil, depth-1), ")")

	leftName, rightName := g.name("t"), g.name("t")
	left, right := references(leftName, keyColumns), references(rightName, keyColumns)
	whole := reading(cte, definition.rowBound())
	use := pick(g.Rand, whole, sql("(SELECT i, max(j) AS j FROM ", whole, " GROUP BY i)").or(whole))
	join := sql(use, " ", leftName, " JOIN ", use, " ", rightName, " ON ", g.link(left, right))
	where := optional(" WHERE ", g.simpleTest(left), " AND ", g.simpleTest(right))

	selected := selectList(shape, g.values(shape, scope{columns: append(left, right...)}))
	body := sql("WITH ", cte, " AS (", define(definition), ") SELECT ", selected, " FROM ", join, where)
	return query("SELECT * FROM (", body, ") ", g.name("t"))
}

// overUnion selects a subquery for each row of a union.
func (g *generator) overUnion(shape []column, depth int) *piece {
	alias := g.name("t")
	union := query(g.selection(keyColumns, nil, depth-1), " UNION ALL ", g.selection(keyColumns, nil, 0))
	union.isSetOperation = true

	s := scope{columns: references(alias, keyColumns), nesting: correlatedSubqueries}
	values := append([]*piece{g.subquery(shape[0].kind, s)}, g.values(shape[1:], s)...)
	return query("SELECT ", selectList(shape, values), " FROM (", union, ") ", alias)
}

// simpleTest returns a condition that cannot fail, and so may be copied to other places.
func (g *generator) simpleTest(columns []*piece) *piece {
	test := pick(g.Rand, " > 0", " <> 1", " < 3", " IN (0, 2)", " IS NOT NULL")
	return typed(boolean, "(", pick(g.Rand, columns...), test, ")")
}
