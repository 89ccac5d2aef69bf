package query

import (
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
)

// AsOf returns the options with which Open gives a table at an earlier version. A nil asOf has none.
func (s *Scope) AsOf(asOf *plan.TimeTravel) (map[string]string, error) {
	return analyzer.TimeTravel(s.rules(), s.names(newUses()), s.analyzerOptions(), asOf)
}

// firstRows runs an analyzed query whose answer analysis needs.
func (s *Scope) firstRows(query plan.Node, limit int) ([][]any, error) {
	return s.newAnalyzedExecution(query).Rows(limit)
}
