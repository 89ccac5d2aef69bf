package state

import (
	"context"
	"math"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Emit takes some of the rows of a read, which are borrowed. It may not use the table.
type Emit func(Rows) error

// Find gives the rows that have any of the hashes.
func (t *Table) Find(ctx context.Context, hashes []int64, emit Emit) error {
	if len(hashes) == 0 || t.Rows == 0 {
		return nil
	}
	if err := t.flush(ctx); err != nil {
		return err
	}
	var found vec.Batch
	wanted := selection{from: t.Watermark, to: Never, hashes: sortedHashes(ctx, hashes)}
	return t.merge(ctx, t.runs, wanted, func(rows Rows, order []int32) error {
		return emit(Rows{found.Gather(rows.Batch, order)})
	})
}

func sortedHashes(ctx context.Context, hashes []int64) []int64 {
	column := vec.New(types.Long).Reset(len(hashes))
	copy(vec.Values[int64](column), hashes)
	order := ascending(ctx, len(hashes), column)
	return slices.Compact(vec.Values[int64](new(vec.Vector).Gather(column, order)))
}

// Each gives all the rows.
func (t *Table) Each(ctx context.Context, emit Emit) error {
	if err := t.flush(ctx); err != nil {
		return err
	}
	return t.inOrder(ctx, t.runs, selection{from: t.Watermark, to: Never}, emit)
}

// Changed gives the rows that were put since the table last settled, even those that have expired since.
func (t *Table) Changed(ctx context.Context, emit Emit) error {
	if err := t.flush(ctx); err != nil {
		return err
	}
	return t.inOrder(ctx, t.runs[t.settled:], selection{from: math.MinInt64, to: Never}, emit)
}

// Expire gives the rows that a watermark has passed, and removes them.
func (t *Table) Expire(ctx context.Context, watermark int64, emit Emit) error {
	if watermark <= t.Watermark {
		return nil
	}
	if err := t.flush(ctx); err != nil {
		return err
	}
	passed := selection{from: t.Watermark, to: watermark - 1, expires: true}
	t.Watermark = watermark
	return t.inOrder(ctx, t.runs, passed, func(rows Rows) error {
		t.Rows -= int64(rows.Len)
		return emit(rows)
	})
}

// Tidy is Expire for rows that do no harm while they stay. A few of them may lie in every block, so it
// waits until as many rows have been put as it would have to read.
func (t *Table) Tidy(ctx context.Context, watermark int64) error {
	const free = 1 << 16 // rows, whose cost is not worth weighing
	passed := selection{from: t.Watermark, to: watermark, expires: true}
	var cost int64
	for _, r := range t.runs {
		for i := range r.blocks {
			if b := &r.blocks[i]; passed.overlapsInTime(b) {
				cost += b.Rows
			}
		}
	}
	if cost > t.credit+free {
		return nil
	}
	t.credit = max(t.credit-cost, 0)
	return t.Expire(ctx, watermark, func(Rows) error { return nil })
}

// inOrder sorts each batch of a read by id. So the rows of a small table come in the order in which they were put.
func (t *Table) inOrder(ctx context.Context, runs []*Run, wanted selection, emit Emit) error {
	var ids vec.Vector
	var sorted vec.Batch
	return t.merge(ctx, runs, wanted, func(rows Rows, merged []int32) error {
		order := ascending(ctx, len(merged), ids.Gather(rows.Cols[len(t.Columns())+1], merged))
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, place := range order {
			order[i] = merged[place]
		}
		return emit(Rows{sorted.Gather(rows.Batch, order)})
	})
}
