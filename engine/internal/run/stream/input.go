// Package stream runs a query over streams, a batch at a time.
//
// The analyzed plan is cut at each operator that must remember something. Such an operator
// becomes a stage, and leaves a slot in the plan for the rows that it gives. What lies
// between the cuts goes through the ordinary optimizer and executor at every trigger.
package stream

import (
	"context"
	"math"
	"sync"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/source"
)

// noTime is the watermark of a stream that has had no rows.
const noTime = math.MinInt64

// input is one reading of a stream.
type input struct {
	*Leaf
	slot   *Slot
	feed   feed.Feed
	origin string // what the feed's positions refer to
	batch  feed.Batch

	records *state.Table // of a feed.Recorder

	mutex  sync.Mutex
	rows   int64
	latest int64 // of the event times
}

// next puts what has arrived in the slot.
func (in *input) next(ctx context.Context) error {
	in.slot.table = nil
	if in.batch.Ended {
		in.batch = feed.Batch{Ended: true}
		return nil
	}

	batch, err := in.feed.Next(ctx)
	in.batch = batch
	if err != nil || batch.Table == nil {
		return err
	}

	in.slot.table = feed.Observed{Snapshot: batch.Table, Column: in.EventTime, Observe: in.observe}
	if rows, ok := batch.Table.(*source.Memory); ok {
		in.slot.rows, in.slot.files = float64(rows.Len()), nil
	} else {
		in.slot.files = batch.Table
	}
	return nil
}

// observe counts rows as they are scanned, and notes their latest event time. It keeps them all.
func (in *input) observe(times *vec.Vector, n int) []int32 {
	latest := int64(noTime)
	if times != nil {
		for row, at := range vec.Values[int64](times) {
			if at > latest && !times.IsNull(row) {
				latest = at
			}
		}
	}

	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.rows += int64(n)
	in.latest = max(in.latest, latest)
	return nil
}

// watermarkOf returns the least watermark of the inputs that have one.
func watermarkOf(inputs []*input) int64 {
	least := int64(math.MaxInt64)
	found := false
	for _, in := range inputs {
		if in.HasWatermark() {
			latest := max(in.latest, noTime+in.Delay) // so that the difference does not overflow
			least = min(least, latest-in.Delay)
			found = true
		}
	}
	if !found {
		return noTime
	}
	return least
}
