package feed

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Watched is a table that shows every row to See as it is scanned, whatever the query wants of it.
type Watched struct {
	source.Snapshot
	Column int // what See is given; -1 for no column
	// See is called by several workers at once. It returns the rows to keep, or nil for all.
	See func(column *vec.Vector, rows int) (kept []int32)
}

// Scan drops the request's filter, which would hide rows.
func (w Watched) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	columns := request.Columns()
	if w.Column >= 0 && !slices.Contains(columns, w.Column) {
		columns = append(slices.Clip(columns), w.Column)
	}
	inner, err := w.Snapshot.Scan(ctx, source.Request{Fields: source.Whole(columns...)})
	return watchedScan{inner, w, slices.Index(columns, w.Column)}, err
}

type watchedScan struct {
	source.Scan
	table Watched
	place int // of the column in the request
}

func (s watchedScan) NewReader() source.Reader {
	return &watchedReader{Reader: s.Scan.NewReader(), scan: s}
}

type watchedReader struct {
	source.Reader
	scan           watchedScan
	seen           *vec.Vector
	kept, composed []int32
	flat, picked   vec.Vector
}

func (r *watchedReader) Next(limit int) (int, error) {
	for {
		n, err := r.Reader.Next(limit)
		if n == 0 || err != nil {
			return 0, err
		}
		if r.scan.place >= 0 {
			column, err := r.Reader.Column(r.scan.place, nil)
			if err != nil {
				return 0, err
			}
			r.seen = r.flat.Flatten(column)
		}
		if r.kept = r.scan.table.See(r.seen, n); r.kept == nil {
			return n, nil
		} else if len(r.kept) > 0 {
			return len(r.kept), nil
		}
	}
}

func (r *watchedReader) Column(i int, rows []int32) (*vec.Vector, error) {
	if rows == nil {
		rows = r.kept
	} else if r.kept != nil {
		r.composed = make([]int32, len(rows))
		for j, row := range rows {
			r.composed[j] = r.kept[row]
		}
		rows = r.composed
	}
	switch {
	case i != r.scan.place:
		return r.Reader.Column(i, rows)
	case rows == nil:
		return r.seen, nil
	default:
		return r.picked.Gather(r.seen, rows), nil
	}
}

// without is a table less one of its columns.
type without struct {
	source.Snapshot
	column int
}

func (w without) Schema() []types.Field {
	return slices.Delete(slices.Clone(w.Snapshot.Schema()), w.column, w.column+1)
}

func (w without) Stats() source.Stats {
	stats := w.Snapshot.Stats()
	return source.Stats{Rows: stats.Rows, Bytes: stats.Bytes}
}

func (w without) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	columns := request.Columns()
	for i, column := range columns {
		columns[i] += vec.Bit(column >= w.column)
	}
	return w.Snapshot.Scan(ctx, source.Request{Fields: source.Whole(columns...)})
}
