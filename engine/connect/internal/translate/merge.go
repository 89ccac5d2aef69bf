package translate

import (
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
)

// mergeInto is DataFrame.mergeInto.
func (t *Translator) mergeInto(c *pb.MergeInto) {
	if len(c.Matched)+len(c.NotMatched)+len(c.NotMatchedBySource) == 0 {
		reject("NO_MERGE_ACTION_SPECIFIED", "mergeInto needs whenMatched, whenNotMatched or whenNotMatchedBySource.")
	}
	const update, remove, insert = statement.UpdateAction, statement.DeleteAction, statement.InsertAction
	t.run(&statement.Merge{
		Target:             statement.Target{Table: tableName(c.Table)},
		Source:             t.relation(c.Source),
		On:                 t.expr(c.Condition),
		SchemaEvolution:    c.SchemaEvolution,
		Matched:            t.mergeClauses(c.Matched, "MATCHED", update, remove),
		NotMatched:         t.mergeClauses(c.NotMatched, "NOT_MATCHED", insert),
		NotMatchedBySource: t.mergeClauses(c.NotMatchedBySource, "NOT_MATCHED_BY_SOURCE", update, remove),
	})
}

// mergeClauses returns those of one kind, which the class of an error names.
func (t *Translator) mergeClauses(
	list []*pb.Expression, kind string, allowed ...statement.MergeAction,
) []statement.MergeClause {
	clauses := slice.Map(list, t.mergeClause)
	for i, clause := range clauses {
		switch {
		case !slices.Contains(allowed, clause.Action):
			invalid("A clause of the merge has an action that its kind cannot have.")
		case clause.AllColumns && kind == "NOT_MATCHED_BY_SOURCE":
			reject("DELTA_MERGE_UNRESOLVED_EXPRESSION", "whenNotMatchedBySource has no row for updateAll to copy.")
		case clause.Condition == nil && i < len(clauses)-1:
			reject("DELTA_NON_LAST_"+kind+"_CLAUSE_OMIT_CONDITION",
				"A clause without a condition takes every row, so the next of its kind could never apply.")
		}
	}
	return clauses
}

func (t *Translator) mergeClause(e *pb.Expression) statement.MergeClause {
	action := e.GetMergeAction()
	clause := statement.MergeClause{
		Condition:   t.optionalExpr(action.GetCondition()),
		Assignments: slice.Map(action.GetAssignments(), t.assignment),
		AllColumns:  action.GetKind() == pb.MergeAction_INSERT_ALL || action.GetKind() == pb.MergeAction_UPDATE_ALL,
	}
	switch action.GetKind() {
	case pb.MergeAction_DELETE:
		clause.Action = statement.DeleteAction
	case pb.MergeAction_INSERT, pb.MergeAction_INSERT_ALL:
		clause.Action = statement.InsertAction
	case pb.MergeAction_UPDATE, pb.MergeAction_UPDATE_ALL:
		clause.Action = statement.UpdateAction
	default:
		invalid("A clause of the merge has no action.")
	}
	return clause
}

func (t *Translator) assignment(a *pb.MergeAction_Assignment) statement.Assignment {
	target := t.expr(a.Column)
	column, ok := target.(*plan.Name)
	if !ok {
		reject("DELTA_MERGE_UNEXPECTED_ASSIGNMENT_KEY", "Only a column can be given a value, not %s.", plan.SQL(target))
	}
	return statement.Assignment{Column: statement.Name{Parts: column.Parts}, Value: t.expr(a.Value)}
}
