package source

import (
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Pinner builds a table that is meant to be read many times. It notes the range of each column
// in each morsel, keeps repetitive text as a dictionary, and spills what its account has no room for.
type Pinner struct {
	table   *Memory
	account *mem.Account
	pending *vec.Batch
	meter   tableMeter
}

// pinnedRows is about how many rows a morsel has.
const pinnedRows = 32 * vec.BatchSize

// NewPinner returns a builder whose table can be read until the account is closed.
func NewPinner(schema []types.Field, account *mem.Account) *Pinner {
	columns := make([]*types.Type, len(schema))
	for i, field := range schema {
		columns[i] = field.Type
	}
	return &Pinner{
		table:   NewMemory(schema, nil),
		account: account,
		pending: vec.NewBatch(columns),
		meter:   newTableMeter(len(schema)),
	}
}

// Add copies a batch to the end of the table.
func (p *Pinner) Add(b *vec.Batch) error {
	p.pending.Append(b, nil)
	if p.pending.Len < pinnedRows && p.pending.Bytes() < 4*vec.BatchBytes && p.account.Fits(p.pending.Bytes()) {
		return nil
	}
	return p.seal()
}

// Finish returns the table.
func (p *Pinner) Finish() (*Memory, error) {
	err := p.seal()
	stats := p.meter.stats()
	p.table.stats = func() Stats { return stats }
	return p.table, err
}

func (p *Pinner) seal() error {
	if p.pending.Len == 0 {
		return nil
	}
	defer p.pending.Clear()
	morsel := storedMorsel{ranges: p.meter.add(p.pending), rows: &vec.Batch{Len: p.pending.Len}}
	if !p.account.Fits(p.pending.Bytes()) {
		block, err := p.account.Spill(p.pending)
		morsel.rows = nil
		morsel.block = block
		p.table.morsels = append(p.table.morsels, morsel)
		return err
	}
	for _, column := range p.pending.Cols {
		compact := compacted(column)
		p.account.Charge(compact.Bytes())
		if compact.Dict != nil {
			p.account.Charge(compact.Dict.Bytes())
		}
		morsel.rows.Cols = append(morsel.rows.Cols, compact)
	}
	p.table.morsels = append(p.table.morsels, morsel)
	return nil
}

// rowsPerEntry is how often values must repeat, on average, for a dictionary to pay.
const rowsPerEntry = 16

func compacted(v *vec.Vector) *vec.Vector {
	if !vec.IsText(v.Type) {
		return v.Clone()
	}

	encoded := new(vec.Vector)
	entries := vec.New(v.Type)
	known := map[string]int32{}
	codes := encoded.ResetDict(entries, v.Len())
	for i := range codes {
		code, seen := known[v.Str(i)]
		if !seen {
			if len(known) >= v.Len()/rowsPerEntry {
				return v.Clone()
			}
			code = int32(len(known))
			known[v.Str(i)] = code
			entries.SetStr(entries.Extend(1), v.Str(i))
		}
		codes[i] = code
	}
	encoded.AddNulls(v)
	return encoded
}
