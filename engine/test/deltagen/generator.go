// Package deltagen makes random statements that change a Delta table.
//
// They call the table $t. It always has the INT column id. It may be partitioned by p, and have g generated from id.
package deltagen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Statement is one step of a sequence. In RESTORE, $v stands for the version that the step numbered Restores left.
type Statement struct {
	SQL      string
	ForSpark string // the same in other words, if Spark refuses SQL
	Restores int
	Dynamic  bool // it overwrites only the partitions that it writes
}

// Generator makes the statements of one table.
type Generator struct {
	random      *rand.Rand
	steps       int
	names       int
	partitioned bool
	all         []types.Field
	columns     []types.Field // those that are not generated
}

// New returns one whose statements depend only on a seed, and on the columns that it is told of.
func New(seed uint64) *Generator { return &Generator{random: rand.New(rand.NewPCG(seed, 0))} }

// Next returns a statement for a table that now has some columns. The first creates it.
func (g *Generator) Next(columns []types.Field) Statement {
	defer func() { g.steps++ }()
	g.all = columns
	g.columns = slice.Keep(columns, func(c types.Field) bool { return c.Name != "g" })
	switch g.steps {
	case 0:
		return Statement{SQL: g.create()}
	case 1:
		return Statement{SQL: "INSERT INTO $t BY NAME " + g.rowsFrom(0, 30, g.columns)}
	}
	return pick(g, []func() Statement{
		g.insert, g.insert, g.insert, g.overwrite, g.replaceWhere,
		g.delete, g.delete, g.update, g.update, g.update, g.merge, g.merge, g.merge, g.merge, g.merge,
		g.alterColumns, g.alterColumns, g.alterRules, g.maintain, g.maintain,
	})()
}

func pick[T any](g *Generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *Generator) newName() string {
	g.names++
	return fmt.Sprint("c", g.names)
}

var properties = []string{
	"'delta.enableDeletionVectors' = 'true'", "'delta.enableChangeDataFeed' = 'true'",
	"'delta.columnMapping.mode' = 'name'", "'delta.enableTypeWidening' = 'true'", "'delta.checkpointInterval' = '3'",
}

// Properties returns a TBLPROPERTIES clause that switches on some of Delta's features.
func Properties(random *rand.Rand) string {
	g := &Generator{random: random}
	return " TBLPROPERTIES (" + strings.Join(g.someProperties(), ", ") + ")"
}

func (g *Generator) someProperties() []string {
	return append(slice.Keep(properties, func(string) bool { return g.oneIn(2) }), pick(g, []string{
		"'note' = 'none'", "'delta.checkpointPolicy' = 'v2'", "'delta.enableInCommitTimestamps' = 'true'",
		"'delta.dataSkippingNumIndexedCols' = '2'",
	}))
}

func (g *Generator) create() string {
	columns := []string{"id INT"}
	for range 2 + g.random.IntN(3) {
		columns = append(columns, g.newName()+" "+pick(g, columnTypes))
	}
	chosen := g.someProperties()
	layout := ""
	switch g.random.IntN(5) {
	case 0, 1:
		g.partitioned = true
		columns = slices.Insert(columns, g.random.IntN(len(columns)), "p "+pick(g, keyTypes))
		layout = "PARTITIONED BY (p)"
	case 2:
		layout = "CLUSTER BY (id)"
	}
	switch g.random.IntN(4) {
	case 0:
		columns = append(columns, "g INT GENERATED ALWAYS AS (id % 3)")
	case 1:
		columns = append(columns, g.newName()+" STRING DEFAULT 'usual'")
		chosen = append(chosen, "'delta.feature.allowColumnDefaults' = 'supported'")
	}

	listed := strings.Join(chosen, ", ")
	if g.oneIn(2) {
		listed = strings.Replace(listed, "'name'", "'id'", 1)
	}
	return fmt.Sprintf("CREATE TABLE $t (%s) USING delta %s TBLPROPERTIES (%s)",
		strings.Join(columns, ", "), layout, listed)
}

// rows returns a query of a few rows, whose ids are distinct and may be in the table.
func (g *Generator) rows(columns []types.Field) string {
	first := g.random.IntN(40)
	return g.rowsFrom(first, first+g.random.IntN(12), columns)
}

