package sparkarrow

import (
	"bytes"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/arrowvec/framing"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// UnreadableClass is the class of the error for a stream that is damaged, or does not fit its columns.
const UnreadableClass = "INVALID_ARROW_DATA"

// maxUnpackedBytes is how much the compressed buffers of one stream may come to.
const maxUnpackedBytes = 256 << 20

func unreadable(format string, args ...any) error {
	return sqlerr.New(UnreadableClass, "The Arrow data cannot be read: "+format+".", args...)
}

// recoverUnreadable, when deferred, blames the stream for a panic: the library raises them on damaged data.
func recoverUnreadable(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *sqlerr.Error:
		*err = cause
	default:
		*err = unreadable("%v", cause)
	}
}

// Decode reads an IPC stream whose fields are the columns, by position, and passes its rows to receive in batches of
// the usual size, which it may keep. It trusts nothing in the stream.
func Decode(stream []byte, columns []types.Field, receive func(*vec.Batch) error) error {
	d, err := newDecoder(stream, columns)
	if err != nil {
		return err
	}
	for {
		b, err := d.next()
		if b == nil {
			return err
		}
		if err := receive(b); err != nil {
			return err
		}
	}
}

type decoder struct {
	reader  *ipc.Reader
	columns []types.Field
	stored  []types.Field // the columns, with the names that the stream has for the fields of their structs
	whole   *vec.Batch    // the current record batch
	done    int           // how many of its rows have been passed on
}

func newDecoder(stream []byte, columns []types.Field) (_ *decoder, err error) {
	defer recoverUnreadable(&err)
	reader, err := open(stream)
	if err != nil {
		return nil, err
	}
	stored, err := fitColumns(reader.Schema(), columns)
	if err != nil {
		return nil, err
	}
	return &decoder{reader: reader, columns: columns, stored: stored, whole: new(vec.Batch)}, nil
}

// open may panic.
func open(stream []byte) (*ipc.Reader, error) {
	size := int64(len(stream))
	framing.CheckStream(io.NewSectionReader(bytes.NewReader(stream), 0, size))
	allocator := &budget{left: len(stream) + maxUnpackedBytes}
	reader, err := ipc.NewReader(bytes.NewReader(stream), ipc.WithBodySizeLimit(size), ipc.WithAllocator(allocator))
	if err != nil {
		return nil, unreadable("%v", err)
	}
	return reader, nil
}

// budget is an allocator that stops a small stream from unpacking into a huge one.
type budget struct {
	memory.GoAllocator
	left int
}

func (b *budget) Allocate(size int) []byte {
	if size < 0 || size > b.left {
		panic("it unpacks to more than 256 MiB")
	}
	b.left -= size
	return b.GoAllocator.Allocate(size)
}

func (b *budget) Reallocate(size int, old []byte) []byte {
	grown := b.Allocate(size)
	copy(grown, old)
	return grown
}

// next returns no batch at the end of the stream.
func (d *decoder) next() (_ *vec.Batch, err error) {
	defer recoverUnreadable(&err)
	for d.done == d.whole.Len {
		if !d.reader.Next() {
			if err := d.reader.Err(); err != nil {
				return nil, unreadable("%v", err)
			}
			return nil, nil //nolint:nilnil // the end
		}
		if err := d.importBatch(); err != nil {
			return nil, err
		}
	}

	from := d.done
	d.done += d.whole.Fitting(from, min(from+vec.BatchSize, d.whole.Len), vec.BatchBytes)
	b := vec.NewBatch(slice.Map(d.columns, func(f types.Field) *types.Type { return f.Type }))
	b.Append(new(vec.Batch).Slice(d.whole, from, d.done), nil)
	for i, column := range d.columns {
		if fault := checkValues(b.Cols[i], column.Nullable, nil); fault != "" {
			return nil, unreadable("%s has %s", types.QuoteName(column.Name), fault)
		}
	}
	return b, nil
}

func (d *decoder) importBatch() error {
	batch := d.reader.RecordBatch()
	d.whole, d.done = &vec.Batch{Len: int(batch.NumRows())}, 0
	if d.whole.Len == 0 {
		return nil
	}
	for i, column := range batch.Columns() {
		if column.Len() != d.whole.Len || !inBounds(column) {
			return unreadable("%s points outside its buffers", types.QuoteName(d.columns[i].Name))
		}
		d.whole.Cols = append(d.whole.Cols, arrowvec.Import(column, d.stored[i].Type))
	}
	return nil
}
