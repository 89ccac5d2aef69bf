package state

import (
	"math"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// blockBytes is about the size of a block in memory. A lookup of one row reads a block of each run.
const blockBytes = 64 << 10

// Run is rows in the order of their hashes and ids, as encoded blocks.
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
	run     *Run // nil once it is finished
	block   Rows
	codec   codec
	encoded []byte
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
	for _, column := range storedOrder(w.block) {
		w.encoded = w.codec.encode(w.encoded, column)
	}
	w.encoded = append(w.encoded, make([]byte, wordBytes)...)

	hashes, times := w.block.Hashes(), w.block.Times()
	w.run.index(blockHeader{
		Bytes:     int64(len(w.encoded)),
		Rows:      int64(w.block.Len),
		FirstHash: hashes[0],
		LastHash:  hashes[len(hashes)-1],
		Earliest:  slices.Min(times),
		Latest:    slices.Max(times),
	})
	w.block.Clear()
	_, err := w.run.content.Write(w.encoded)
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

// blockReader reads first the hashes and times of a block, and then the rows that those show to be wanted.
type blockReader struct {
	codec
	encoded       []byte
	hashes, times *vec.Vector
}

func newBlockReader() blockReader {
	return blockReader{hashes: vec.New(types.Long), times: vec.New(types.Long)}
}

// storedOrder returns the columns of a block as they are stored: the hashes, the times, the ids and the values.
func storedOrder(rows Rows) []*vec.Vector {
	values := rows.Values().Cols
	own := rows.Cols[len(values):]
	return append([]*vec.Vector{own[0], own[2], own[1]}, values...)
}

func (d *blockReader) open(r *Run, b *block) (hashes, times []int64, _ error) {
	d.encoded = vec.Resize(d.encoded, int(b.Bytes))
	if _, err := r.content.ReadAt(d.encoded, b.offset); err != nil {
		return nil, nil, err
	}
	err := d.decodeAll(nil, d.hashes, d.times)
	return vec.Values[int64](d.hashes), vec.Values[int64](d.times), err
}

// read sets a batch to the listed rows of the open block.
func (d *blockReader) read(rows []int32, into Rows) error {
	into.Len = len(rows)
	if len(rows) == d.hashes.Len() {
		rows = nil
	}
	return d.decodeAll(rows, storedOrder(into)...)
}

func (d *blockReader) decodeAll(rows []int32, columns ...*vec.Vector) (err error) {
	rest := d.encoded
	for i := 0; i < len(columns) && err == nil; i++ {
		rest, err = d.decode(rest, rows, columns[i])
	}
	return err
}
