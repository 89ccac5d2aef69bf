package stream

import (
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
)

// buffer is rows on their way from one operator of a trigger to the next. Those that do not fit in memory spill.
type buffer struct {
	account *mem.Account
	most    int64 // bytes in memory, for all the account's buffers
	batches []*vec.Batch
	blocks  []spill.Block // which follow the batches
	len     int
}

func (s *step) newBuffer() *buffer {
	return &buffer{account: s.account, most: s.memory.Limit() / 8}
}

// add copies rows.
func (b *buffer) add(rows *vec.Batch) error {
	var view vec.Batch
	for from := 0; from < rows.Len; from += vec.BatchSize {
		copied := rows.Empty()
		copied.Append(view.Slice(rows, from, min(from+vec.BatchSize, rows.Len)), nil)
		if err := b.keep(copied); err != nil {
			return err
		}
	}
	return nil
}

func (b *buffer) addRows(rows state.Rows) error { return b.add(rows.Batch) }

// addSome copies the listed rows.
func (b *buffer) addSome(from *vec.Batch, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	return b.add(new(vec.Batch).Gather(from, rows))
}

func (b *buffer) keep(rows *vec.Batch) error {
	b.len += rows.Len
	if size := rows.Bytes(); b.blocks == nil && b.account.Held()+size <= b.most && b.account.Fits(size) {
		b.account.Charge(size)
		b.batches = append(b.batches, rows)
		return nil
	}
	block, err := b.account.Spill(rows)
	b.blocks = append(b.blocks, block)
	return err
}

// eachRows goes through a buffer whose rows have a table's own columns.
func (b *buffer) eachRows(visit state.Emit) error {
	for _, rows := range b.batches {
		if err := visit(state.Rows{Batch: rows}); err != nil {
			return err
		}
	}
	var loaded vec.Batch
	for _, block := range b.blocks {
		if _, err := block.Read(&loaded); err != nil {
			return err
		}
		if err := visit(state.Rows{Batch: &loaded}); err != nil {
			return err
		}
	}
	return nil
}
