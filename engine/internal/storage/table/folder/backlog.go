package folder

import (
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
)

// backlog keeps the rows of the partitions that have no open file, on disk once they no longer fit in memory.
type backlog struct {
	account    *mem.Account
	partitions map[string]*waiting
}

// waiting is the rows of one partition, in order.
type waiting struct {
	spilled []spill.Block
	held    []*vec.Batch
}

func (b *backlog) add(folder string, from *vec.Batch, rows []int32) {
	w := b.partitions[folder]
	if w == nil {
		w = new(waiting)
		b.partitions[folder] = w
	}
	last := w.roomFor(from, len(rows))
	before := last.Bytes()
	last.Append(from, rows)
	b.account.Charge(last.Bytes() - before)
}

// roomFor returns the batch that takes the next n rows. One that follows a full one is likely to fill too.
func (w *waiting) roomFor(like *vec.Batch, n int) *vec.Batch {
	if len(w.held) == 0 {
		w.held = append(w.held, like.Empty())
	} else if last := w.held[len(w.held)-1]; last.Len+n > vec.BatchSize || last.Bytes() >= vec.BatchBytes {
		w.held = append(w.held, last.EmptyFor(last.Len))
	}
	return w.held[len(w.held)-1]
}

// spillIfFull moves all rows to disk if they take more memory than they may.
func (b *backlog) spillIfFull() error {
	if b.account.Held() == 0 || b.account.Fits(0) {
		return nil
	}
	for _, w := range b.partitions {
		for _, rows := range w.held {
			block, err := b.account.Spill(rows)
			if err != nil {
				return err
			}
			w.spilled = append(w.spilled, block)
		}
		w.held = nil
	}
	b.account.Charge(-b.account.Held())
	return nil
}

// drain passes the rows of a partition to write, and forgets them. Several partitions may be drained at once.
func (b *backlog) drain(folder string, write func(*vec.Batch) error) error {
	w := *b.partitions[folder]
	*b.partitions[folder] = waiting{}
	buffer := new(vec.Batch)
	for _, block := range w.spilled {
		rows, err := block.Read(buffer)
		if err != nil {
			return err
		}
		if err := write(rows); err != nil {
			return err
		}
	}
	for _, rows := range w.held {
		if err := write(rows); err != nil {
			return err
		}
		b.account.Charge(-rows.Bytes())
	}
	return nil
}
