package sqlgen

import (
	"math/rand/v2"
	"slices"
)

// Query is a query over the tables of a World, or a statement that writes what it reads there.
type Query struct {
	root *piece
	// IsRowByRow means that it only selects from one table, so that no plan can spare it an error.
	IsRowByRow bool
	// Target, if set, is the table that the statement writes to.
	Target *Target
}

// Query returns the world's query of that number.
func (w *World) Query(number int) *Query {
	if number%deepEvery == deepEvery-1 {
		return w.generate(number, (*generator).deepQuery)
	}
	return w.generate(number, (*generator).anyQuery)
}

// generate returns the first attempt that cannot have too many rows.
func (w *World) generate(number int, attempt func(*generator) *Query) *Query {
	random := rand.New(rand.NewPCG(w.seed, uint64(number)+1))
	for {
		if q := attempt(&generator{Rand: random, world: w}); q.root.rowBound() <= mostRows {
			return q
		}
	}
}

func (g *generator) anyQuery() *Query {
	g.tables = pick(g.Rand, 1, 2, 2, 2, 3, 3, 4)
	shape := pick(g.Rand, some(g.Rand, schema, 1+g.IntN(3)), g.widened(nil))
	if g.chance(20) {
		shape = append(shape, some(g.Rand, unordered[:len(unordered)-1], g.IntN(2))...)
		return &Query{root: g.rowByRow(shape), IsRowByRow: true}
	}
	return &Query{root: g.query(shape, nil, pick(g.Rand, 0, 1, 1, 2, 2, 3))}
}

func (q *Query) String() string { return withoutSpareBrackets(q.root.String()) }

// IsOrdered reports whether the rows have one right order.
func (q *Query) IsOrdered() bool { return q.root.isOrdered }

// Parts returns the queries inside q. Those that depend on the text around them are not valid alone.
func (q *Query) Parts() (parts []string) {
	for _, p := range q.pieces() {
		if p.isQuery {
			parts = append(parts, withoutSpareBrackets(p.String()))
		}
	}
	return parts
}

