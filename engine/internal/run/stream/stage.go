package stream

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
)

// stage is an operator that remembers something from one trigger to the next.
type stage interface {
	// advance takes in the new rows of its input, and fills its slots with those that it gives.
	advance(s *step) error
}

// previewer is a stage that has rows which are not final. It is asked for them only when they are to be used.
type previewer interface {
	preview(s *step) error
}

// step is one pass through the stages. Rows that are past at its start are late, and
// groups that are past at its end close, so what one stage closes is never late for the next.
type step struct {
	ctx        context.Context
	run        func(plan.Node, func(*vec.Batch) error) error
	memory     *mem.Pool
	account    *mem.Account // of the buffers, which last as long as the trigger
	start, end int64        // watermarks
	late       int64
}

// each passes on the rows of a plan that are not late by the time column.
func (s *step) each(n plan.Node, c timeColumn, emit func(*vec.Batch) error) error {
	var timely vec.Batch
	return s.run(n, func(b *vec.Batch) error {
		late, rows := c.split(b, s.start)
		s.late += int64(len(late))
		switch {
		case len(rows) == 0:
			return nil
		case len(late) == 0:
			return emit(b)
		default:
			return emit(timely.Gather(b, rows))
		}
	})
}

// chunks is each for a stage that looks its rows up in a table, which is best done for many at a time.
func (s *step) chunks(n plan.Node, c timeColumn, table *state.Table, emit func(*vec.Batch) error) error {
	chunk := vec.NewBatch(plan.Types(n.Output()))
	err := s.each(n, c, func(b *vec.Batch) error {
		chunk.Append(b, nil)
		const rowOverhead = 8 // so that rows without columns count too
		if chunk.Bytes()+rowOverhead*int64(chunk.Len) < table.ChunkBytes() {
			return nil
		}
		defer chunk.Clear()
		return emit(chunk)
	})
	if err != nil || chunk.Len == 0 {
		return err
	}
	return emit(chunk)
}

// collect returns the rows of a plan.
func (s *step) collect(n plan.Node) (*buffer, error) {
	rows := s.newBuffer()
	return rows, s.run(n, rows.add)
}

// related returns the rows of a table that share a hash with any of some others. If those are many, it returns all.
func (s *step) related(table *state.Table, others *buffer) (*buffer, error) {
	found := s.newBuffer()
	const hashBytes = 8
	if table.Rows == 0 {
		return found, nil
	}
	if hashBytes*int64(others.len) > table.ChunkBytes() {
		return found, table.Each(s.ctx, found.addRows)
	}

	hashes := make([]int64, 0, others.len)
	err := others.eachRows(func(rows state.Rows) error {
		hashes = append(hashes, rows.Hashes()...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return found, table.Find(s.ctx, hashes, found.addRows)
}

// put stores rows in a table.
func (s *step) put(table *state.Table, rows *buffer) error {
	return rows.eachRows(func(rows state.Rows) error { return table.Put(s.ctx, rows) })
}

// delete removes rows that were read from a table.
func (s *step) delete(table *state.Table, rows *buffer) error {
	return rows.eachRows(func(rows state.Rows) error { return table.Delete(s.ctx, rows) })
}

// show fills a slot with all the rows of a table.
func (s *step) show(table *state.Table, in *Slot) error {
	rows := s.newBuffer()
	err := table.Each(s.ctx, rows.addRows)
	in.fill(rows)
	return err
}

// columnsOf returns the columns of b from one up to another.
func columnsOf(b *vec.Batch, from, to int) *vec.Batch {
	return &vec.Batch{Cols: b.Cols[from:to:to], Len: b.Len}
}
