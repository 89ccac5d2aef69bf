package state

import (
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"

	"matchbook/engine/internal/data/vec"
)

// blockBytes is about the size of a block before it is compressed. A lookup of one row reads a block of each run.
const blockBytes = 32 << 10

// Run is rows in the order of their hashes and ids, as compressed blocks.
type Run struct {
	// File is for the caller: where a checkpoint has put the run.
	File string

	blocks  []block
	content *spool
	size    int64
	rows    int64
	latest  int64 // of the times
}

// blockHeader is what a run's index stores of a block.
type blockHeader struct {
	Bytes, Rows         int64
	FirstHash, LastHash int64
	Earliest, Latest    int64
}

type block struct {
	blockHeader
	offset int64
	due    int64 // no row that has yet to expire has an earlier time
}

func (t *Table) newRun() *Run {
	return &Run{content: &spool{account: t.account, most: t.pool.Limit() / 64}, latest: math.MinInt64}
}

// index notes the next block.
func (r *Run) index(h blockHeader) {
	r.blocks = append(r.blocks, block{blockHeader: h, offset: r.size, due: h.Earliest})
	r.size += h.Bytes
	r.rows += h.Rows
	r.latest = max(r.latest, h.Latest)
}

func (r *Run) close() { r.content.close() }

// runWriter makes a run of rows that come in its order.
type runWriter struct {
	run             *Run // nil once it is finished
	block           Rows
	encoded, packed []byte
}

func (t *Table) newRunWriter() *runWriter { return &runWriter{run: t.newRun(), block: t.newRows()} }

// write adds the listed rows.
func (w *runWriter) write(rows Rows, order []int32) error {
	rowBytes := max(rows.Bytes()/int64(rows.Len), 1)
	for len(order) > 0 {
		n := min(len(order), int((blockBytes-w.block.Bytes())/rowBytes)+1)
		w.block.Append(rows.Batch, order[:n])
		order = order[n:]
		if w.block.Bytes() < blockBytes {
			continue
		}
		if err := w.endBlock(); err != nil {
			return err
		}
	}
	return nil
}

func (w *runWriter) endBlock() error {
	if w.block.Len == 0 {
		return nil
	}
	w.encoded = w.encoded[:0]
	for _, column := range w.block.Cols {
		w.encoded = column.AppendBinary(w.encoded)
	}
	w.packed = s2.Encode(w.packed[:cap(w.packed)], w.encoded)

	hashes, times := w.block.Hashes(), w.block.Times()
	w.run.index(blockHeader{
		Bytes:     int64(len(w.packed)),
		Rows:      int64(w.block.Len),
		FirstHash: hashes[0],
		LastHash:  hashes[len(hashes)-1],
		Earliest:  slices.Min(times),
		Latest:    slices.Max(times),
	})
	w.block.Clear()
	_, err := w.run.content.Write(w.packed)
	return err
}

func (w *runWriter) finish() (*Run, error) {
	if err := w.endBlock(); err != nil {
		return nil, err
	}
	finished := w.run
	w.run = nil
	return finished, nil
}

// abandon frees the run, unless it was finished.
func (w *runWriter) abandon() {
	if w.run != nil {
		w.run.close()
	}
}

// decoder is the memory that reading a block needs.
type decoder struct{ packed, encoded []byte }

func (d *decoder) decode(r *Run, b *block, into Rows) (err error) {
	d.packed = vec.Resize(d.packed, int(b.Bytes))
	if _, err := io.ReadFull(io.NewSectionReader(r.content, b.offset, b.Bytes), d.packed); err != nil {
		return err
	}
	d.encoded, err = s2.Decode(d.encoded[:cap(d.encoded)], d.packed)
	if err != nil {
		return err
	}
	rest := d.encoded
	for _, column := range into.Cols {
		rest = column.ReadBinary(column.Type, rest)
	}
	into.Len = int(b.Rows)
	return nil
}
