package files

import (
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// keyLike is the share of distinct values above which a column is taken to go on growing with the rows.
const keyLike = 0.5

func (t *Table) measure() source.Stats {
	stats := source.Stats{Columns: make([]source.ColumnStats, len(t.layout.Schema))}
	var sampledBytes, largest float64
	for _, m := range t.sample() {
		part := m.part.Stats()
		stats.Rows, sampledBytes, largest = stats.Rows+part.Rows, sampledBytes+float64(m.Size), max(largest, part.Rows)
		for c, at := range m.positions {
			if at != absent && at < len(part.Columns) {
				merge(&stats.Columns[c], part.Columns[at], t.layout.Schema[c].Type)
			}
		}
	}
	for _, m := range t.members {
		stats.Bytes += float64(m.Size)
	}
	scale := stats.Bytes / max(sampledBytes, 1)
	stats.Rows *= scale
	stored := len(stats.Columns) - t.layout.Partitioned
	for c := range stats.Columns {
		column := &stats.Columns[c]
		column.Nulls *= scale
		if c >= stored {
			*column = t.measurePartitions(c)
		} else if column.Distinct > keyLike*largest {
			column.Distinct *= stats.Rows / largest
		}
	}
	return stats
}

// sample returns the first and last members and some between them, which shows the range of a sorted column.
func (t *Table) sample() []member {
	if len(t.members) <= statsSample {
		return t.members
	}
	sample := make([]member, statsSample)
	for i := range sample {
		sample[i] = t.members[i*(len(t.members)-1)/(statsSample-1)]
	}
	return sample
}

func (t *Table) measurePartitions(c int) source.ColumnStats {
	var stats source.ColumnStats
	seen := map[any]bool{}
	for _, m := range t.members {
		seen[m.constants[c]] = true
		merge(&stats, source.ColumnStats{Min: m.constants[c], Max: m.constants[c]}, t.layout.Schema[c].Type)
	}
	stats.Distinct = float64(len(seen))
	return stats
}

func merge(into *source.ColumnStats, part source.ColumnStats, t *types.Type) {
	if into.Min == nil || part.Min != nil && vec.CompareValues(t, part.Min, into.Min) < 0 {
		into.Min = part.Min
	}
	if into.Max == nil || part.Max != nil && vec.CompareValues(t, part.Max, into.Max) > 0 {
		into.Max = part.Max
	}
	into.Distinct, into.Nulls = max(into.Distinct, part.Distinct), into.Nulls+part.Nulls
}