func (g *Generator) rowsFrom(first, end int, columns []types.Field) string {
	list := slice.Map(columns, func(c types.Field) string {
		switch c.Name {
		case "id":
			return "int(k) AS id"
		case "g":
			return "int(k % 3) AS g"
		default:
			return valueOf(c.Type, fmt.Sprint("k + ", g.random.IntN(9))) + " AS " + c.Name
		}
	})
	return fmt.Sprintf("SELECT %s FROM range(%d, %d, 1, 1) AS r(k)", strings.Join(list, ", "), first, end)
}

// someColumns always has id.
func (g *Generator) someColumns() []types.Field {
	return slice.Keep(g.columns, func(c types.Field) bool { return c.Name == "id" || !g.oneIn(3) })
}

// otherColumn is never id, unless the table has no other.
func (g *Generator) otherColumn() types.Field {
	others := slice.Keep(g.columns, func(c types.Field) bool { return c.Name != "id" })
	if len(others) == 0 {
		return g.columns[0]
	}
	return pick(g, others)
}

// leaf returns a column, or a field at any depth, under its dotted name.
func (g *Generator) leaf() types.Field {
	leaf := g.otherColumn()
	for leaf.Type.Kind == types.StructKind && !g.oneIn(3) {
		field := pick(g, leaf.Type.Fields)
		leaf = types.Field{Name: leaf.Name + "." + field.Name, Type: field.Type}
	}
	return leaf
}

func (g *Generator) constant(t *types.Type) string { return valueOf(t, fmt.Sprint(g.random.IntN(40))) }

// condition returns one on the columns that a prefix such as "t." leads to.
func (g *Generator) condition(prefix string) string {
	leaf := g.leaf()
	isComparable := !leaf.Type.IsNested() && leaf.Type.Kind != types.VariantKind
	switch form := g.random.IntN(8); {
	case form == 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(prefix), pick(g, []string{"AND", "OR"}), g.condition(prefix))
	case form == 1:
		return prefix + leaf.Name + pick(g, []string{" IS NULL", " IS NOT NULL"})
	case form < 5 && isComparable:
		return prefix + leaf.Name + pick(g, []string{" = ", " < ", " >= ", " <=> "}) + g.constant(leaf.Type)
	case form == 5:
		first := g.random.IntN(40)
		return fmt.Sprintf("%sid BETWEEN %d AND %d", prefix, first, first+g.random.IntN(9))
	default:
		return fmt.Sprintf("%sid %% 5 = %d", prefix, g.random.IntN(5))
	}
}

func (g *Generator) insert() Statement {
	columns := g.someColumns()
	if g.oneIn(2) {
		return Statement{SQL: "INSERT INTO $t BY NAME " + g.rows(columns)}
	}
	names := slice.Map(columns, func(c types.Field) string { return c.Name })
	return Statement{SQL: fmt.Sprintf("INSERT INTO $t (%s) %s", strings.Join(names, ", "), g.rows(columns))}
}

func (g *Generator) overwrite() Statement {
	return Statement{SQL: "INSERT OVERWRITE $t BY NAME " + g.rows(g.columns), Dynamic: g.partitioned && !g.oneIn(4)}
}

func (g *Generator) replaceWhere() Statement {
	first := g.random.IntN(40)
	condition := fmt.Sprintf("id >= %d AND id < %d", first, first+15) // Spark takes only plain comparisons here
	rows := fmt.Sprintf("SELECT * FROM (%s)", g.rows(g.all))
	if !g.oneIn(6) { // otherwise some row is likely to be refused
		rows += " WHERE " + condition
	}
	return Statement{SQL: fmt.Sprintf("INSERT INTO $t REPLACE WHERE %s %s", condition, rows)}
}

func (g *Generator) delete() Statement { return g.where("DELETE FROM $t") }

func (g *Generator) update() Statement { return g.where("UPDATE $t SET " + g.assignments("id")) }

func (g *Generator) where(head string) Statement {
	if !g.oneIn(4) {
		return Statement{SQL: head + " WHERE " + g.condition("")}
	}
	first := g.random.IntN(40)
	test := pick(g, []string{
		"id IN (SELECT k FROM range(%d, %d) AS r(k))", "EXISTS (SELECT 1 FROM range(%d, %d) AS r(k) WHERE k = id)",
	})
	return Statement{
		SQL:      fmt.Sprintf("%s WHERE %s", head, fmt.Sprintf(test, first, first+4)),
		ForSpark: fmt.Sprintf("%s WHERE id >= %d AND id < %d", head, first, first+4),
	}
}

