package avro

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/blockcodec"
)

// Magic begins every file.
const Magic = "Obj\x01"

// The keys of a header's properties.
const (
	schemaKey       = "avro.schema"
	codecKey        = "avro.codec"
	sparkVersionKey = "org.apache.spark.version"
	sparkLegacyKey  = "org.apache.spark.legacyDateTime"
	sparkZoneKey    = "org.apache.spark.timeZone"
	hiveCalendarKey = "writer.proleptic"
)

// syncSize is that of the marker which follows the header and every block. It is random, so a reader can seek it.
const syncSize = 16

// codecs is by the property. Snappy's blocks end with the checksum of their content.
var codecs = map[string]blockcodec.Codec{
	"null": {
		Decompress: func(dst, src []byte, _ int) ([]byte, error) { return append(dst, src...), nil },
		Compress:   func(dst, src []byte) ([]byte, error) { return append(dst, src...), nil },
	},
	"snappy":    {Decompress: decompressSnappy, Compress: compressSnappy},
	"deflate":   blockcodec.Deflate,
	"bzip2":     blockcodec.Bzip2,
	"xz":        blockcodec.XZ,
	"zstandard": blockcodec.Zstd,
}

var (
	errDamaged  = errors.New("a block is damaged")
	errCutShort = errors.New("it is cut short")
)

func decompressSnappy(dst, src []byte, limit int) ([]byte, error) {
	end := len(src) - crc32.Size
	if end < 0 {
		return nil, errDamaged
	}
	out, err := blockcodec.Snappy.Decompress(dst, src[:end], limit)
	if err == nil && crc32.ChecksumIEEE(out[len(dst):]) != binary.BigEndian.Uint32(src[end:]) {
		return nil, errDamaged
	}
	return out, err
}

func compressSnappy(dst, src []byte) ([]byte, error) {
	dst, err := blockcodec.Snappy.Compress(dst, src)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(src)), err
}

// header is what is known of a file without decoding its blocks.
type header struct {
	properties map[string]string
	sync       []byte
	end        int64
	schema     *datum.Schema
	codec      blockcodec.Codec
	rows       float64 // by the first block
}

var headers = format.NewMemo[*header]()

func readHeader(ctx context.Context, f format.File) (*header, error) {
	return headers.Read(ctx, f, func(content *format.Content) (*header, error) {
		h := new(header)
		if err := h.read(&window{file: content, size: f.Size}); err != nil {
			return nil, f.Unreadable(err)
		}
		return h, nil
	})
}

func (h *header) read(w *window) (err error) {
	for size := int64(leastRead); h.sync == nil; size *= 4 {
		start, err := w.upTo(0, size)
		if err != nil {
			return err
		}
		err = h.parse(start)
		if err != nil && (!errors.Is(err, datum.ErrShort) || size >= w.size) {
			return err
		}
	}

	h.schema, err = datum.Parse(h.properties[schemaKey])
	if err != nil {
		return fmt.Errorf("its schema is malformed, as %w", err)
	}
	name, isNamed := h.properties[codecKey]
	if !isNamed {
		name = "null"
	}
	h.codec = codecs[name]
	if h.codec.Decompress == nil {
		return fmt.Errorf("its codec, %.50q, is unknown", name)
	}
	if first, err := w.block(h.end); err == nil { // or else a scan reports it
		h.rows = float64(first.rows) * float64(w.size-h.end) / float64(first.next()-h.end)
	}
	return nil
}

func (h *header) parse(start []byte) error {
	if !bytes.HasPrefix(start, []byte(Magic)) {
		return errors.New("it is not an Avro file")
	}
	var in datum.Input
	in.Reset(start[len(Magic):])
	h.properties = map[string]string{}
	for count := in.Items(); count > 0; count = in.Items() {
		for range count {
			key := string(in.Bytes())
			h.properties[key] = string(in.Bytes())
		}
	}
	h.sync = bytes.Clone(in.Fixed(syncSize))
	h.end = int64(len(start) - in.Left())
	return in.Err
}

// window reads a file from front to back, in few calls.
type window struct {
	file  io.ReaderAt
	size  int64
	ahead int64 // up to where it is worth reading before the bytes are asked for

	start int64
	bytes []byte
}

const leastRead, usualRead = 16 << 10, 1 << 20

// upTo returns n bytes from an offset on, or as many as there are. They are valid until the next call.
func (w *window) upTo(offset, n int64) ([]byte, error) {
	n = min(n, w.size-offset)
	var known []byte
	if skip := offset - w.start; skip >= 0 && skip <= int64(len(w.bytes)) {
		known = w.bytes[skip:]
	}
	if int64(len(known)) >= n {
		return known[:n], nil
	}

	size := min(max(n+leastRead, min(usualRead, w.ahead-offset)), w.size-offset)
	w.bytes = vec.Resize(w.bytes, int(size))
	w.start = offset
	kept := copy(w.bytes, known)
	read, err := w.file.ReadAt(w.bytes[kept:], offset+int64(kept))
	switch {
	case kept+read == len(w.bytes):
		return w.bytes[:n], nil
	case errors.Is(err, io.EOF):
		return nil, errCutShort
	default:
		return nil, err
	}
}

// findSync returns where the first marker that begins in a range ends, or -1.
func (w *window) findSync(sync []byte, from, to int64) (int64, error) {
	for ; from < to; from += leastRead {
		searched, err := w.upTo(from, min(leastRead, to-from)+syncSize-1)
		if err != nil {
			return 0, err
		}
		if at := bytes.Index(searched, sync); at >= 0 {
			return from + int64(at) + syncSize, nil
		}
	}
	return -1, nil
}

// block is where some compressed rows lie.
type block struct{ rows, start, size int64 }

// maxBlockBytes is Java's limit, compressed or not.
const maxBlockBytes = math.MaxInt32

// next returns where the marker after it ends.
func (b block) next() int64 { return b.start + b.size + syncSize }

// block reads the counts that begin one.
func (w *window) block(offset int64) (b block, err error) {
	counts, err := w.upTo(offset, 2*binary.MaxVarintLen64)
	if err != nil {
		return b, err
	}
	var in datum.Input
	in.Reset(counts)
	b.rows = in.Long()
	b.size = in.Long()
	b.start = offset + int64(len(counts)-in.Left())
	switch {
	case errors.Is(in.Err, datum.ErrShort):
		return b, errCutShort
	case in.Err != nil || b.rows < 0 || b.size < 0 || max(b.rows, b.size) > maxBlockBytes:
		return b, errDamaged
	case b.next() > w.size:
		return b, errCutShort
	default:
		return b, nil
	}
}
