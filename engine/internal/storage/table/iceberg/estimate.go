package iceberg

import (
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
)

// sampledManifests is how many stand for all in an estimate.
const sampledManifests = 8

// keyLike is the share of distinct values above which a column is taken to go on growing with the rows.
const keyLike = 0.5

// estimate takes the number of rows from the manifest list, and the rest from a few files of a few manifests.
// A scan reports what is wrong with those, if it needs them.
func (s *snapshot) estimate() source.Stats {
	p, err := s.plan(source.Always)
	if err != nil {
		return source.Stats{Columns: make([]source.ColumnStats, len(s.columns))}
	}
	total, isKnown := p.total((*manifest.Manifest).Rows)
	sample := p.data
	if isKnown {
		sample = spread(p.data, sampledManifests)
	}
	files, _ := p.dataFiles(sample)
	rows, _ := s.rowsOf(files, nil)
	stats := rows.Stats()
	if !isKnown {
		return stats
	}

	scale := float64(total) / max(stats.Rows, 1)
	for c := range stats.Columns {
		column := &stats.Columns[c]
		column.Nulls *= scale
		if column.Distinct > keyLike*stats.Rows {
			column.Distinct *= scale
		}
	}
	stats.Bytes *= scale
	stats.Rows = float64(total)
	return stats
}

// spread returns at most n items, evenly from the first to the last.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/(n-1)]
	}
	return picked
}
