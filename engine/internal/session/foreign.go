package session

import (
	"context"

	"matchbook/engine/backend"
	"matchbook/engine/internal/command"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
)

// ExportRows is Export for rows that another engine computes.
func (s *Session) ExportRows(
	ctx context.Context, rows *write.Rows, path string, replace bool,
) (*backend.Result, error) {
	return s.run(ctx, "", func(scope *query.Scope) (*outcome.Outcome, error) {
		return write.ExportRows(scope, rows, write.File{Path: path, Replace: replace})
	})
}

// pulled names rows from another engine until a view has taken hold of them.
const pulled = "_pulled"

// PinRows is Pin for rows that another engine computes. They are kept as a result is, so they outlast the pin.
func (s *Session) PinRows(ctx context.Context, name string, rows *write.Rows) (*backend.Result, error) {
	return s.run(ctx, "", func(scope *query.Scope) (*outcome.Outcome, error) {
		view, err := parseName(name)
		if err != nil {
			return nil, err
		}
		selection, text, err := parseQuery(scope, pulled)
		if err != nil {
			return nil, err
		}
		stored, err := scope.Store(rows.Columns, rows.Each)
		if err != nil {
			return nil, err
		}
		s.Catalog.Results.Keep(&catalog.Table{Columns: catalog.Columns(rows.Columns), Rows: stored}, pulled)
		defer s.Catalog.Results.Forget(pulled)
		if err := s.fitResults(); err != nil {
			return nil, err
		}
		return command.PinAs(scope, view, selection.Plan, text)
	})
}
