package sqltest

import "testing"

const allScripts = "testdata/*.test"

func TestScripts(t *testing.T) {
	Run(t, allScripts, Default, RequiredRulesOnly, BatchSize(3), Workers(4), ShuffledJoins, AlwaysSpill, InMemory)
}
