package source

import (
	"slices"

	"matchbook/engine/internal/data/mem"
)

// Spilled returns the same table with all its rows in an account's file.
func (m *Memory) Spilled(account *mem.Account) (*Memory, error) {
	stats := m.Stats()
	spilled := &Memory{
		schema:   m.schema,
		morsels:  slices.Clone(m.morsels),
		identity: m.identity,
		stats:    func() Stats { return stats },
	}
	for i, morsel := range m.morsels {
		if morsel.rows == nil {
			continue
		}
		block, err := account.Spill(morsel.rows)
		if err != nil {
			return nil, err
		}
		spilled.morsels[i] = storedMorsel{block: block, ranges: morsel.ranges}
	}
	return spilled, nil
}
