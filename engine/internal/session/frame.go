package session

import (
	"context"
	"errors"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
)

// ResultAsFrame returns a result as a DataFrame of it would be kept.
func (s *Session) ResultAsFrame(ctx context.Context, name string) (frame *catalog.Table, err error) {
	_, err = s.Do(ctx, func(scope *query.Scope) (err error) {
		frame, err = scope.FrameView(catalog.Name{}, resolve.TableQuery(statement.Name{Parts: []string{name}}))
		return err
	})
	return frame, err
}

// namedFrame returns the query of a client's DataFrame, if text is the bare name of one, and else nil.
func namedFrame(scope *query.Scope, text string) (statement.Statement, error) {
	name, err := parseName(text)
	if err != nil || scope.Lender == nil {
		return nil, nil
	}
	t, err := scope.Lookup(name.Parts)
	if errors.Is(err, query.ErrNoTable) {
		return nil, nil
	}
	if err != nil || !t.IsResult() || t.View == nil || t.View.Views == nil {
		return nil, err
	}
	return &statement.Query{Plan: t.View.Query}, nil
}
