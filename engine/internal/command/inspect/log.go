package inspect

import (
	"math"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

func describeHistory(scope *query.Scope, s *statement.DescribeHistory) (*outcome.Outcome, error) {
	t, err := resolve.Entry(scope, s.Table)
	if err != nil {
		return nil, err
	}
	limit := math.MaxInt
	if s.Limit != nil {
		limit = *s.Limit
	}
	rows, err := scope.History(t, limit)
	if err != nil {
		return nil, sqlerr.At(err, s.Table.Span)
	}
	return &outcome.Outcome{Rows: rows, Ordered: true}, nil
}

func describeDetail(scope *query.Scope, s *statement.DescribeDetail) (*outcome.Outcome, error) {
	t, err := resolve.Entry(scope, s.Table)
	if err != nil {
		return nil, err
	}
	rows, err := scope.Detail(t)
	if err != nil {
		return nil, sqlerr.At(err, s.Table.Span)
	}
	return &outcome.Outcome{Rows: rows}, nil
}
