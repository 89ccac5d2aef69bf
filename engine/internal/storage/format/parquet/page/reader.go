// Package page reads the pages of a Parquet column chunk, and decodes the encodings within them.
// It knows nothing of SQL's types.
package page

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// ErrCorrupt is the error for a page that breaks the format.
var ErrCorrupt = errors.New("a page is shorter than its header says, or malformed")

// Chunk is where the pages of one column of one row group lie.
type Chunk struct {
	File        io.ReaderAt
	Start, End  int64
	Values      int64 // the sum of its pages'
	Size        int64 // when decompressed, as the footer says
	Compression compress.Compression
}

// Reader steps through the pages of a chunk. A page whose body is not asked for is neither read nor decompressed.
type Reader struct {
	chunk Chunk
	next  int64 // where the next header starts

	header  Header
	parser  headerParser
	ahead   []byte // the file's bytes from aheadAt on
	aheadAt int64
	body    []byte
}

// readAhead is how much is read to find a header. Of a small chunk that is all its pages.
const readAhead = 4 << 10

// Open moves to before the first page of a chunk.
func (r *Reader) Open(chunk Chunk) {
	r.chunk = chunk
	r.next = chunk.Start
	r.ahead = r.ahead[:0]
}

// Close gives up the buffers, and with them the last body.
func (r *Reader) Close() {
	buffers.put(r.body)
	buffers.put(r.ahead)
	r.body, r.ahead = nil, nil
}

// Next moves to the next page that holds a dictionary or data. The header is valid until the next call.
func (r *Reader) Next() (*Header, error) {
	for {
		size, err := r.readHeader()
		if err != nil {
			return nil, err
		}
		r.next += int64(size) + int64(r.header.storedSize)
		if r.next > r.chunk.End || r.isOverstated() {
			return nil, ErrCorrupt
		}
		if r.header.IsDictionary() || r.header.isData() {
			return &r.header, nil
		}
	}
}

// isOverstated reports whether damage has given the current page a size that must not be allocated.
// Writers can miscount a chunk, so the footer overrules only a size that is unlikely in itself.
func (r *Reader) isOverstated() bool {
	const small, likelyRatio = 16 << 20, 32
	return int64(r.header.Size) > max(r.chunk.Size, small, likelyRatio*int64(r.header.storedSize))
}

// readHeader returns the size of the header. Only parsing it tells, and its statistics can make it long.
func (r *Reader) readHeader() (int, error) {
	left := r.chunk.End - r.next
	known := r.aheadFrom(r.next)
	for {
		if len(known) > 0 {
			size, err := r.parser.parse(known, &r.header)
			if err == nil {
				return size, nil
			}
		}
		if int64(len(known)) >= min(left, maxHeaderSize) {
			return 0, ErrCorrupt
		}

		r.ahead = buffers.resize(r.ahead, int(min(left, int64(readAhead+8*len(known)))))
		r.aheadAt = r.next
		known = r.ahead
		if err := r.readAt(r.ahead, r.next); err != nil {
			return 0, err
		}
	}
}

// aheadFrom returns what has been read already of the bytes from an offset on.
func (r *Reader) aheadFrom(offset int64) []byte {
	skip := offset - r.aheadAt
	if skip < 0 || skip > int64(len(r.ahead)) {
		return nil
	}
	return r.ahead[skip:]
}

func (r *Reader) readAt(to []byte, offset int64) error {
	n, err := r.chunk.File.ReadAt(to, offset)
	if n == len(to) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return ErrCorrupt
	}
	return err
}

// Body returns the current page, decompressed. It is valid until the next is asked for.
func (r *Reader) Body() ([]byte, error) {
	h := &r.header
	start := r.next - int64(h.storedSize)
	if h.isUncompressed || r.chunk.Compression == compress.Codecs.Uncompressed {
		r.body = buffers.resize(r.body, h.storedSize)
		return r.body, r.readStored(r.body, start)
	}

	stored := buffers.resize(nil, h.storedSize)
	defer buffers.put(stored)
	if err := r.readStored(stored, start); err != nil {
		return nil, err
	}
	r.body = buffers.resize(r.body, h.Size)
	levels := copy(r.body, stored[:h.repetitionBytes+h.definitionBytes])
	return r.body, decompress(r.chunk.Compression, r.body[levels:], stored[levels:])
}

func (r *Reader) readStored(to []byte, offset int64) error {
	known := copy(to, r.aheadFrom(offset))
	if known == len(to) {
		return nil
	}
	return r.readAt(to[known:], offset+int64(known))
}
