package format

import (
	"sync"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// BlockWriter is a Writer whose file is a series of blocks that can be encoded apart, such as Parquet's row groups.
type BlockWriter interface {
	Writer
	// BlockRows returns how many rows make a block. It is zero for as long as rows must go through Write.
	BlockRows() int
	// Encode returns rows as a block. Several goroutines may call it at once, and beside Append.
	Encode(*vec.Batch) ([]byte, error)
	// Append adds the next block to the file.
	Append(block []byte) error
}

// A block ends early at maxBlockBytes of rows, or past minBlockBytes if memory is short.
const minBlockBytes, maxBlockBytes = 4 << 20, 64 << 20

// maxSpareBytes is the largest block whose memory is used again. No account is charged for it meanwhile.
const maxSpareBytes = 8 << 20

// Encoders are the workers that encode the files of one write. Each file keeps the order of its rows.
type Encoders struct {
	busy    chan struct{} // has an element for each block that is being encoded
	account *mem.Account
	spare   sync.Pool // of batches whose rows have been encoded
}

// NewEncoders returns some workers, whose rows and blocks are charged to an account.
func NewEncoders(workers int, account *mem.Account) *Encoders {
	return &Encoders{busy: make(chan struct{}, max(1, workers)), account: account}
}

// Parallel returns a writer that has the workers encode for w, if its format allows that.
func (e *Encoders) Parallel(w Writer) Writer {
	if blocks, ok := w.(BlockWriter); ok {
		return &parallelWriter{Encoders: e, file: blocks}
	}
	return w
}

type parallelWriter struct {
	*Encoders
	file    BlockWriter
	filling *block
	pending []*block // in the file's order
}

type block struct {
	rows    *vec.Batch
	charged int64

	done    chan struct{} // closed once the rest is set
	encoded []byte
	err     error
}

func (w *parallelWriter) Write(b *vec.Batch) error {
	limit := w.file.BlockRows()
	if limit == 0 {
		return w.file.Write(b)
	}
	for from := 0; from < b.Len; {
		if w.filling == nil {
			w.filling = &block{rows: w.emptyLike(b), done: make(chan struct{})}
		}
		rows := w.filling.rows
		to := min(b.Len, from+limit-rows.Len)
		rows.Append(new(vec.Batch).Slice(b, from, to), nil)
		from = to

		size := rows.Bytes()
		w.account.Charge(size - w.filling.charged)
		w.filling.charged = size
		if rows.Len == limit || size >= maxBlockBytes || size >= minBlockBytes && !w.account.Fits(0) {
			if err := w.handOver(); err != nil {
				return err
			}
		}
	}
	return nil
}

// emptyLike spares a block the growing of its vectors, which would hold up every worker.
func (e *Encoders) emptyLike(b *vec.Batch) *vec.Batch {
	used, ok := e.spare.Get().(*vec.Batch)
	if !ok || len(used.Cols) != len(b.Cols) {
		return b.Empty()
	}
	used.Len = 0
	for i, column := range used.Cols {
		column.ResetAs(b.Cols[i].Type, 0)
	}
	return used
}

// handOver gives the block that was being filled to a worker, and appends those that are ready.
func (w *parallelWriter) handOver() error {
	full := w.filling
	w.filling = nil
	w.pending = append(w.pending, full)
	w.busy <- struct{}{}
	go func() {
		defer func() { <-w.busy }()
		w.encode(full)
	}()
	// With this many in hand no worker idles behind a slow block, and a lone worker takes turns with its caller.
	enough := 2*cap(w.busy) - 1
	for len(w.pending) > 0 && (w.pending[0].isDone() || len(w.pending) >= enough || !w.account.Fits(0)) {
		if err := w.appendNext(); err != nil {
			return err
		}
	}
	return nil
}

func (w *parallelWriter) appendNext() error {
	next := w.pending[0]
	w.pending[0] = nil
	w.pending = w.pending[1:]
	<-next.done
	w.account.Charge(-next.charged)
	if next.err != nil {
		return next.err
	}
	return w.file.Append(next.encoded)
}

func (w *parallelWriter) Close() error {
	if last := w.filling; last != nil {
		w.encode(last)
		w.pending = append(w.pending, last)
	}
	for len(w.pending) > 0 {
		if err := w.appendNext(); err != nil {
			return err
		}
	}
	return w.file.Close()
}

func (w *parallelWriter) encode(b *block) {
	defer close(b.done)
	defer func() {
		if cause := recover(); cause != nil {
			b.err = sqlerr.Internal(cause)
		}
	}()
	b.encoded, b.err = w.file.Encode(b.rows)
	if b.charged <= maxSpareBytes {
		w.spare.Put(b.rows)
	}
	b.rows = nil
}

func (b *block) isDone() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}
