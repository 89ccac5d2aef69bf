package format

import (
	"io"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// BlockWriter is a Writer whose file is a series of blocks that can be encoded apart, such as Parquet's row groups.
type BlockWriter interface {
	Writer
	// BlockRows returns how many rows make a block. It is zero for as long as rows must go through Write.
	BlockRows() int
	// Encode returns borrowed rows as a block. Several goroutines may call it at once, and while blocks are added.
	Encode(*vec.Batch) (Block, error)
}

// Block adds encoded rows to the end of their file. It is called once.
type Block func() error

// BlockOf returns a block that is just some bytes of a file.
func BlockOf(content []byte, file io.Writer) Block {
	return func() error {
		_, err := file.Write(content)
		return err
	}
}

// WriteBlock adds rows to a file as one block.
func WriteBlock(w BlockWriter, rows *vec.Batch) error {
	add, err := w.Encode(rows)
	if err != nil {
		return err
	}
	return add()
}

// A block ends early when its rows take a share of the memory limit, within these bounds.
// If memory is short, it ends at the lower one.
const (
	minBlockBytes, maxBlockBytes = 2 << 20, 64 << 20
	blocksInLimit                = 32
)

// copiesOfBlock is what a block is charged for: its rows, the room that they have to grow, and their encoding.
const copiesOfBlock = 3

// Encoders are the workers that encode the files of one write. Each file keeps the order of its rows.
type Encoders struct {
	busy       chan struct{} // has an element for each block that is being encoded
	account    *mem.Account
	blockBytes int64
	spare      chan *task // the memory of past blocks. All files of a write have the same columns
}

// NewEncoders returns some workers, whose rows and blocks are charged to a pool until they are closed.
func NewEncoders(workers int, memory *mem.Pool) *Encoders {
	return &Encoders{
		busy:       make(chan struct{}, max(1, workers)),
		spare:      make(chan *task, 2*max(1, workers)),
		account:    memory.Open(),
		blockBytes: min(max(memory.Limit()/blocksInLimit, minBlockBytes), maxBlockBytes),
	}
}

// Close gives back the memory that was charged.
func (e *Encoders) Close() { e.account.Close() }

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
	part    vec.Batch // a view of the rows that are being written
	filling *task
	pending []*task // in the file's order
}

// task is the rows of a block, and then their encoding.
type task struct {
	rows    *vec.Batch
	hasRoom bool // for a whole block
	charged int64

	done  chan struct{} // closed once the rest is set
	block Block
	err   error
}

func (w *parallelWriter) Write(b *vec.Batch) error {
	limit := w.file.BlockRows()
	if limit == 0 {
		return w.file.Write(b)
	}
	for from := 0; from < b.Len; {
		if w.filling == nil {
			w.filling = w.newTask(b)
		}
		w.makeRoom(w.filling, limit)
		rows := w.filling.rows
		to := min(b.Len, from+limit-rows.Len)
		rows.Append(w.part.Slice(b, from, to), nil)
		from = to

		size := rows.Bytes()
		w.account.Charge(copiesOfBlock*size - w.filling.charged)
		w.filling.charged = copiesOfBlock * size
		if rows.Len == limit || size >= w.blockBytes || size >= minBlockBytes && !w.account.Fits(0) {
			if err := w.handOver(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Encoders) newTask(like *vec.Batch) *task {
	select {
	case t := <-e.spare:
		t.rows.Clear()
		t.done = make(chan struct{})
		return t
	default:
		return &task{rows: like.Empty(), done: make(chan struct{})}
	}
}

// makeRoom gives a block its full size at once, when it is a sixteenth full. To double again and again would
// take more time than encoding it, and more memory.
func (e *Encoders) makeRoom(t *task, maxRows int) {
	if t.hasRoom || t.rows.Len == 0 {
		return
	}
	fitting := e.blockBytes * int64(t.rows.Len) / max(1, t.rows.Bytes())
	rows := int(min(int64(maxRows), fitting))
	if t.rows.Len >= rows/16 {
		roomy := t.rows.EmptyFor(rows)
		roomy.Append(t.rows, nil)
		t.rows = roomy
		t.hasRoom = true
	}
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
	for len(w.pending) > 0 && (w.pending[0].isDone() || len(w.pending) >= enough || !w.hasRoomForBlock()) {
		if err := w.appendNext(); err != nil {
			return err
		}
	}
	return nil
}

// hasRoomForBlock reports whether the next block could grow as large as the last, beside those in hand.
func (w *parallelWriter) hasRoomForBlock() bool {
	return w.account.Fits(w.pending[len(w.pending)-1].charged)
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
	return next.block()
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

func (w *parallelWriter) encode(t *task) {
	defer close(t.done)
	defer func() {
		if cause := recover(); cause != nil {
			t.err = sqlerr.Internal(cause)
		}
	}()
	t.block, t.err = w.file.Encode(t.rows)
	if w.account.Fits(t.charged) {
		select {
		case w.spare <- &task{rows: t.rows, hasRoom: t.hasRoom}:
		default:
		}
	}
	t.rows = nil
}

func (t *task) isDone() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}
