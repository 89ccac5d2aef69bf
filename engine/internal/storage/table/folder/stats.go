package folder

import (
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
	sample, _ := s.openAll(s.sample()) // a scan reports what is wrong with them, if it needs them
	for _, f := range sample {
		part := f.part.Stats()
		stats.Rows += part.Rows
		sampledBytes += float64(f.Size)
		largest = max(largest, part.Rows)
		for c, at := range f.positions {
			if at != absent && at < len(part.Columns) {
				merge(&stats.Columns[c], part.Columns[at], s.schema[c].Type)
			}
		}
	}
	for _, m := range s.files {
		stats.Bytes += float64(m.Size)
	}
	scale := stats.Bytes / max(sampledBytes, 1)
	stats.Rows *= scale
	for c := range stats.Columns {
		column := &stats.Columns[c]
		column.Nulls *= scale
		if c >= len(s.def.DataColumns()) {
			*column = s.measurePartitions(c)
		} else if column.Distinct > keyLike*largest {
			column.Distinct *= stats.Rows / largest
		}
	}
	if s.def.CorrectStats != nil {
		s.def.CorrectStats(s, &stats)
	}
	return stats
}

// sample returns the first and last files and some between them, which shows the range of a sorted column.
func (s *snapshot) sample() []*dataFile {
	if len(s.files) <= statsSample {
		return s.files
	}
	sample := make([]*dataFile, statsSample)
	for i := range sample {
		sample[i] = s.files[i*(len(s.files)-1)/(statsSample-1)]
	}
	return sample
}

func (s *snapshot) measurePartitions(c int) source.ColumnStats {
	var stats source.ColumnStats
	seen := map[any]bool{}
	for _, m := range s.files {
		value := s.constant(m, c)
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
