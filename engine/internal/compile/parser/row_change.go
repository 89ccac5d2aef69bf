package parser

import (
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/sqlerr"
)

func (b *builder) rowChange(tree g.IRowChangeContext, with statement.With) statement.Statement {
	switch t := tree.(type) {
	case *g.DeleteRowsContext:
		return &statement.Delete{
			With:   with,
			Target: b.target("DELETE", t.QualifiedName(), t.TableAlias()),
			Where:  b.expression(t.Expression()),
		}
	case *g.UpdateRowsContext:
		return &statement.Update{
			With:        with,
			Target:      b.target("UPDATE", t.QualifiedName(), t.TableAlias()),
			Assignments: b.columnAssignments(t.ColumnAssignments()),
			Where:       b.expression(t.Expression()),
		}
	default:
		return b.merge(tree.(*g.MergeRowsContext), with)
	}
}

func (b *builder) target(verb string, table g.IQualifiedNameContext, alias g.ITableAliasContext) statement.Target {
	b.checkNoColumnAliases(verb, alias)
	target := statement.Target{Table: b.name(table)}
	if alias != nil {
		target.Alias = b.Name(alias.AliasName())
	}
	return target
}

func (b *builder) checkNoColumnAliases(verb string, alias g.ITableAliasContext) {
	if alias != nil && alias.NameList() != nil {
		b.Reject(alias.NameList(), "COLUMN_ALIASES_NOT_ALLOWED", "In %s, an alias cannot rename columns.", verb)
	}
}

// columnAssignments returns nil for an absent tree.
func (b *builder) columnAssignments(t g.IColumnAssignmentsContext) []statement.Assignment {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllAssignment(), func(a g.IAssignmentContext) statement.Assignment {
		return statement.Assignment{Column: b.name(a.QualifiedName()), Value: b.expression(a.Expression())}
	})
}

func (b *builder) merge(t *g.MergeRowsContext, with statement.With) statement.Statement {
	s := &statement.Merge{
		With:               with,
		Target:             b.target("MERGE", t.QualifiedName(), t.TableAlias()),
		Source:             b.mergeSource(t.Source()),
		On:                 b.expression(t.Expression()),
		SchemaEvolution:    t.EVOLUTION() != nil,
		Matched:            syntax.Each(t.AllWhenMatched(), b.whenMatched),
		NotMatched:         syntax.Each(t.AllWhenNotMatched(), b.whenNotMatched),
		NotMatchedBySource: syntax.Each(t.AllWhenNotMatchedBySource(), b.whenNotMatchedBySource),
	}
	if len(s.Matched)+len(s.NotMatched)+len(s.NotMatchedBySource) == 0 {
		b.Reject(t, "MERGE_WITHOUT_WHEN", "MERGE needs a WHEN clause to say what it changes.")
	}
	checkReachable(s.Matched, "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION")
	checkReachable(s.NotMatched, "NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION")
	checkReachable(s.NotMatchedBySource, "NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION")
	return s
}

// checkReachable rejects a clause that would leave no row for those after it.
func checkReachable(clauses []statement.MergeClause, class string) {
	for i, clause := range clauses {
		if clause.Condition == nil && i < len(clauses)-1 {
			err := sqlerr.New(class, "This clause takes every row, so the next of its kind could never apply.")
			syntax.Fail(err.WithHint("Give it a condition with AND, or move it after the others.").At(clause.At))
		}
	}
}

func (b *builder) mergeSource(tree g.ISourceContext) plan.Node {
	switch t := tree.(type) {
	case *g.TableSourceContext:
		b.checkNoColumnAliases("MERGE", t.TableAlias())
	case *g.QuerySourceContext:
		b.checkNoColumnAliases("MERGE", t.TableAlias())
	}
	return b.source(tree)
}

func (b *builder) whenMatched(t g.IWhenMatchedContext) statement.MergeClause {
	clause := statement.MergeClause{Origin: b.at(t), Condition: b.expression(t.Expression())}
	if t.UPDATE() != nil {
		clause.Action = statement.UpdateAction
		clause.AllColumns = t.AllColumns() != nil
		clause.Except = b.exceptions(t.AllColumns())
		clause.Assignments = b.columnAssignments(t.ColumnAssignments())
	}
	return clause
}

func (b *builder) whenNotMatched(t g.IWhenNotMatchedContext) statement.MergeClause {
	clause := statement.MergeClause{
		Origin:     b.at(t),
		Condition:  b.expression(t.Expression()),
		Action:     statement.InsertAction,
		AllColumns: t.AllColumns() != nil,
		Except:     b.exceptions(t.AllColumns()),
	}
	columns := t.AllQualifiedName()
	values := b.expressions(t.Expressions())
	if len(columns) != len(values) {
		b.Reject(t, "_LEGACY_ERROR_TEMP_0006", "INSERT has %d value(s) for %d column(s).", len(values), len(columns))
	}
	for i, column := range columns {
		clause.Assignments = append(clause.Assignments, statement.Assignment{Column: b.name(column), Value: values[i]})
	}
	return clause
}

// exceptions returns the columns that a * leaves out, or nil for an absent tree.
func (b *builder) exceptions(t g.IAllColumnsContext) []statement.Name {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllQualifiedName(), b.name)
}

func (b *builder) whenNotMatchedBySource(t g.IWhenNotMatchedBySourceContext) statement.MergeClause {
	clause := statement.MergeClause{Origin: b.at(t), Condition: b.expression(t.Expression())}
	if t.UPDATE() != nil {
		clause.Action = statement.UpdateAction
		clause.Assignments = b.columnAssignments(t.ColumnAssignments())
	}
	return clause
}
