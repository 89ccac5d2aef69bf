package fileset

import (
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// statsSample is how many files' statistics stand for those of all.
const statsSample = 4

// keyLike is the share of distinct values above which a column is taken to go on growing with the rows.
const keyLike = 0.5

func (s *snapshot) estimate() source.Stats {
	stats := source.Stats{Columns: make([]source.ColumnStats, len(s.schema))}
	var sampledBytes, largest float64
	sample, _ := s.openAll(Sample(len(s.set.Files))) // a scan reports what is wrong with them, if it needs them
	for _, f := range sample {
		part := f.part.Stats()
		stats.Rows += f.mask.visibleOf(part.Rows)
		sampledBytes += float64(f.Size)
		largest = max(largest, part.Rows)
		for c, at := range f.positions {
			if at != absent && at < len(part.Columns) {
				merge(&stats.Columns[c], part.Columns[at], s.schema[c].Type)
			}
		}
	}
	for _, f := range s.set.Files {
		stats.Bytes += float64(f.Size)
	}
	scale := stats.Bytes / max(sampledBytes, 1)
	stats.Rows *= scale
	for c := range stats.Columns {
		column := &stats.Columns[c]
		column.Nulls *= scale
		if slices.Contains(s.set.Partitioning, c) {
			*column = s.measurePartitions(c)
		} else if column.Distinct > keyLike*largest {
			column.Distinct *= stats.Rows / largest
		}
	}
	if s.set.CorrectStats != nil {
		s.set.CorrectStats(s, &stats)
	}
	return stats
}

// Sample picks the first and last of so many files, and some between them, which shows the range of a sorted column.
func Sample(files int) []int {
	sample := make([]int, min(files, statsSample))
	for i := range sample {
		sample[i] = i * (files - 1) / max(1, len(sample)-1)
	}
	return sample
}

func (s *snapshot) measurePartitions(c int) source.ColumnStats {
	var stats source.ColumnStats
	seen := map[any]bool{}
	for _, f := range s.set.Files {
		value := s.constant(f, c)
		seen[value] = true
		merge(&stats, source.ColumnStats{Min: value, Max: value}, s.schema[c].Type)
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
	into.Distinct = max(into.Distinct, part.Distinct)
	into.Nulls += part.Nulls
}
