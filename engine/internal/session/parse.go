package session

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/literal"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/parser"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

// Parse is how a session reads a statement. Its markers stand for the arguments or, if there are none, for variables.
func Parse(scope *query.Scope, sql string, arguments []parser.Argument) (statement.Statement, error) {
	if len(arguments) == 0 {
		parsed, _, err := parse(scope, sql)
		return parsed, err
	}
	expanded, err := scope.Expand(sql)
	if err != nil {
		return nil, err
	}
	bound, err := parser.Bind(expanded, arguments)
	if err != nil {
		return nil, err
	}
	return scope.Parser().Statement(bound)
}

// parse substitutes the ${key} in a statement, and parses it. It returns the text that it parsed too.
func parse(scope *query.Scope, sql string) (statement.Statement, string, error) {
	expanded, err := scope.Expand(sql)
	if err != nil {
		return nil, "", err
	}
	return parseExpanded(scope, expanded)
}

func parseExpanded(scope *query.Scope, expanded string) (statement.Statement, string, error) {
	parsed, err := scope.Parser().Statement(expanded)
	_, isScript := parsed.(*statement.Block) // whose statements are not built until they are reached
	if errors.Is(err, errUnbound) || isScript && strings.Contains(expanded, ":") {
		return parseWithVariables(scope, expanded)
	}
	return parsed, expanded, err
}

var errUnbound = &sqlerr.Error{Class: syntax.UnboundClass}

// parseWithVariables puts a session variable's value in the place of each :name. As for EXECUTE IMMEDIATE,
// that is done in the text, so that a view or a default keeps the value and not the marker.
func parseWithVariables(scope *query.Scope, sql string) (statement.Statement, string, error) {
	edits, err := scope.Parser().BindVariables(sql, func(name string) string {
		v := scope.SessionVariables.Own(name)
		if v == nil {
			return ""
		}
		return literal.Of(v.Value, v.Type, scope.Env())
	})
	if err != nil {
		return nil, sql, err
	}
	bound := scope.Edit(sql, edits)
	parsed, err := scope.Parser().Statement(bound)
	return parsed, bound, err
}

// bareSource is the start of a quoted path, or of a call of a table function.
var bareSource = regexp.MustCompile(`^(?:['"]|(?i:read_\w+|range)\s*\()`)

// parseOrName is parse, and takes a bare name, a quoted path or read_files(...) for the query of all its rows.
func parseOrName(scope *query.Scope, sql string) (statement.Statement, string, error) {
	parsed, text, err := parse(scope, sql)
	if err == nil || text == "" || sqlerr.IsCancellation(err) {
		return parsed, text, err
	}
	if name, nameErr := parseName(text); nameErr == nil {
		return &statement.Query{Plan: resolve.TableQuery(name)}, "TABLE " + text, nil
	}
	if bareSource.MatchString(text) {
		return parseExpanded(scope, scope.Prefix("SELECT * FROM ", text))
	}
	return parsed, text, err
}

// parseQuery is parseOrName for a magic that needs rows.
func parseQuery(scope *query.Scope, sql string) (*statement.Query, string, error) {
	parsed, text, err := parseOrName(scope, sql)
	if err != nil {
		return nil, "", err
	}
	selection, ok := parsed.(*statement.Query)
	if !ok {
		return nil, "", sqlerr.New("INVALID_MAGIC_ARGUMENTS", "This needs a query, or the name of a table.").
			At(parsed.Span())
	}
	return selection, text, nil
}

func parseName(text string) (statement.Name, error) {
	parts, err := syntax.QualifiedName(text)
	return statement.Name{Parts: parts, Span: sqlerr.Span{Text: text, End: len(text)}}, err
}

var _ backend.Substituter = (*Session)(nil)

// Substitute replaces each ${key} in text by that setting's value.
func (s *Session) Substitute(_ context.Context, text string) (string, error) {
	return s.Settings.Expand(text)
}
