package source

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Memory is a table that the session holds itself, as batches or as blocks that have spilled.
type Memory struct {
	schema   []types.Field
	morsels  []storedMorsel
	identity string
	stats    func() Stats
}

type storedMorsel struct {
	rows   *vec.Batch // nil if they are in block
	block  spill.Block
	ranges []ColumnStats // by column; nil if unknown
}

func (m storedMorsel) len() int {
	if m.rows == nil {
		return m.block.Len
	}
	return m.rows.Len
}

var memoryTables atomic.Int64

// NewMemory returns a table that takes ownership of batches, and goes on with blocks.
func NewMemory(schema []types.Field, batches []*vec.Batch, blocks ...spill.Block) *Memory {
	m := &Memory{schema: schema, identity: fmt.Sprint("memory:", memoryTables.Add(1))}
	for _, b := range batches {
		m.morsels = append(m.morsels, storedMorsel{rows: b})
	}
	for _, block := range blocks {
		m.morsels = append(m.morsels, storedMorsel{block: block})
	}
	m.stats = sync.OnceValue(func() Stats {
		meter := newTableMeter(len(schema))
		for _, b := range batches {
			meter.add(b)
		}
		return meter.stats()
	})
	return m
}

// MemoryOf returns a table of boxed rows.
func MemoryOf(schema []types.Field, rows [][]any) *Memory {
	var batches []*vec.Batch
	for some := range slices.Chunk(rows, vec.BatchSize) {
		batches = append(batches, vec.BatchOf(types.Struct(schema...).Children(), some))
	}
	return NewMemory(schema, batches)
}

// IdentifyAs has a new table count as the same as any other with this digest of its content.
func (m *Memory) IdentifyAs(digest string) { m.identity = "content:" + digest }

// Batches returns the rows of a table that has not spilled. They must not be changed.
func (m *Memory) Batches() []*vec.Batch {
	batches := make([]*vec.Batch, len(m.morsels))
	for i, morsel := range m.morsels {
		batches[i] = morsel.rows
	}
	return batches
}

// Len returns the number of rows.
func (m *Memory) Len() (rows int) {
	for _, morsel := range m.morsels {
		rows += morsel.len()
	}
	return rows
}

// Bytes returns the size of the rows, in memory and on disk.
func (m *Memory) Bytes() (size int64) {
	for _, morsel := range m.morsels {
		if morsel.rows == nil {
			size += morsel.block.Bytes()
		} else {
			size += morsel.rows.Bytes()
		}
	}
	return size
}

func (m *Memory) Schema() []types.Field { return m.schema }
func (m *Memory) Stats() Stats          { return m.stats() }
func (m *Memory) Identity() string      { return m.identity }
func (m *Memory) Version() string       { return "" }

func (m *Memory) Scan(_ context.Context, request Request) (Scan, error) {
	isExcluded := func(morsel storedMorsel) bool {
		return morsel.ranges != nil && request.Filter.Excludes(func(c int) Summary {
			return Summary{Type: m.schema[c].Type, Min: morsel.ranges[c].Min, Max: morsel.ranges[c].Max}
		})
	}
	return memoryScan{columns: request.Columns(), morsels: slices.DeleteFunc(slices.Clone(m.morsels), isExcluded)}, nil
}

type memoryScan struct {
	morsels []storedMorsel
	columns []int
}

func (s memoryScan) Morsels() int { return len(s.morsels) }

func (s memoryScan) NewReader() Reader {
	return &memoryReader{memoryScan: s, views: make([]columnViews, len(s.columns))}
}

type memoryReader struct {
	memoryScan
	morsel   storedMorsel
	from, to int
	views    []columnViews
}

type columnViews struct {
	whole               *vec.Vector // nil until it is asked for
	loaded, run, picked vec.Vector
}

func (r *memoryReader) Open(morsel int) error {
	r.morsel = r.morsels[morsel]
	r.from, r.to = 0, 0
	for i := range r.views {
		r.views[i].whole = nil
		if r.morsel.rows != nil {
			r.views[i].whole = r.morsel.rows.Cols[r.columns[i]]
		}
	}
	return nil
}

func (r *memoryReader) Next(limit int) (int, error) {
	r.from, r.to = r.to, min(r.to+limit, r.morsel.len())
	return r.to - r.from, nil
}

func (r *memoryReader) Column(i int, rows []int32) (*vec.Vector, error) {
	v := &r.views[i]
	if v.whole == nil {
		if err := r.morsel.block.ReadColumns(r.columns[i], &v.loaded); err != nil {
			return nil, err
		}
		v.whole = &v.loaded
	}
	v.run.Slice(v.whole, r.from, r.to)
	if rows == nil {
		return &v.run, nil
	}
	return v.picked.Gather(&v.run, rows), nil
}

func (r *memoryReader) Close() {}
