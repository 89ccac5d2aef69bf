// Package stream reads and writes the streams of an ORC file: their compressed chunks, and the
// run-length encodings within those. It knows nothing of SQL's types.
package stream

import (
	"errors"
	"io"
	"sync"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/blockcodec"
	"matchbook/engine/internal/storage/store"
)

// ErrCorrupt is the error for a stream that breaks the format.
var ErrCorrupt = errors.New("a stream is cut short, or malformed")

// Compression is how all the streams of a file are packed. The zero Compression is none.
type Compression struct {
	Codec     *blockcodec.Codec
	BlockSize int // the most that a chunk holds
}

// MaxBlockSize is what a chunk's header can count.
const MaxBlockSize = 1<<23 - 1

const (
	headerSize = 3         // a chunk's length, doubled, plus one if it is stored as it is
	plainChunk = 256 << 10 // what is read at once of a file that has no chunks
	leastRead  = 64 << 10
	// overread is the capacity that buffered bytes have past their end, so that loops can load whole words.
	overread = 128
)

// Location is where a stream lies.
type Location struct {
	File io.ReaderAt
	Compression
	store.Range
}

// Seeker is a decoder that can move to where a row index says that a row group begins.
type Seeker interface {
	// Coordinates returns how many numbers make a position.
	Coordinates() int
	MoveTo(position []int64) error
}

// Input is the bytes of a stream. A chunk is read and decompressed only once it is needed.
type Input struct {
	at   Location
	next int64 // in the file, of the first chunk that has not been buffered

	stored   []byte // the file's bytes from storedAt on
	storedAt int64

	buffer []byte
	taken  int
	// The last chunk is always whole in the buffer, so that to seek within it costs nothing.
	last   int64 // where it is in the file
	lastAt int   // and in the buffer
}

var spareBuffers sync.Pool // of *[]byte

func spareBuffer() []byte {
	if buffer, ok := spareBuffers.Get().(*[]byte); ok {
		return (*buffer)[:0]
	}
	return nil
}

// Open moves to the start of a stream.
func (in *Input) Open(at Location) {
	in.at = at
	in.stored = in.stored[:0]
	in.restart(at.Start)
}

func (in *Input) restart(offset int64) {
	in.next, in.last = offset, offset
	in.buffer = in.buffer[:0]
	in.taken, in.lastAt = 0, 0
}

// Close gives up the buffers.
func (in *Input) Close() {
	const largestKept = 4 << 20
	for _, buffer := range [][]byte{in.stored, in.buffer} {
		if cap(buffer) > 0 && cap(buffer) <= largestKept {
			spareBuffers.Put(&buffer)
		}
	}
	*in = Input{}
}

// Take consumes n bytes. They are valid until the next call of any method.
func (in *Input) Take(n int) ([]byte, error) {
	unread, err := in.peek(n)
	if err != nil {
		return nil, err
	}
	if len(unread) < n {
		return nil, ErrCorrupt
	}
	in.taken += n
	return unread[:n], nil
}

// Skip passes over n bytes.
func (in *Input) Skip(n int) error {
	return inPieces(n, leastRead, func(piece int) error {
		_, err := in.Take(piece)
		return err
	})
}

// ReadAll returns the content of a stream that holds a message. That it is longer than limit is an error.
func ReadAll(at Location, limit int) ([]byte, error) {
	var in Input
	defer in.Close()
	in.Open(at)
	content, err := in.peek(limit + 1)
	if len(content) > limit {
		return nil, ErrCorrupt
	}
	return append([]byte(nil), content...), err
}

// Coordinates implements Seeker.
func (in *Input) Coordinates() int { return 1 + vec.Bit(in.at.Codec != nil) }

// MoveTo implements Seeker. The position is that of a chunk and of a byte in it, or else just that of a byte.
func (in *Input) MoveTo(position []int64) error {
	offset := in.at.Start + position[0]
	var within int64
	switch {
	case offset > in.at.End:
		return ErrCorrupt
	case in.at.Codec != nil:
		within = position[1]
	case offset >= in.last && offset < in.next:
		offset, within = in.last, offset-in.last
	}
	if offset == in.last {
		in.taken = in.lastAt
	} else {
		in.restart(offset)
	}
	return in.Skip(int(within))
}

// peek returns the unread bytes in the buffer: at least n, unless the stream ends sooner.
func (in *Input) peek(n int) ([]byte, error) {
	for len(in.buffer)-in.taken < n && in.next < in.at.End {
		if err := in.bufferChunk(); err != nil {
			return nil, err
		}
	}
	return in.buffer[in.taken:], nil
}

func (in *Input) bufferChunk() (err error) {
	if in.buffer == nil {
		in.buffer = spareBuffer()
	}
	if in.taken > 0 {
		in.buffer = in.buffer[:copy(in.buffer, in.buffer[in.taken:])]
		in.taken = 0
	}
	in.last, in.lastAt = in.next, len(in.buffer)
	if in.at.Codec == nil {
		err = in.bufferPlain(int(min(plainChunk, in.at.End-in.next)))
	} else {
		err = in.bufferCompressed()
	}
	in.buffer = vec.Reserve(in.buffer, overread)
	return err
}

func (in *Input) bufferPlain(n int) error {
	known := len(in.buffer)
	in.buffer = vec.Reserve(in.buffer, n+overread)[:known+n]
	in.next += int64(n)
	return in.readAt(in.buffer[known:], in.next-int64(n))
}

func (in *Input) bufferCompressed() error {
	header, err := in.nextStored(headerSize)
	if err != nil {
		return err
	}
	doubled := int(header[0]) | int(header[1])<<8 | int(header[2])<<16
	chunk, err := in.nextStored(doubled / 2)
	if err != nil {
		return err
	}
	if doubled%2 == 1 {
		in.buffer = append(vec.Reserve(in.buffer, len(chunk)+overread), chunk...)
		return nil
	}
	in.buffer, err = in.at.Codec.Decompress(in.buffer, chunk, in.at.BlockSize)
	return err
}

// nextStored consumes n bytes of the file. It reads the next header too, and small chunks several at a time.
func (in *Input) nextStored(n int) ([]byte, error) {
	offset := in.next
	in.next += int64(n)
	if in.next > in.at.End {
		return nil, ErrCorrupt
	}
	var known []byte
	if skip := offset - in.storedAt; skip >= 0 && skip <= int64(len(in.stored)) {
		known = in.stored[skip:]
	}
	if len(known) >= n {
		return known[:n], nil
	}

	if in.stored == nil {
		in.stored = spareBuffer()
	}
	size := min(in.at.End-offset, int64(max(n+headerSize, leastRead)))
	in.stored = vec.Resize(in.stored, int(size))
	in.storedAt = offset
	kept := copy(in.stored, known)
	return in.stored[:n], in.readAt(in.stored[kept:], offset+int64(kept))
}

func (in *Input) readAt(to []byte, offset int64) error {
	n, err := in.at.File.ReadAt(to, offset)
	switch {
	case n == len(to):
		return nil
	case errors.Is(err, io.EOF):
		return ErrCorrupt
	default:
		return err
	}
}

// inPieces calls do with sizes that add up to n.
func inPieces(n, largest int, do func(piece int) error) error {
	for ; n > 0; n -= largest {
		if err := do(min(n, largest)); err != nil {
			return err
		}
	}
	return nil
}
