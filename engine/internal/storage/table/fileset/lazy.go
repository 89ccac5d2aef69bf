package fileset

import (
	"context"
	"sync"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Finder has the files of a table that takes too long to list whole. Several goroutines may call it at once.
type Finder interface {
	// Find returns at least those that a request does not rule out, and the same ones whenever it is asked the same.
	Find(ctx context.Context, request source.Request) (Set, error)
	// Estimate reports no error. A scan does, if it needs the same files.
	Estimate() source.Stats

	// The rest are as in source.FileSnapshot.

	Extent() source.Extent
	Skipping(ctx context.Context, request source.Request) (skipped, all int, isLogged bool)
	Paths() []string
}

// Lazy returns the rows of a set that has no Files. Each scan finds its own.
func (set Set) Lazy(finder Finder) source.FileSnapshot {
	l := &lazy{Finder: finder, outline: set.Snapshot().(*snapshot)}
	l.outline.stats = sync.OnceValue(func() source.Stats {
		stats := finder.Estimate()
		if set.CorrectStats != nil {
			set.CorrectStats(l, &stats)
		}
		return stats
	})
	return l
}

type lazy struct {
	Finder
	outline  *snapshot // which has no files
	narrower *lazy
}

func (l *lazy) Schema() []types.Field            { return l.outline.Schema() }
func (l *lazy) Stats() source.Stats              { return l.outline.Stats() }
func (l *lazy) Identity() string                 { return l.outline.Identity() }
func (l *lazy) Version() string                  { return l.outline.Version() }
func (l *lazy) Name() string                     { return l.outline.Name() }
func (l *lazy) PartitionColumns() []int          { return l.outline.PartitionColumns() }
func (l *lazy) CanSeek() bool                    { return l.outline.CanSeek() }
func (l *lazy) Traffic() (requests, bytes int64) { return l.outline.Traffic() }

func (l *lazy) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	set, err := l.Find(ctx, request)
	if err != nil {
		return nil, err
	}
	found := set.Snapshot().(*snapshot)
	found.schema, found.fileColumns = l.outline.schema, l.outline.fileColumns
	return found.Scan(ctx, request)
}

func (l *lazy) With(column source.FileColumn) source.FileSnapshot {
	return &lazy{Finder: l.Finder, outline: l.outline.With(column).(*snapshot), narrower: l}
}

func (l *lazy) Without() (source.FileSnapshot, source.FileColumn) {
	if l.narrower == nil {
		return nil, ""
	}
	_, column := l.outline.Without()
	return l.narrower, column
}

// Extrapolate returns the statistics of a table that is so many times a sample of its files.
func Extrapolate(sample source.Stats, scale float64) source.Stats {
	for c := range sample.Columns {
		column := &sample.Columns[c]
		column.Nulls *= scale
		if column.Distinct > keyLike*sample.Rows {
			column.Distinct *= scale
		}
	}
	sample.Rows *= scale
	sample.Bytes *= scale
	return sample
}
