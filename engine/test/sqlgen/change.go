package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/test/deltagen"
)

// Target is the table that a statement changes. It is made anew each time, so that the statement can be repeated and
// shrunk. What only a sequence of changes shows is left to deltagen.
type Target struct {
	Name   string
	shape  []column
	rows   string // the table whose rows it starts with, unless the statement creates it
	format string
	layout string // its partitions and properties
}

// Prepare returns the statements that make the table. A plain one has neither partitions nor properties.
func (t *Target) Prepare(isPlain bool) []string {
	statements := []string{"DROP TABLE IF EXISTS " + t.Name}
	if t.rows == "" {
		return statements
	}
	layout := t.layout
	if isPlain {
		layout = ""
	}
	return append(statements, fmt.Sprintf("CREATE TABLE %s USING %s%s AS SELECT %s FROM %s",
		t.Name, t.format, layout, names(t.shape), t.rows))
}

// Read returns the query that shows what became of the table.
func (t *Target) Read() string { return "SELECT " + names(t.shape) + " FROM " + t.Name }

// Change returns the world's statement of that number that writes to a table.
func (w *World) Change(number int) *Query { return w.generate(number, (*generator).change) }

func (g *generator) change() *Query {
	w := g.world
	g.tables = 2
	g.hasLarge = true // or the target would get too many rows
	t := &Target{Name: fmt.Sprint("target", w.seed), rows: pick(g.Rand, w.Tables[3:]...).Name, format: "delta"}
	// Delta has no intervals.
	others := slices.DeleteFunc(slices.Clone(stored[2:]), func(c column) bool { return c.kind == span })
	nested := slices.DeleteFunc(slices.Clone(others), func(c column) bool { return c.kind.fields == nil })
	t.shape = distinct(slices.Concat(keyColumns, some(g.Rand, nested, 1), some(g.Rand, others, 2)))

	t.layout = pick(g.Rand, "", "", " PARTITIONED BY (j)")
	write := pick(g.Rand, g.insert, g.insert, g.createAs, g.delete, g.update, g.update, g.merge, g.merge, g.merge)
	return &Query{root: write(t), Target: t}
}

// inDelta gives the table some of Delta's features.
func (g *generator) inDelta(t *Target) {
	properties := deltagen.Properties(g.Rand)
	if g.world.SparesSpark && strings.Contains(properties, "columnMapping") {
		// Spark cannot create a table with rows that has both.
		properties = strings.Replace(properties, "ChangeDataFeed' = 'true'", "ChangeDataFeed' = 'false'", 1)
	}
	t.layout += properties
}

func (g *generator) inAnyFormat(t *Target) {
	if g.chance(50) {
		t.format = "parquet"
	} else {
		g.inDelta(t)
	}
}

// source returns a query with all of a shape's columns, of which those without order are computed last.
func (g *generator) source(shape []column) *piece {
	if !slices.ContainsFunc(shape, isUnordered) {
		return g.query(shape, nil, 1)
	}
	from, s := g.from(withOrder(shape), nil, 1)
	return query("SELECT ", selectList(shape, g.values(shape, s)), " FROM ", from, g.where(s))
}

func (g *generator) insert(t *Target) *piece {
	g.inAnyFormat(t)
	shape := some(g.Rand, t.shape, len(t.shape))
	if g.chance(35) {
		return sql("INSERT OVERWRITE ", t.Name, " BY NAME ", g.source(shape))
	}
	shape = distinct(append(shape[g.IntN(3):], keyColumns[0]))
	return sql("INSERT INTO ", t.Name, " (", names(shape), ") ", g.source(shape))
}

func (g *generator) createAs(t *Target) *piece {
	g.inAnyFormat(t)
	t.rows = ""
	return sql("CREATE TABLE ", t.Name, " USING ", t.format, optional(t.layout), " AS ", g.source(t.shape))
}

func (g *generator) delete(t *Target) *piece {
	g.inDelta(t)
	return sql("DELETE FROM ", t.Name, " t", g.changedRows(t))
}

func (g *generator) update(t *Target) *piece {
	g.inDelta(t)
	assignments := g.assignments(t, scope{columns: references("t", t.shape)})
	return sql("UPDATE ", t.Name, " t SET ", assignments, g.changedRows(t))
}

// changedRows returns the WHERE of an UPDATE or a DELETE, in which Spark takes no subquery.
func (g *generator) changedRows(t *Target) *piece {
	s := scope{columns: references("t", t.shape), nesting: correlatedSubqueries}
	if !g.world.SparesSpark && g.chance(30) {
		return optional(" WHERE ", g.subquery(boolean, s))
	}
	return optional(" WHERE ", g.filter(s.flat(), 2))
}

// assignments sets some columns, or a field within each.
func (g *generator) assignments(t *Target, s scope) (assigned list) {
	for _, c := range some(g.Rand, t.shape, 1+g.IntN(3)) {
		if paths := c.kind.paths(); len(paths) > 0 && g.chance(70) {
			path := pick(g.Rand, paths...)
			c = field(c.name+path.name, path.kind)
		}
		assigned = append(assigned, optional("t.", c.name, " = ", g.expression(c.kind, s, g.IntN(3))))
	}
	return assigned
}

// merge has a source with one row for each i, so that no two match the same row.
func (g *generator) merge(t *Target) *piece {
	g.inDelta(t)
	shape := withOrder(t.shape)
	greatest := list{sql("i")}
	for _, c := range shape[1:] {
		greatest = append(greatest, sql("max(", c.name, ") AS ", c.name))
	}
	source := sql("(SELECT ", greatest, " FROM (", g.source(shape), ") GROUP BY i) s")

	old, fresh := scope{columns: references("t", t.shape)}, scope{columns: references("s", shape)}
	both := scope{columns: slices.Concat(old.columns, fresh.columns)}
	on := sql(g.expression(integer, old, g.IntN(2)), pick(g.Rand, " = ", " = ", " <=> "), "s.i")
	if g.chance(30) {
		on = sql(on, optional(" AND ", g.filter(pick(g.Rand, old, fresh, both), 1)))
	}

	edit := func(s scope) *piece { return pick(g.Rand, sql("DELETE"), sql("UPDATE SET ", g.assignments(t, s))) }
	add := func(s scope) *piece {
		return sql("INSERT (", names(t.shape), ") VALUES (", list(g.values(t.shape, s)), ")")
	}
	clauses := sql()
	for len(clauses.parts) == 0 {
		clauses.parts = slices.Concat(g.whens("MATCHED", both, edit), g.whens("NOT MATCHED", fresh, add),
			g.whens("NOT MATCHED BY SOURCE", old, edit))
	}
	return sql("MERGE INTO ", t.Name, " t USING ", source, " ON ", on, clauses)
}

// whens returns up to two of MERGE's clauses of one kind. Only the last may lack a condition.
func (g *generator) whens(match string, s scope, action func(scope) *piece) (clauses []any) {
	for left := g.IntN(3); left > 0; left-- {
		condition := sql()
		if left > 1 || g.chance(50) {
			condition = optional(" AND ", g.filter(s, 1))
		}
		clauses = append(clauses, optional(" WHEN ", match, condition, " THEN ", action(s)))
	}
	return clauses
}
