package lines

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

const (
	// A sample is a file's first rows, and ends at whichever of these comes first.
	maxSampleRows, maxSampleBytes = 4096, 1 << 20
	// sampleStep is how many rows are decoded between two looks at those limits.
	sampleStep = 256
	// packing is about how many times smaller a compressed file is than its text.
	packing = 4
	// usualRowBytes is a guess for a file of which no row could be sampled.
	usualRowBytes = 100
)

var estimates = format.NewMemo[source.Stats]()

// Stats estimates the rows, and each column's distinct values and NULLs, from a sample.
func (p *part) Stats() source.Stats {
	key := fmt.Sprint(p.file.Size, p.framing.Skip, types.Struct(p.schema...))
	stats, _ := estimates.Get(p.file, key, func() (source.Stats, error) {
		return p.estimate(), p.job.Context.Err() // what an interrupt has cut short is not remembered
	})
	stats.Columns = slices.Clone(stats.Columns)
	return stats
}

func (p *part) estimate() source.Stats {
	var s sample
	_ = s.read(p) // a scan reports what is wrong with the file, if it gets that far
	stats := source.Stats{Bytes: float64(p.file.Size)}
	if s.rows == 0 {
		stats.Rows = max(p.textBytes()/usualRowBytes, 1)
		return stats
	}

	scale := 1.0
	if isWhole := s.reachedEnd && p.file.Size <= maxSampleBytes; !isWhole {
		scale = max(p.textBytes()/float64(max(s.bytes, 1)), 1)
	}
	stats.Rows = float64(s.rows) * scale
	for _, column := range s.columns {
		stats.Columns = append(stats.Columns, column.Stats(scale))
	}
	return stats
}

func (p *part) textBytes() float64 {
	if _, compression := format.Extensions(p.file.Path); compression != nil {
		return packing * float64(p.file.Size)
	}
	return float64(p.file.Size)
}

// sample is the first rows of a file.
type sample struct {
	columns    []format.ColumnSample
	rows       int
	bytes      int64 // of their text
	reachedEnd bool  // of what it may read
}

// read keeps what it has read before an error. It gives no advice, as the query may read other columns and rows.
func (s *sample) read(p *part) (err error) {
	defer p.file.Recover(&err)
	s.columns = make([]format.ColumnSample, len(p.schema))
	head := section{to: min(p.file.Size, maxSampleBytes), exact: true}
	r := scan{part: p, read: format.EveryColumn(p).Fields, sections: []section{head}}.newReader()
	r.cursor.job = format.NewJob(p.job.Context, 1, func(string) {})
	defer r.Close()
	if err := r.Open(0); err != nil {
		return err
	}

	for s.rows < maxSampleRows && s.bytes < maxSampleBytes {
		n, err := r.Next(sampleStep)
		if n == 0 || err != nil {
			s.reachedEnd = err == nil
			return err
		}
		s.rows += n
		s.bytes = r.cursor.offset
		for c := range s.columns {
			s.columns[c].Add(r.run.Cols[c])
		}
	}
	return nil
}