type generator struct {
	*rand.Rand
	world    *World
	tables   int // how many more the query should read
	hasLarge bool
	isDeep   bool
	names    int
	ctes     []named
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func query(parts ...any) *piece { return &piece{parts: parts, isQuery: true} }

func (g *generator) rowByRow(shape []column) *piece {
	var values []*piece
	for _, c := range shape {
		values = append(values, g.composite(c.kind, scope{columns: references("t", stored)}, pick(g.Rand, 1, 2, 2, 3)))
	}
	return query("SELECT ", selectList(shape, values), " FROM ", pick(g.Rand, g.world.Tables[2:]...).Name, " t")
}

// query returns a query with the columns of shape. It may read outer, the columns of the query around it.
func (g *generator) query(shape []column, outer []*piece, depth int) *piece {
	if g.isDeep && g.tables > 2 && depth > 0 && outer == nil && g.chance(18) {
		return pick(g.Rand, g.selfJoin, g.selfJoin, g.overUnion)(shape, depth)
	}
	switch n := g.IntN(100); {
	case n < 12 && g.tables > 1:
		return g.setOperation(shape, outer, depth)
	case n < 20 && g.tables > 1 && depth > 0 && outer == nil:
		return g.with(shape, depth)
	case n < 30:
		count := pick(g.Rand, g.IntN(4), 1, 2, 3, 5, 30)
		limit := sql(" LIMIT ", count, optional(pick(g.Rand, "", "", "", "", " OFFSET 1", " OFFSET 2")))
		rows := g.selection(shape, g.underLimit(outer), depth)
		return g.sorted(shape, rows, pick(g.Rand, limit, limit, limit, sql()).or(sql()))
	case n < 34:
		return g.topOfGroups(shape, outer, depth)
	case n < 38 && g.tables > 1 && outer == nil:
		return g.joinedByName(shape, depth)
	case n < 40 && outer == nil:
		return g.reshaped(shape, depth)
	default:
		return g.selection(shape, outer, depth)
	}
}

// underLimit returns the outer columns that a query with a LIMIT may read. Where one is equated
// with anything but a bare column, Spark limits the rows of all outer rows together.
func (g *generator) underLimit(outer []*piece) []*piece {
	if g.world.SparesSpark {
		return nil
	}
	return outer
}

// sorted orders rows by all their columns.
func (g *generator) sorted(shape []column, rows *piece, limit ...any) *piece {
	var keys []*piece
	for _, c := range some(g.Rand, shape, len(shape)) {
		keys = append(keys, sql(c.name))
	}
	ordered := query(rows, " ORDER BY ", g.ordering(keys), sql(limit...))
	ordered.isOrdered = true
	return ordered
}

func (g *generator) setOperation(shape []column, outer []*piece, depth int) *piece {
	operator := pick(g.Rand,
		"UNION", "UNION", "UNION ALL", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
	isLimited := g.chance(15)
	if isLimited {
		outer = g.underLimit(outer)
	}

	g.tables--
	left := g.selection(shape, outer, depth-1)
	g.tables++
	rows := query(left, " ", operator, " (", g.query(shape, pick(g.Rand, outer, nil), depth-1), ")")
	rows.isSetOperation = true
	if isLimited {
		return g.sorted(shape, rows, optional(" LIMIT 3"))
	}
	return rows
}

func (g *generator) with(shape []column, depth int) *piece {
	cte := named{name: g.name("c"), shape: g.widened(shape)}
	g.hasLarge = true // the CTE may be read many times
	g.tables--
	keyword := "WITH "
	definition := g.query(cte.shape, nil, depth-1)
	if g.chance(10) {
		keyword = "WITH RECURSIVE "
		definition = g.recursion(cte)
	}

	cte.rows = definition.rowBound()
	g.tables = max(g.tables+1, 2)
	g.ctes = append(g.ctes, cte)
	alias := g.name("t")
	body := g.selection(shape, nil, depth-1)
	g.ctes = g.ctes[:len(g.ctes)-1]
	return query("SELECT * FROM (", keyword, cte.name, " AS (", define(definition), ") ", body, ") ", alias)
}

// recursion repeats the rows of a table as their column i counts up to 2.
func (g *generator) recursion(cte named) *piece {
	var first, next list
	for _, c := range cte.shape {
		if c == schema[0] {
			first = append(first, sql("i % 3 AS i"))
			next = append(next, sql("i + 1"))
		} else {
			first, next = append(first, sql(c.name)), append(next, sql(c.name))
		}
	}
	anchor := sql("SELECT ", first, " FROM ", reading(g.world.Tables[2].Name, float64(tableSizes[2])))
	return sql(anchor, " UNION ALL SELECT ", next, " FROM ", cte.name, " WHERE i < 2")
}

// topOfGroups keeps the first rows of each partition of a window.
func (g *generator) topOfGroups(shape []column, outer []*piece, depth int) *piece {
	inner, ranked := g.name("t"), g.name("t")
	s := scope{columns: references(inner, shape)}
	kept := references(ranked, shape)
	function := "row_number"
	keys := some(g.Rand, s.columns, len(shape))
	if g.chance(60) {
		function = pick(g.Rand, "rank", "dense_rank")
		keys = keys[:1]
	}

	place := sql(function, "() OVER (", g.partition(s), " ORDER BY ", g.ordering(keys), ") AS place")
	rows := sql("SELECT *, ", place, " FROM (", g.query(shape, outer, depth-1), ") ", inner)
	test := pick(g.Rand, "= 1", "= 1", "= 2", "<= 2", "<= 2", "< 4", "> 1")
	return query("SELECT ", list(kept), " FROM (", rows, ") ", ranked, " WHERE place ", test)
}

func (g *generator) selection(shape []column, outer []*piece, depth int) *piece {
	firstName := g.names + 1
	from, s := g.from(shape, outer, depth)
	hint := sql()
	if g.chance(15) {
		strategy := pick(g.Rand, "MERGE", "MERGE", "SHUFFLE_HASH", "BROADCAST", "SHUFFLE_REPLICATE_NL")
		hint = optional("/*+ ", strategy, "(t", firstName, ") */ ")
	}

	where := g.where(s)
	grouping := sql()
	isWindowed := g.chance(15)
	if g.chance(30) {
		grouping, s = g.grouping(shape, s, isWindowed)
	}

	var values []*piece
	if isWindowed {
		values = g.windowed(shape, s)
	}
	values = append(values, g.values(shape[len(values):], s)...)
	quantifier := sql()
	if g.chance(10) {
		quantifier = optional("DISTINCT ")
	}
	return query("SELECT ", hint, quantifier, selectList(shape, values), " FROM ", from, where, grouping)
}

func (g *generator) values(shape []column, s scope) (values []*piece) {
	for _, c := range shape {
		values = append(values, g.expression(c.kind, s, pick(g.Rand, 0, 0, 0, 0, 1, 1, 2)))
	}
	return values
}

func selectList(shape []column, values []*piece) (items list) {
	for i, c := range shape {
		items = append(items, optional(values[i], " AS ", c.name))
	}
	return items
}

func (g *generator) where(s scope) *piece {
	var terms []*piece
	if len(s.outer) > 0 && g.chance(85) {
		terms = append(terms, g.link(s.outer, s.columns))
	}
	if g.tables > 0 && g.chance(35) {
		nested := scope{columns: s.columns, nesting: correlatedSubqueries, joins: s.outer != nil}
		terms = append(terms, g.subquery(boolean, nested))
	}
	if g.chance(35 - 12*len(terms)) {
		terms = append(terms, g.filter(s, pick(g.Rand, 1, 1, 2)))
	}

	if len(terms) == 0 {
		return sql()
	}
	condition := terms[0]
	for _, term := range terms[1:] {
		condition = typed(boolean, condition, pick(g.Rand, " AND ", " AND ", " OR "), term)
	}
	return optional(" WHERE ", condition)
}

// filter returns a condition that is more often true than one made at random, or few queries would have rows.
func (g *generator) filter(s scope, depth int) *piece {
	condition := g.expression(boolean, s, depth)
	switch n := g.IntN(10); {
	case n < 3:
		return typed(boolean, "(", condition, " OR ", g.leaf(integer, s), pick(g.Rand, " > 0", " <> 1", " < 3"), ")")
	case n < 5:
		return typed(boolean, "(", g.leaf(g.anyKind(s), s), " IS NOT NULL)")
	default:
		return condition
	}
}

// grouping returns GROUP BY and HAVING clauses, and the scope of the groups.
func (g *generator) grouping(shape []column, rows scope, isWindowed bool) (*piece, scope) {
	var keys list
	for range g.IntN(4) {
		key := pick(g.Rand, sortable(rows.columns)...)
		if candidates := ofKind(pick(g.Rand, shape...).kind, rows.columns); len(candidates) > 0 && g.chance(60) {
			key = pick(g.Rand, candidates...)
		}
		if g.chance(20) {
			key = g.composite(key.kind, rows.flat(), 1)
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}

	groups := scope{columns: slices.Clone(keys), input: &scope{columns: rows.columns, nesting: plainSubqueries}}
	clause := sql()
	if len(keys) > 0 {
		clause = sql(" GROUP BY ", keys)
	}
	if len(keys) > 0 && rows.outer == nil && g.chance(30) {
		sets := list{sql("(", keys, ")")}
		for range 1 + g.IntN(2) {
			sets = append(sets, optional("(", list(some(g.Rand, keys, g.IntN(3))), ")"))
		}
		rollup, cube := sql("ROLLUP (", keys, ")"), sql("CUBE (", keys, ")")
		subtotals := pick(g.Rand, rollup, cube, sql("GROUPING SETS (", sets, ")"))
		clause = sql(" GROUP BY ", subtotals).or(clause)
		grouping := typed(tiny, "grouping(", pick(g.Rand, keys...), ")")
		groups.columns = append(groups.columns, grouping, typed(long, "grouping_id()"))
		if isWindowed && g.world.SparesSpark {
			return clause, groups // Spark may apply HAVING after the windows
		}
	}

	if g.chance(25) {
		// Spark's HAVING knows no key that is not a bare column.
		isComputed := func(key *piece) bool { return !slices.Contains(rows.columns, key) }
		bare := slices.DeleteFunc(slices.Clone(keys), isComputed)
		visible := scope{columns: bare, input: &scope{columns: rows.columns}}
		clause = sql(clause, optional(" HAVING ", g.filter(visible, 1)))
	}
	return clause, groups
}
