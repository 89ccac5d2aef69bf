package write

import (
	"encoding/json"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// rowChange is UPDATE, DELETE or MERGE, in the form that they share.
type rowChange struct {
	verb     string
	operator string // as Spark's parser names it
	with     statement.With
	target   statement.Target
	rows     plan.UnresolvedRowChange
}

func rowChangeOf(scope *query.Scope, s statement.Statement) (c rowChange) {
	switch s := s.(type) {
	case *statement.Delete:
		c = rowChange{verb: "DELETE", operator: "DeleteFromTable", with: s.With, target: s.Target}
		c.rows.Clauses = []plan.RowClause{{Origin: originOf(s), Condition: s.Where, Edit: source.DeleteRow}}
	case *statement.Update:
		c = rowChange{verb: "UPDATE", operator: "UpdateTable", with: s.With, target: s.Target}
		c.rows.Clauses = []plan.RowClause{{Origin: originOf(s), Condition: s.Where, Edit: source.UpdateRow}}
		c.rows.Clauses[0].Assignments = slice.Map(s.Assignments, assignmentOf)
	case *statement.Merge:
		c = rowChange{verb: "MERGE", operator: "MergeIntoTable", with: s.With, target: s.Target}
		c.rows.Source, c.rows.On = s.Source, s.On
		c.rows.Evolves = s.SchemaEvolution || mergesSchema(scope, nil)
		c.addClauses(s.Matched, source.UpdateRow, source.DeleteRow)
		c.addClauses(s.NotMatched, source.InsertRow, source.InsertRow)
		c.addClauses(s.NotMatchedBySource, source.UpdateUnmatchedRow, source.DeleteUnmatchedRow)
	}
	c.rows.Origin = plan.Origin{At: c.target.Table.Span}
	c.rows.Name = c.target.Table.String()
	c.rows.Alias = c.target.Alias
	return c
}

func originOf(s statement.Statement) plan.Origin { return plan.Origin{At: s.Span()} }

func (c *rowChange) addClauses(written []statement.MergeClause, writing, deleting source.Edit) {
	for _, w := range written {
		clause := plan.RowClause{Origin: w.Origin, Condition: w.Condition, Edit: writing, AllColumns: w.AllColumns}
		clause.Except = slice.Map(w.Except, columnOf)
		clause.Assignments = slice.Map(w.Assignments, assignmentOf)
		if w.Action == statement.DeleteAction {
			clause.Edit = deleting
		}
		c.rows.Clauses = append(c.rows.Clauses, clause)
	}
}

func assignmentOf(a statement.Assignment) plan.Assignment {
	return plan.Assignment{Column: columnOf(a.Column), Value: a.Value}
}

func columnOf(name statement.Name) *plan.Name {
	return &plan.Name{Origin: plan.Origin{At: name.Span}, Parts: name.Parts}
}

// RowChangePlan returns the parsed plan of an UPDATE, a DELETE or a MERGE.
func RowChangePlan(scope *query.Scope, s statement.Statement) (plan.Node, error) {
	parsed, _, err := rowChangePlan(scope, s)
	return parsed, err
}

func rowChangePlan(scope *query.Scope, s statement.Statement) (plan.Node, *transactional, error) {
	c := rowChangeOf(scope, s)
	t, opened, err := resolve.Transactional(scope, c.target.Table, c.verb, nil)
	if err != nil {
		return nil, nil, err
	}
	target := &transactional{scope: scope, entry: t, opened: opened}
	c.rows.Table = target
	return &plan.UnresolvedWrite{
		Origin:    c.rows.Origin,
		Statement: c.operator,
		Name:      c.rows.Name,
		Into:      edited{target, c},
		Child:     c.with.Over(&c.rows),
	}, target, nil
}

// edited is the destination of a rowChange, whose query gives the very rows that the sink takes.
type edited struct {
	table  *transactional
	change rowChange
}

func (edited) Layout() (*plan.Layout, error) { return nil, nil }

func (e edited) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	c := e.change
	first := c.rows.Clauses[0]
	change := table.Change{Operation: c.verb, Parameters: c.parameters(), Edits: true}
	change.EditsAgree = first.Edit == source.DeleteRow && first.Condition == nil
	target, err := e.table.target(change, rows)
	target.Operation = c.operator
	target.IsMerge = c.rows.Source != nil
	target.Accumulates = c.accumulates()
	return target, nil, err
}

// parameters describe the statement for the table's history, as Delta's do.
func (c rowChange) parameters() map[string]string {
	if c.rows.Source == nil {
		return map[string]string{"predicate": spellPredicate(c.rows.Clauses[0].Condition)}
	}
	type described struct {
		Predicate string `json:"predicate,omitempty"`
		Action    string `json:"actionType"`
	}
	spell := func(actions map[source.Edit]string) string {
		clauses := []described{}
		for _, clause := range c.rows.Clauses {
			if action := actions[clause.Edit]; action != "" {
				clauses = append(clauses, described{textOf(clause.Condition), action})
			}
		}
		return spellJSON(clauses)
	}
	return map[string]string{
		"predicate":            spellPredicate(c.rows.On),
		"matchedPredicates":    spell(map[source.Edit]string{source.UpdateRow: "update", source.DeleteRow: "delete"}),
		"notMatchedPredicates": spell(map[source.Edit]string{source.InsertRow: "insert"}),
		"notMatchedBySourcePredicates": spell(map[source.Edit]string{
			source.UpdateUnmatchedRow: "update", source.DeleteUnmatchedRow: "delete",
		}),
	}
}

func textOf(condition plan.Expr) string {
	if condition == nil {
		return ""
	}
	return plan.AsWritten(condition)
}

func spellPredicate(condition plan.Expr) string {
	if condition == nil {
		return "[]"
	}
	return spellJSON([]string{textOf(condition)})
}

func spellJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // which is made of strings
	return strings.TrimSpace(text.String())
}

// ChangeRows carries out an UPDATE, a DELETE or a MERGE, and returns Delta's counts.
func ChangeRows(scope *query.Scope, s statement.Statement) (*outcome.Outcome, error) {
	parsed, err := RowChangePlan(scope, s)
	if err != nil {
		return nil, err
	}
	counts, err := commitEdits(scope.NewExecution(parsed))
	if err != nil {
		err = sqlerr.Reclassify(err, "CAST_OVERFLOW_IN_TABLE_INSERT", "DELTA_CAST_OVERFLOW_IN_TABLE_WRITE")
		return nil, withDeltasClass(err)
	}

	names := []string{"num_affected_rows", "num_updated_rows", "num_deleted_rows", "num_inserted_rows"}
	updated, deleted, inserted := counts.Updated(), counts.Deleted(), counts[source.InsertRow]
	row := []any{updated + deleted + inserted, updated, deleted, inserted}
	if _, isMerge := s.(*statement.Merge); !isMerge {
		names, row = names[:1], row[:1]
	}
	columns := slice.Map(names, func(name string) types.Field { return outcome.Field(name, types.Long) })
	return outcome.Table(columns, [][]any{row}), nil
}

func commitEdits(x *query.Execution) (source.EditCounts, error) {
	staged, err := x.Stage()
	if err != nil {
		return source.EditCounts{}, err
	}
	defer staged.Close()
	return staged.Transaction.(source.Editor).Counts(), staged.Commit()
}
