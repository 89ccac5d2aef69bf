package feed

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Observed is a table that shows every row to Observe as it is scanned, whatever the query wants of it.
type Observed struct {
	source.Snapshot
	Column int // what Observe is given; -1 for no column
	// Observe is called by several workers at once. It returns the rows to keep, or nil for all.
	Observe func(column *vec.Vector, rows int) (kept []int32)
}

// Scan drops the request's filter, which would hide rows.
func (w Observed) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	columns := request.Columns()
	if w.Column >= 0 && !slices.Contains(columns, w.Column) {
		columns = append(slices.Clip(columns), w.Column)
	}
	inner, err := w.Snapshot.Scan(ctx, source.Request{Fields: source.Whole(columns...)})
	return observedScan{inner, w, slices.Index(columns, w.Column)}, err
}

type observedScan struct {
	source.Scan
	table Observed
	place int // of the column in the request
}

func (s observedScan) NewReader() source.Reader {
	return &observedReader{Reader: s.Scan.NewReader(), scan: s}
}

type observedReader struct {
	source.Reader
	scan           observedScan
	seen           *vec.Vector
	kept, composed []int32
	flat, picked   vec.Vector
}

func (r *observedReader) Next(limit int) (int, error) {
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

		r.kept = r.scan.table.Observe(r.seen, n)
		if r.kept == nil {
			return n, nil
		}
		if len(r.kept) > 0 {
			return len(r.kept), nil
		}
	}
}

func (r *observedReader) Column(i int, rows []int32) (*vec.Vector, error) {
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

// withoutColumn is a table less one of its columns.
type withoutColumn struct {
	source.Snapshot
	column int
}

func (w withoutColumn) Schema() []types.Field {
	return slices.Delete(slices.Clone(w.Snapshot.Schema()), w.column, w.column+1)
}

func (w withoutColumn) Stats() source.Stats {
	stats := w.Snapshot.Stats()
	return source.Stats{Rows: stats.Rows, Bytes: stats.Bytes}
}

func (w withoutColumn) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	columns := request.Columns()
	for i, column := range columns {
		columns[i] += vec.Bit(column >= w.column)
	}
	return w.Snapshot.Scan(ctx, source.Request{Fields: source.Whole(columns...)})
}
