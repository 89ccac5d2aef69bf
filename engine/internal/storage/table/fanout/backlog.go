package fanout

import (
	"slices"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
)

// backlog keeps the rows of the partitions that have no open file, on disk once they no longer fit in memory.
//
// In memory the rows of all partitions share runs, in the order of their arrival. To copy the few that one
// batch has for each partition would cost far more, and workers can pick them out side by side in the end.
type backlog struct {
	account    *mem.Account
	partitions map[string]*waiting
	run        *vec.Batch // the one that is being filled
	arrivals   []int32
}

// A run ends at either of these.
const runRows, runBytes = 32 * vec.BatchSize, 2 * vec.BatchBytes

// waiting is the rows of one partition, in order.
type waiting struct {
	spilled []spill.Block
	held    []share
}

// share is the rows that one partition has in a run.
type share struct {
	run  *vec.Batch
	rows []int32
}

// add keeps the rows of a batch that take some routes.
func (b *backlog) add(from *vec.Batch, routes []*route) {
	if len(routes) == 0 {
		return
	}
	if b.run == nil {
		b.run = from.Empty()
	} else if b.run.Len >= runRows || b.run.Bytes() >= runBytes {
		b.run = b.run.EmptyFor(b.run.Len)
	}

	b.arrivals = b.arrivals[:0]
	for _, route := range routes {
		own := b.shareOf(route.partition)
		for _, row := range route.rows {
			own.rows = append(own.rows, int32(b.run.Len+len(b.arrivals)))
			b.arrivals = append(b.arrivals, row)
		}
	}

	const positionBytes = 8 // with the room that a share has to grow
	before := b.run.Bytes()
	b.run.Append(from, b.arrivals)
	b.account.Charge(b.run.Bytes() - before + positionBytes*int64(len(b.arrivals)))
}

// shareOf returns a partition's share of the run that is being filled.
func (b *backlog) shareOf(partition string) *share {
	w := b.partitions[partition]
	if w == nil {
		w = new(waiting)
		b.partitions[partition] = w
	}
	if len(w.held) == 0 || w.held[len(w.held)-1].run != b.run {
		w.held = append(w.held, share{run: b.run})
	}
	return &w.held[len(w.held)-1]
}

// spillIfFull moves all rows to disk if they take more memory than they may.
func (b *backlog) spillIfFull() error {
	if b.account.Held() == 0 || b.account.Fits(0) {
		return nil
	}
	buffer := b.run.Empty()
	for _, w := range b.partitions {
		err := w.eachHeld(buffer, func(rows *vec.Batch) error {
			block, err := b.account.Spill(rows)
			w.spilled = append(w.spilled, block)
			return err
		})
		if err != nil {
			return err
		}
		w.held = nil
	}
	b.run = nil
	b.account.Charge(-b.account.Held())
	return nil
}

// eachHeld collects the rows that are in memory in a buffer, and passes it on whenever it is full.
func (w *waiting) eachHeld(buffer *vec.Batch, emit func(*vec.Batch) error) error {
	flush := func() error {
		defer buffer.Clear()
		return emit(buffer)
	}
	for _, held := range w.held {
		for rows := range slices.Chunk(held.rows, vec.BatchSize) {
			if buffer.Len+len(rows) > vec.BatchSize || buffer.Bytes() >= vec.BatchBytes {
				if err := flush(); err != nil {
					return err
				}
			}
			buffer.Append(held.run, rows)
		}
	}
	if buffer.Len == 0 {
		return nil
	}
	return flush()
}

// drain passes the rows of a partition to write. Several partitions may be drained at once.
func (b *backlog) drain(partition string, write func(*vec.Batch) error) error {
	w := b.partitions[partition]
	var buffer, view vec.Batch
	for _, block := range w.spilled {
		rows, err := block.Read(&buffer)
		if err != nil {
			return err
		}
		if err := write(rows); err != nil {
			return err
		}
	}
	for _, held := range w.held {
		for rows := range slices.Chunk(held.rows, vec.BatchSize) {
			if err := write(view.Gather(held.run, rows)); err != nil {
				return err
			}
		}
	}
	return nil
}
