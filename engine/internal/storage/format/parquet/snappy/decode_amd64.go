package snappy

import (
	"encoding/binary"
	"sync"

	library "github.com/klauspost/compress/snappy"
	"golang.org/x/sys/cpu"
)

var available = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// A block is decoded a window of its bytes at a time. The tables reach a little further, and the loops further still.
const (
	window    = 1024
	lookahead = 64
	overread  = lookahead + 64
	overwrite = 128
)

// tables describes, for each byte of a window, the element that would start there.
// An element that the loop leaves to step has no size or length.
//
//nolint:unused // only the assembly reads and writes them
type tables struct {
	size     [window + lookahead]byte
	length   [window + lookahead]byte
	distance [window + lookahead]uint16 // zero for a literal
	pair     [window + lookahead]byte   // its size and that of the next
}

// spareTables keeps them on the heap, where they are aligned for vector stores.
var spareTables = sync.Pool{New: func() any { return new(tables) }}

// describe fills t for the first n bytes of src, a multiple of 32.
//
//go:noescape
func describe(t *tables, src *byte, n int)

// run decodes from at on, in a window of n bytes, until it meets a rare element or nears either end.
//
//go:noescape
func run(dst []byte, written int, t *tables, src *byte, at, n int) (nowWritten, nowAt int)

// regular is the ratio of compression past which copies are long and predictable enough for the library to be faster.
const regular = 4

// wordsEvery is how many windows go by between two tries whether a block is of ascending numbers after all.
const wordsEvery = 32

func decode(dst, src []byte) error {
	if !available {
		return decodeByLibrary(dst, src)
	}
	_, read := binary.Uvarint(src)
	written, read := decodeWords(dst, src, 0, read)
	if len(dst) > regular*len(src) && read < len(src)/2 {
		return decodeByLibrary(dst, src)
	}

	t := spareTables.Get().(*tables)
	defer spareTables.Put(t)
	for windows := 1; read < len(src) && written >= 0; windows++ {
		n := min(window, len(src)-read-overread) &^ 31
		switch {
		case n <= 0 || isLongLiteral(src[read]):
			written, read = step(dst, src, written, read)
		case windows%wordsEvery == 0:
			written, read = decodeWords(dst, src, written, read)
		default:
			written, read = t.decodeWindow(dst, src, written, read, n)
		}
	}
	if written != len(dst) {
		return library.ErrCorrupt
	}
	return nil
}

// isLongLiteral reports whether a tag's length follows it. Data that does not compress is little else.
func isLongLiteral(tag byte) bool { return tag&3 == 0 && tag>>2 >= 60 }

// decodeWindow decodes the elements that start in the next n bytes, and returns as step does.
func (t *tables) decodeWindow(dst, src []byte, written, start, n int) (int, int) {
	describe(t, &src[start], n)
	read := start
	for written >= 0 && read < start+n {
		written, read = run(dst, written, t, &src[start], read-start, n)
		read += start
		if read < start+n {
			written, read = step(dst, src, written, read)
		}
	}
	return written, read
}

// step decodes one element of any kind. If it is corrupt, the count written is negative.
func step(dst, src []byte, written, read int) (int, int) {
	e, ok := parse(src[read:])
	read += e.size
	switch {
	case !ok || e.distance > written || e.length > len(dst)-written:
		return -1, 0
	case e.distance > 0:
		repeat(dst, written, written+e.length, e.distance)
		return written + e.length, read
	case e.length > len(src)-read:
		return -1, 0
	default:
		return written + copy(dst[written:], src[read:read+e.length]), read + e.length
	}
}
