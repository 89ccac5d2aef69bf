package command

import (
	"matchbook/engine/internal/command/literal"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// maxExecuteDepth stops a statement that executes its own text.
const maxExecuteDepth = 100

func (r Runner) executeImmediate(s *statement.ExecuteImmediate) (*outcome.Outcome, error) {
	into, err := findVariables(r.Scope, s.Into)
	if err != nil {
		return nil, err
	}
	sql, err := boundText(r.Scope, s)
	if err != nil {
		return nil, err
	}
	// The statement sees the session's variables, and not a script's.
	inner := Runner{Scope: r.Within(r.SessionVariables), Preview: r.Preview, depth: r.depth + 1}
	if inner.depth > maxExecuteDepth {
		return nil, sqlerr.New("RECURSION_LEVEL_LIMIT_EXCEEDED",
			"EXECUTE IMMEDIATE is nested more than %d deep.", maxExecuteDepth)
	}
	parsed, err := inner.Parser().Statement(sql)
	if err != nil {
		return nil, err
	}
	selection, isQuery := parsed.(*statement.Query)
	_, isScript := parsed.(*statement.Block)
	switch {
	case isScript:
		return nil, sqlerr.New("SQL_SCRIPT_IN_EXECUTE_IMMEDIATE",
			"EXECUTE IMMEDIATE takes one statement, not a script.").At(s.SQL.Span())
	case into == nil:
		return inner.Run(parsed)
	case !isQuery:
		return nil, sqlerr.New("INVALID_STATEMENT_FOR_EXECUTE_INTO", "INTO needs a query.").At(s.SQL.Span())
	default:
		return assignRow(inner.Scope, into, inner.NewExecution(selection.Plan))
	}
}

// boundText returns the statement that an EXECUTE IMMEDIATE runs, with its arguments in place.
func boundText(scope *query.Scope, s *statement.ExecuteImmediate) (string, error) {
	arguments := make([]parser.Argument, len(s.Using))
	for i, argument := range s.Using {
		if tree.Has[*plan.Subquery](argument.Value) {
			return "", sqlerr.New("UNSUPPORTED_EXPR_FOR_PARAMETER", "An argument cannot have a subquery.").
				At(argument.Value.Span())
		}
		value, err := scope.Value(argument.Value)
		if err != nil {
			return "", err
		}
		arguments[i] = parser.Argument{Name: argument.Name, SQL: literal.Of(value.Value, value.T, scope.Env())}
	}
	sql, err := scope.Value(s.SQL)
	switch {
	case err != nil:
		return "", err
	case sql.T.Kind != types.StringKind:
		return "", sqlerr.New("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE",
			"The statement must be a string, not %s.", sql.T.SQL()).At(s.SQL.Span())
	case sql.Value == nil:
		return "", sqlerr.New("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "The statement is NULL.").At(s.SQL.Span())
	}
	expanded, err := scope.Settings.Expand(sql.Value.(string))
	if err != nil {
		return "", err
	}
	return parser.Bind(expanded, arguments)
}
