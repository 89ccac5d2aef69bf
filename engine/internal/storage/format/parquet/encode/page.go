package encode

import (
	"context"
	"errors"
	"os"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/klauspost/compress/s2"

	"matchbook/engine/internal/data/vec"
)

// compressor returns the body of a page compressed, in dst's memory if it has room.
type compressor func(dst, body []byte) []byte

func compressorOf(compression compress.Compression) (compressor, error) {
	if compression == compress.Codecs.Snappy {
		return func(dst, body []byte) []byte {
			if os.Getenv("BETTER") != "" {
				return s2.EncodeSnappyBetter(vec.Resize(dst, s2.MaxEncodedLen(len(body))), body)
			}
			return s2.EncodeSnappy(vec.Resize(dst, s2.MaxEncodedLen(len(body))), body)
		}, nil
	}
	codec, err := compress.GetCodec(compression)
	if err != nil {
		return nil, err
	}
	return func(dst, body []byte) []byte {
		if compression == compress.Codecs.Uncompressed {
			return append(dst[:0], body...)
		}
		return codec.Encode(vec.Resize(dst, int(codec.CompressBound(int64(len(body))))), body)
	}, nil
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
