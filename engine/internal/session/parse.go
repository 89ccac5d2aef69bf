package session

import (
	"context"
	"regexp"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

// parse substitutes the ${key} in a statement, and parses it. It returns the text that it parsed too.
func parse(scope *query.Scope, sql string) (statement.Statement, string, error) {
	expanded, err := scope.Expand(sql)
	if err != nil {
		return nil, "", err
	}
	parsed, err := scope.Parser().Statement(expanded)
	return parsed, expanded, err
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
		text = scope.Prefix("SELECT * FROM ", text)
		parsed, err = scope.Parser().Statement(text)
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
