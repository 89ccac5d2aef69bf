package write

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// InsertStream analyzes an INSERT that is to run as a streaming query, and returns it with its table.
func InsertStream(scope *query.Scope, s *statement.Insert) (*query.Execution, table.Checkpointed, error) {
	if s.Overwrite || s.ReplaceWhere != nil {
		return nil, nil, sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "A stream cannot overwrite a table's rows.").
			WithHint("Write a plain INSERT INTO, or MERGE INTO.").At(s.Table.Span)
	}
	in := &insertion{Insert: s, scope: scope}
	x := scope.NewExecution(in.plan())
	if _, err := x.Analyzed(); err != nil {
		return nil, nil, err
	}
	return withCheckpoints(scope, x, in.opened)
}

// MergeStream is InsertStream for a MERGE.
func MergeStream(scope *query.Scope, s *statement.Merge) (*query.Execution, table.Checkpointed, error) {
	parsed, target, err := rowChangePlan(scope, s)
	if err != nil {
		return nil, nil, err
	}
	x := scope.NewExecution(parsed)
	if _, err := x.Analyzed(); err != nil {
		return nil, nil, err
	}
	x.Uses.Follow(target.rows, target.opened)
	return withCheckpoints(scope, x, target.opened)
}

func withCheckpoints(
	scope *query.Scope, x *query.Execution, t table.Table,
) (*query.Execution, table.Checkpointed, error) {
	checkpointed, ok := t.(table.Checkpointed)
	if !ok {
		return nil, nil, sqlerr.NotImplemented("streaming into a table in the format %s", t.Definition().Format)
	}
	return x, checkpointed, checkpointed.Check(scope.Context)
}

// accumulates reports whether a MERGE adds a value of another column to a column's own, as in SET n = t.n + s.n.
func (c rowChange) accumulates() bool {
	return slices.ContainsFunc(c.rows.Clauses, func(clause plan.RowClause) bool {
		return slices.ContainsFunc(clause.Assignments, c.addsToItself)
	})
}

// additions are the functions that would count a running total again in each batch.
var additions = []string{"+", "-", "try_add", "try_subtract", "concat", "concat_ws"}

func (c rowChange) addsToItself(a plan.Assignment) bool {
	own, _ := c.pathInTarget(a.Column)
	isOwn := func(e plan.Expr) bool {
		name, ok := e.(*plan.Name)
		if !ok {
			return false
		}
		path, _ := c.pathInTarget(name)
		return path == own
	}
	isOthers := func(e plan.Expr) bool {
		name, ok := e.(*plan.Name)
		if !ok {
			return false
		}
		_, isTargets := c.pathInTarget(name)
		return !isTargets && !isOwn(e)
	}
	return tree.Any(a.Value, func(e plan.Expr) bool {
		call, ok := e.(*plan.UnresolvedCall)
		isAddition := ok && slices.Contains(additions, strings.ToLower(strings.Join(call.Name, ".")))
		return isAddition && tree.Any(e, isOwn) && tree.Any(e, isOthers)
	})
}

// pathInTarget returns a name in lower case, less the target's qualifier, and whether it had that.
func (c rowChange) pathInTarget(name *plan.Name) (path string, isQualified bool) {
	qualifier := c.target.Alias
	if qualifier == "" {
		qualifier = c.target.Table.Parts[len(c.target.Table.Parts)-1]
	}
	at := slices.IndexFunc(name.Parts[:len(name.Parts)-1], func(part string) bool {
		return strings.EqualFold(part, qualifier)
	})
	return strings.ToLower(strings.Join(name.Parts[at+1:], ".")), at >= 0
}
