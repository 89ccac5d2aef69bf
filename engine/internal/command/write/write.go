// Package write makes plans of the statements that store rows, and runs them.
//
// Each kind of destination is a plan.Destination. The analyzer asks it for its columns and its sink.
package write

import (
	"cmp"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
)

// commit runs a plan that writes, and returns how many rows it stored.
func commit(x *query.Execution) (rows int, err error) {
	staged, err := x.Stage()
	if err != nil {
		return 0, err
	}
	defer staged.Close()
	return staged.Rows, staged.Commit()
}

// layoutOf returns columns that have no defaults.
func layoutOf(name string, columns []catalog.Column) *plan.Layout {
	stored := slice.Map(columns, func(c catalog.Column) plan.StoredColumn {
		return plan.StoredColumn{Name: c.Name, Type: c.Type.Type}
	})
	return &plan.Layout{Name: name, Columns: stored}
}

// targetOf checks the change that an analyzed query makes to a table.
func targetOf(
	scope *query.Scope, t table.Writable, name string, change table.Change, rows plan.Node,
) (plan.Target, error) {
	plan.WalkWithSubqueries(rows, func(n plan.Node) {
		if relation, ok := n.(*plan.Relation); ok {
			change.Inputs = append(change.Inputs, relation.Table)
			change.ReadsItself = change.ReadsItself || name != "" && relation.Name == name
		}
	})
	sink, err := t.Sink(scope.Context, change)
	if err != nil {
		return plan.Target{}, err
	}
	d := t.Definition()
	return plan.Target{Operation: sink.Operation(), Name: cmp.Or(name, d.Location), Format: d.Format, Sink: sink}, nil
}
