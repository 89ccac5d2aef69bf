package format

import (
	"fmt"
	"math"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

const (
	maxSampleRows = 4096
	// maxSampledFile bounds the work of a format that may have to unpack much of a file to give its first row.
	maxSampledFile = 4 << 20
)

var estimates = NewMemo[[]source.ColumnStats]()

// Estimate returns the statistics of a part of about so many rows. It samples the columns of a small file.
func Estimate(f File, p Part, rows float64) source.Stats {
	stats := source.Stats{Rows: rows, Bytes: float64(f.Size)}
	if f.Size <= maxSampledFile {
		stats.Columns = SampleColumns(f, p, rows)
	}
	return stats
}

// SampleColumns estimates those of a part from its first rows. It returns nil if they cannot be read.
func SampleColumns(f File, p Part, rows float64) []source.ColumnStats {
	key := fmt.Sprint(rows, types.Struct(p.Schema()...))
	sampled, err := estimates.Get(f, key, func() (_ []source.ColumnStats, err error) {
		defer f.Recover(&err)
		columns, n, err := sampleOf(p)
		scale := max(rows/float64(max(n, 1)), 1)
		return slice.Map(columns, func(c ColumnSample) source.ColumnStats { return c.Stats(scale) }), err
	})
	if err != nil { // a scan reports it
		return nil
	}
	return slices.Clone(sampled)
}

// PossibleValues returns how many whole numbers or dates lie in a column's range.
func PossibleValues(stats source.ColumnStats) float64 {
	if stats.Max != nil {
		switch least := stats.Min.(type) {
		case int32:
			return float64(stats.Max.(int32)) - float64(least) + 1
		case int64:
			return float64(stats.Max.(int64)) - float64(least) + 1
		}
	}
	return math.Inf(1)
}

// EveryColumn returns a request for all of a part.
func EveryColumn(p Part) source.Request {
	fields := make([]source.Field, len(p.Schema()))
	for c := range fields {
		fields[c].Column = c
	}
	return source.Request{Fields: fields}
}

// sampleOf reads the first run of a part's first morsel.
func sampleOf(p Part) (columns []ColumnSample, rows int, err error) {
	scan := p.Scan(EveryColumn(p))
	if scan.Morsels() == 0 {
		return nil, 0, nil
	}
	reader := scan.NewReader()
	defer reader.Close()
	if err := reader.Open(0); err != nil {
		return nil, 0, err
	}
	rows, err = reader.Next(maxSampleRows)
	if rows == 0 || err != nil {
		return nil, 0, err
	}

	columns = make([]ColumnSample, len(p.Schema()))
	for c := range columns {
		values, err := reader.Column(c, nil)
		if err != nil {
			return nil, 0, err
		}
		columns[c].Add(values)
	}
	return columns, rows, nil
}
