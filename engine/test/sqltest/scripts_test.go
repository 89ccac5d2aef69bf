package sqltest

import "testing"

const allScripts = "testdata/*.test"

func TestScripts(t *testing.T) {
	if testing.Short() {
		Run(t, allScripts, Workers(4), AlwaysSpill)
		return
	}
	Run(t, allScripts, Default, RequiredRulesOnly, BatchSize(3), Workers(4), ShuffledJoins, AlwaysSpill, InMemory)
}
