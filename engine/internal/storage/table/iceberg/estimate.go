package iceberg

import (
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
)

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
		sample = slice.Pick(p.data, fileset.Sample(len(p.data)))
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
