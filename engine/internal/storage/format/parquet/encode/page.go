package encode

import (
	"context"
	"errors"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/thrift/lib/go/thrift"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/snappy"
)

// compressed returns the body of a page as it is stored. That is valid until the next call.
func (e *encoder) compressed(source pageValues) ([]byte, error) {
	switch e.codec {
	case compress.Codecs.Uncompressed:
		return e.body, nil
	case compress.Codecs.Snappy:
		e.packed = vec.Resize(e.packed, snappy.MaxEncodedLen(len(e.body)))
		switch source.(type) {
		case texts, codes:
			return snappy.Encode(e.packed, e.body), nil
		default:
			return snappy.EncodeNumbers(e.packed, e.body), nil
		}
	}

	codec, err := compress.GetCodec(e.codec)
	if err != nil {
		return nil, err
	}
	e.packed = vec.Resize(e.packed, int(codec.CompressBound(int64(len(e.body)))))
	return codec.Encode(e.packed, e.body), nil
}

// header is what precedes a page.
type header struct {
	isDictionary     bool
	size, storedSize int // of the body, before and after compression
	count            int // of entries
	encoding         pq.Encoding
}

// headerWriter writes the Thrift struct PageHeader, whose generated code the Parquet library keeps to itself.
type headerWriter struct {
	output   *thrift.TMemoryBuffer
	protocol *thrift.TCompactProtocol
	err      error
}

// The kinds of page, and the fields of PageHeader that hold what is particular to each.
const (
	dataPage, dataField             = 0, 5
	dictionaryPage, dictionaryField = 2, 7
)

// encode returns bytes that are valid until its next call.
func (w *headerWriter) encode(h header) ([]byte, error) {
	if w.output == nil {
		w.output = thrift.NewTMemoryBuffer()
		w.protocol = thrift.NewTCompactProtocolConf(w.output, nil)
	}
	w.output.Reset()

	levels := int(pq.Encodings.RLE)
	kind, field, particular := dataPage, dataField, []int{h.count, int(h.encoding), levels, levels}
	if h.isDictionary {
		kind, field, particular = dictionaryPage, dictionaryField, particular[:2]
	}
	w.beginStruct(kind, h.size, h.storedSize)
	w.note(w.protocol.WriteFieldBegin(context.Background(), "", thrift.STRUCT, int16(field)))
	w.beginStruct(particular...)
	w.endStruct()
	w.endStruct()
	return w.output.Bytes(), w.err
}

// beginStruct starts a struct whose first fields are some integers.
func (w *headerWriter) beginStruct(fields ...int) {
	ctx := context.Background()
	w.note(w.protocol.WriteStructBegin(ctx, ""))
	for i, field := range fields {
		w.note(w.protocol.WriteFieldBegin(ctx, "", thrift.I32, int16(i+1)))
		w.note(w.protocol.WriteI32(ctx, int32(field)))
	}
}

func (w *headerWriter) endStruct() {
	w.note(w.protocol.WriteFieldStop(context.Background()))
	w.note(w.protocol.WriteStructEnd(context.Background()))
}

func (w *headerWriter) note(err error) { w.err = errors.Join(w.err, err) }
