package source

import (
	"matchbook/engine/internal/data/hll"
	"matchbook/engine/internal/data/vec"
)

// tableMeter computes the statistics of rows, a batch at a time.
type tableMeter struct {
	rows, bytes float64
	columns     []columnMeter
}

func newTableMeter(columns int) tableMeter { return tableMeter{columns: make([]columnMeter, columns)} }

// add returns the ranges of the batch's own columns.
func (m *tableMeter) add(b *vec.Batch) []ColumnStats {
	m.rows += float64(b.Len)
	m.bytes += float64(b.Bytes())
	ranges := make([]ColumnStats, len(m.columns))
	for c := range m.columns {
		ranges[c] = m.columns[c].add(b.Cols[c])
	}
	return ranges
}

func (m *tableMeter) stats() Stats {
	stats := Stats{Rows: m.rows, Bytes: m.bytes, Columns: make([]ColumnStats, len(m.columns))}
	for c := range m.columns {
		stats.Columns[c] = m.columns[c].stats
		stats.Columns[c].Distinct = min(m.columns[c].sketch().Estimate(), m.rows)
	}
	return stats
}

// sketchSize gives estimates that are good to about 3%.
const sketchSize = 1024

// columnMeter tracks a column's range, and its distinct values in a HyperLogLog sketch.
type columnMeter struct {
	stats     ColumnStats
	registers [sketchSize]byte
	hashes    []uint64
	words     []int64
	flat      vec.Vector
}

func (m *columnMeter) add(v *vec.Vector) (own ColumnStats) {
	v = m.flat.Flatten(v)
	m.hashes = vec.Hash([]*vec.Vector{v}, v.Len(), m.hashes)
	sketch := m.sketch()
	for i, h := range m.hashes {
		if v.IsNull(i) {
			m.stats.Nulls++
			continue
		}
		sketch.Add(h)
	}

	own.Min, own.Max = m.extremes(v)
	if own.Min == nil {
		return own
	}
	if m.stats.Min == nil || vec.CompareValues(v.Type, own.Min, m.stats.Min) < 0 {
		m.stats.Min = own.Min
	}
	if m.stats.Max == nil || vec.CompareValues(v.Type, own.Max, m.stats.Max) > 0 {
		m.stats.Max = own.Max
	}
	return own
}

// extremes returns the least and the greatest of numbers or dates that each fit a word, and otherwise nil.
func (m *columnMeter) extremes(v *vec.Vector) (least, greatest any) {
	if !v.Type.IsNumeric() && !v.Type.IsDatetime() || v.Wide {
		return nil, nil
	}
	words := vec.Words(v, &m.words)
	low, high := -1, -1
	for i, word := range words {
		switch {
		case v.IsNull(i):
		case low < 0:
			low, high = i, i
		case word > words[high]:
			high = i
		case word < words[low]:
			low = i
		}
	}
	if low < 0 {
		return nil, nil
	}
	return v.Get(low), v.Get(high)
}

func (m *columnMeter) sketch() hll.Sketch { return m.registers[:] }
