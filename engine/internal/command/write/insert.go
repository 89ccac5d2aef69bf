package write

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// insertion is the table of an INSERT.
type insertion struct {
	*statement.Insert
	scope *query.Scope

	// Analysis finds these.
	definition *catalog.Table
	partition  table.PartitionSpec
	layout     *plan.Layout
	opened     table.Writable
	logged     transactional // without a table, unless opened is one
}

// InsertPlan returns the parsed plan of an INSERT.
func InsertPlan(scope *query.Scope, s *statement.Insert) plan.Node {
	return (&insertion{Insert: s, scope: scope}).plan()
}

func (in *insertion) plan() plan.Node {
	n := &plan.UnresolvedWrite{
		Origin:    plan.Origin{At: in.Table.Span},
		Statement: "InsertIntoStatement",
		Name:      in.Table.String(),
		Into:      in,
		Columns:   in.Columns,
		ByName:    in.ByName,
		Child:     in.Query,
	}
	if in.ReplaceWhere != nil {
		deletion := plan.RowClause{Origin: n.Origin, Condition: in.ReplaceWhere.Expr, Edit: source.DeleteRow}
		n.Replaces = &plan.UnresolvedRowChange{Origin: n.Origin, Table: &in.logged, Clauses: []plan.RowClause{deletion}}
	}
	return n
}

func (in *insertion) Layout() (*plan.Layout, error) {
	t, err := resolve.Table(in.scope, in.Table)
	if err != nil {
		return nil, err
	}
	if t.Storage == nil {
		return nil, resolve.NotATable(in.Table, "INSERT")
	}
	in.definition = t
	in.partition, err = resolve.Spec(in.scope, t, in.Partition)
	if err != nil {
		return nil, err
	}
	in.opened, err = resolve.OpenAs[table.Writable](in.scope, t, in.Options, "INSERT")
	if err != nil {
		return nil, err
	}
	if opened, ok := in.opened.(table.Transactional); ok {
		in.logged = transactional{scope: in.scope, entry: t, opened: opened}
		return in.loggedLayout(nil)
	}
	return in.plainLayout()
}

func (in *insertion) plainLayout() (_ *plan.Layout, err error) {
	t := in.definition
	switch {
	case in.ReplaceWhere != nil:
		return nil, resolve.NotTransactional(t, "INSERT ... REPLACE WHERE")
	case in.SchemaEvolution:
		return nil, resolve.NotTransactional(t, "INSERT WITH SCHEMA EVOLUTION")
	}
	if _, isReceiver := in.opened.(table.Receiver); isReceiver {
		return nil, nil
	}
	layout := layoutOf(t.Name.String(), t.Columns)
	for i, column := range t.Columns {
		layout.Columns[i].Default, err = parseStored(in.scope, column.Default)
		if err != nil {
			return nil, err
		}
	}
	return in.withPartition(layout), nil
}

func (in *insertion) loggedLayout(gained []types.Field) (*plan.Layout, error) {
	if in.IfNotExists {
		return nil, sqlerr.NotImplemented("IF NOT EXISTS for a partition of a Delta table")
	}
	layout, err := in.logged.Layout(gained)
	if err != nil {
		return nil, err
	}
	if where := in.ReplaceWhere; where != nil {
		if tree.Has[*plan.Subquery](where.Expr) {
			return nil, sqlerr.New("DELTA_UNSUPPORTED_SUBQUERY", "REPLACE WHERE cannot have a subquery.").
				WithHint("Put its value in a variable, or write MERGE.").At(where.Expr.Span())
		}
		layout.Checks = append(layout.Checks, replacementCheck(where))
	}
	return in.withPartition(layout), nil
}

// replacementCheck keeps new rows among those that they replace.
func replacementCheck(where *statement.Expression) plan.Check {
	title := "REPLACE WHERE " + where.Text
	return plan.Check{Title: title, Class: "DELTA_REPLACE_WHERE_MISMATCH", Condition: where.Expr}
}

// withPartition keeps a layout, in which the PARTITION clause has fixed its columns.
func (in *insertion) withPartition(layout *plan.Layout) *plan.Layout {
	for i, column := range layout.Columns {
		if value, isFixed := in.partition[column.Name]; isFixed {
			layout.Columns[i].Fixed = plan.Lit(value, coerce.Unbounded(column.Type))
		}
	}
	in.layout = layout
	return layout
}

func (in *insertion) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	if receiver, ok := in.opened.(table.Receiver); ok {
		return in.openReceiver(receiver, rows)
	}
	change := table.Change{Overwrite: in.Overwrite, Partition: in.partition}
	if in.logged.opened == nil {
		target, err := targetOf(in.scope, in.opened, strings.Join(in.definition.Name.Parts(), "."), change, rows)
		return target, in.layout, err
	}

	if in.SchemaEvolution || mergesSchema(in.scope, in.Options) {
		offered := plan.Schema(rows.Output())
		if !in.ByName {
			offered = offeredColumns(offered, in.layout, in.Columns)
		}
		if _, err := in.loggedLayout(offered); err != nil {
			return plan.Target{}, nil, err
		}
	}
	if in.KeepsTypes {
		if err := checkUncast(in.definition.Logged, in.layout, plan.Schema(rows.Output())); err != nil {
			return plan.Target{}, nil, err
		}
		in.layout.Evolved = true // so that a struct may lack fields
	}
	if where := in.ReplaceWhere; where != nil {
		change = table.Change{Edits: true, Parameters: map[string]string{"mode": "Overwrite", "predicate": where.Text}}
	}
	target, err := in.logged.target(change, rows)
	return target, in.layout, err
}

// Insert carries out INSERT INTO or INSERT OVERWRITE.
func Insert(scope *query.Scope, s *statement.Insert) (*outcome.Outcome, error) {
	in := &insertion{Insert: s, scope: scope}
	x := scope.NewExecution(in.plan())
	if _, err := x.Analyzed(); err != nil {
		return nil, err
	}
	if partitioned, ok := in.opened.(table.Partitioned); ok && s.IfNotExists {
		found, err := partitioned.Partitions(scope.Context, in.partition)
		if len(found) > 0 || err != nil {
			return outcome.ConfirmUnless(err, "The partition already exists")
		}
	}
	if s.ReplaceWhere != nil {
		counts, err := commitEdits(x)
		return outcome.ConfirmUnless(withDeltasClass(err), "Replaced %s of %s with %d",
			english.Plural(int(counts.Deleted()), "row", ""), in.definition.Name, counts[source.InsertRow])
	}
	rows, err := commit(x)
	if in.logged.opened != nil {
		err = withDeltasClass(err)
	}
	return outcome.ConfirmUnless(err, "Inserted %s into %s", english.Plural(rows, "row", ""), in.definition.Name)
}
