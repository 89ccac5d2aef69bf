package query

import (
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
)

// AsOf returns the options with which Open gives a table at an earlier version. A nil asOf has none.
func (s *Scope) AsOf(asOf *plan.TimeTravel) (map[string]string, error) {
	return analyzer.TimeTravel(s.rules(), s.names(newUses()), s.analyzerOptions(), asOf)
}

// firstValue runs an analyzed query of one row and one column.
func (s *Scope) firstValue(query plan.Node) (any, error) {
	rows, err := s.newAnalyzedExecution(query).Rows(1)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return rows[0][0], nil
}