// assignments returns some whose values depend on an id.
func (g *Generator) assignments(id string) string {
	leaf := g.leaf()
	list := fmt.Sprintf("%s = %s", leaf.Name, valueOf(leaf.Type, fmt.Sprint(id, " + ", g.random.IntN(9))))
	if g.oneIn(4) && leaf.Name != "id" {
		list += fmt.Sprintf(", id = %s + %d", id, 40+g.random.IntN(40))
	}
	return list
}

func (g *Generator) merge() Statement {
	columns, evolution := g.columns, ""
	if g.oneIn(6) {
		added, _ := syntax.DataType(pick(g, columnTypes[:5]))
		columns = append(slices.Clone(columns), types.Field{Name: g.newName(), Type: added})
		evolution = "WITH SCHEMA EVOLUTION "
	}
	source := g.rows(columns)
	if g.oneIn(8) { // so that two rows may match one
		source += " UNION ALL " + g.rows(columns)
	}
	on := "t.id = s.id"
	if g.oneIn(4) {
		on += " AND " + g.condition("t.")
	}

	var clauses []string
	for len(clauses) == 0 {
		clauses = slices.Concat(
			g.clauses("MATCHED", "s.", "DELETE", "UPDATE SET *", "UPDATE SET "+g.assignments("s.id + t.id")),
			g.clauses("NOT MATCHED", "s.", "INSERT *", "INSERT (id) VALUES (s.id + 100)"))
		if g.oneIn(3) {
			update := "UPDATE SET " + g.assignments("t.id")
			clauses = append(clauses, g.clauses("NOT MATCHED BY SOURCE", "t.", "DELETE", update)...)
		}
	}
	return Statement{SQL: fmt.Sprintf("MERGE %sINTO $t t USING (%s) s ON %s %s",
		evolution, source, on, strings.Join(clauses, " "))}
}

// clauses returns up to two of one kind, whose conditions are on one side.
func (g *Generator) clauses(kind, side string, actions ...string) (clauses []string) {
	count := pick(g, []int{0, 1, 1, 1, 2})
	for i := range count {
		condition := ""
		if i < count-1 || g.oneIn(2) || side == "t." {
			condition = " AND " + g.condition(side)
		}
		clauses = append(clauses, fmt.Sprintf("WHEN %s%s THEN %s", kind, condition, pick(g, actions)))
	}
	return clauses
}

func (g *Generator) alterColumns() Statement {
	leaf := g.leaf()
	change := fmt.Sprintf("ADD COLUMN %s %s%s", g.newName(), pick(g, columnTypes), pick(g, []string{"", " FIRST"}))
	switch form := g.random.IntN(6); {
	case leaf.Name == "id" || leaf.Name == "p":
	case form == 0:
		change = fmt.Sprintf("RENAME COLUMN %s TO %s", leaf.Name, g.newName())
	case form == 1:
		change = "DROP COLUMN " + leaf.Name
	case form < 5 && widenings[leaf.Type.SQL()] != "":
		change = fmt.Sprintf("ALTER COLUMN %s TYPE %s", leaf.Name, widenings[leaf.Type.SQL()])
	case form < 5 && leaf.Type.Kind == types.StructKind:
		change = fmt.Sprintf("ADD COLUMN %s.%s INT", leaf.Name, g.newName())
	}
	return Statement{SQL: "ALTER TABLE $t " + change}
}

func (g *Generator) alterRules() Statement {
	return Statement{SQL: "ALTER TABLE $t " + pick(g, []string{
		"SET TBLPROPERTIES (" + pick(g, properties) + ")",
		"SET TBLPROPERTIES (" + pick(g, properties) + ")",
		"SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'false')",
		"ADD CONSTRAINT small CHECK (id < 120)",
		"DROP CONSTRAINT IF EXISTS small",
	})}
}

func (g *Generator) maintain() Statement {
	restore := Statement{SQL: "RESTORE TABLE $t TO VERSION AS OF $v", Restores: g.random.IntN(g.steps)}
	return pick(g, []Statement{
		{SQL: "OPTIMIZE $t"}, {SQL: "OPTIMIZE $t"}, {SQL: "OPTIMIZE $t ZORDER BY (id)"},
		{SQL: "VACUUM $t"}, {SQL: "TRUNCATE TABLE $t"}, restore, restore,
	})
}
