package stream

import (
	"cmp"
	"context"
	"slices"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/types"
)

// newRecords returns the table for what a feed.Recorder remembers. A record's id serves as its hash.
func newRecords(memory *mem.Pool) *state.Table {
	records := state.NewTable([]*types.Type{types.Binary})
	records.Open(memory)
	return records
}

// open starts the input's feed, with the records that it had.
func (in *input) open(ctx context.Context, start feed.Start) error {
	err := in.records.Each(ctx, func(rows state.Rows) error {
		for row, id := range rows.Hashes() {
			start.Records = append(start.Records, feed.Record{ID: id, Data: []byte(rows.Cols[0].Str(row))})
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortFunc(start.Records, func(a, b feed.Record) int { return cmp.Compare(a.ID, b.ID) })

	opened, err := in.Definition.Open(ctx, start)
	if err != nil {
		return err
	}
	in.feed = opened
	return nil
}

// updateRecords brings the table up to date with the feed.
func (in *input) updateRecords(s *step) error {
	recorder, ok := in.feed.(feed.Recorder)
	if !ok {
		return nil
	}
	changes := recorder.Changes()
	outdated := s.newBuffer()
	if err := in.records.Find(s.ctx, idsOf(changes), outdated.addRows); err != nil {
		return err
	}
	if err := s.delete(in.records, outdated); err != nil {
		return err
	}

	kept := slice.Keep(changes, func(r feed.Record) bool { return r.Data != nil })
	data := vec.New(types.Binary).Reset(len(kept))
	for row, record := range kept {
		data.SetStr(row, vec.Borrow(record.Data))
	}
	values := &vec.Batch{Cols: []*vec.Vector{data}, Len: len(kept)}
	if err := in.records.Put(s.ctx, state.NewRows(values, idsOf(kept), timeColumn{}.times(values))); err != nil {
		return err
	}
	return in.records.Settle(s.ctx)
}

func idsOf(records []feed.Record) []int64 {
	return slice.Map(records, func(r feed.Record) int64 { return r.ID })
}
