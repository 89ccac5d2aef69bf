package source

import (
	"context"

	"matchbook/engine/internal/data/vec"
)

// Each passes all the rows of a scan of so many fields to emit, in order. The batches are flat, and borrowed.
func Each(ctx context.Context, scan Scan, fields int, emit func(*vec.Batch) error) error {
	r := newFlatReader(scan, fields)
	defer r.Close()
	for morsel := range scan.Morsels() {
		if err := r.readMorsel(ctx, morsel, emit); err != nil {
			return err
		}
	}
	return nil
}

// EachOf is Each for one morsel.
func EachOf(ctx context.Context, scan Scan, morsel, fields int, emit func(*vec.Batch) error) error {
	r := newFlatReader(scan, fields)
	defer r.Close()
	return r.readMorsel(ctx, morsel, emit)
}

type flatReader struct {
	Reader
	buffers []vec.Vector
	batch   vec.Batch
}

func newFlatReader(scan Scan, fields int) *flatReader {
	batch := vec.Batch{Cols: make([]*vec.Vector, fields)}
	return &flatReader{Reader: scan.NewReader(), buffers: make([]vec.Vector, fields), batch: batch}
}

func (r *flatReader) readMorsel(ctx context.Context, morsel int, emit func(*vec.Batch) error) error {
	if err := r.Open(morsel); err != nil {
		return err
	}
	for ctx.Err() == nil {
		n, err := r.Next(vec.BatchSize)
		if n == 0 || err != nil {
			return err
		}
		r.batch.Len = n
		for i := range r.buffers {
			column, err := r.Column(i, nil)
			if err != nil {
				return err
			}
			r.batch.Cols[i] = r.buffers[i].Flatten(column)
		}
		if err := emit(&r.batch); err != nil {
			return err
		}
	}
	return ctx.Err()
}
