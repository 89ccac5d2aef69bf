package vec

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// Raw returns a string as bytes that share its memory, and must not be changed.
func Raw(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// HighBits has the top bit of each byte of a word, which ASCII lacks.
const HighBits = 0x8080808080808080

// IsASCII reports whether each byte of s is a character.
func IsASCII(s string) bool {
	b := Raw(s)
	var seen uint64
	if len(b) < 8 {
		for _, c := range b {
			seen |= uint64(c)
		}
		return seen < utf8.RuneSelf
	}

	seen = binary.LittleEndian.Uint64(b[len(b)-8:])
	for ; len(b) >= 32 && seen&HighBits == 0; b = b[32:] {
		seen |= binary.LittleEndian.Uint64(b) | binary.LittleEndian.Uint64(b[8:])
		seen |= binary.LittleEndian.Uint64(b[16:]) | binary.LittleEndian.Uint64(b[24:])
	}
	for ; len(b) >= 8 && seen&HighBits == 0; b = b[8:] {
		seen |= binary.LittleEndian.Uint64(b)
	}
	return seen&HighBits == 0
}

// KnownASCII reports that every row of a flat vector of text is ASCII, where one pass over the Heap can tell.
// If it does not, they still may be.
func (v *Vector) KnownASCII() bool {
	var from, to uint32 = math.MaxUint32, 0
	size := 0
	for _, s := range Values[Span](v) {
		if s.Len > 0 {
			from = min(from, s.Off)
			to = max(to, s.Off+s.Len)
			size += int(s.Len)
		}
	}
	return size == 0 || int(to-from) <= 4*size && IsASCII(Borrow(v.Heap[from:to]))
}

// BorrowHeap makes the spans of a built vector, which has no text of its own, refer to the Heap of src.
// It is then valid as long as src is.
func (v *Vector) BorrowHeap(src *Vector) {
	if v.own.heapUsed {
		v.own.heap = v.Heap
		v.own.heapUsed = false
	}
	v.Heap = slices.Clip(src.Heap)
}

// SetAppended makes row i of a built vector the bytes that were appended to its Heap to give longer.
func (v *Vector) SetAppended(i int, longer []byte) {
	Values[Span](v)[i] = span(len(v.Heap), len(longer)-len(v.Heap))
	v.Heap = longer
}

// TextWriter sets rows of text in ascending order. While each is a piece of the source's Heap, it copies nothing.
type TextWriter struct {
	out      *Vector
	spans    []Span
	borrowed bool
}

// WriteText returns a writer of v, which has just been Reset. The source may be nil.
func (v *Vector) WriteText(source *Vector) TextWriter {
	if source != nil {
		v.BorrowHeap(source)
	}
	return TextWriter{out: v, spans: Values[Span](v), borrowed: source != nil}
}

// Set stores s in row i. Unless s lies in the source, its memory is free for reuse afterwards.
func (w *TextWriter) Set(i int, s string) {
	if s == "" {
		return
	}
	if w.borrowed {
		heap := w.out.Heap
		off := uintptr(unsafe.Pointer(unsafe.StringData(s))) - uintptr(unsafe.Pointer(unsafe.SliceData(heap)))
		if off < uintptr(len(heap)) && len(s) <= len(heap)-int(off) {
			w.spans[i] = Span{Off: uint32(off), Len: uint32(len(s))}
			return
		}
		w.copyBorrowed(i)
	}
	w.spans[i] = span(len(w.out.Heap), len(s))
	w.out.Heap = append(Reserve(w.out.Heap, len(s)), s...)
}

// Copied returns how many bytes the writer has copied.
func (w *TextWriter) Copied() int {
	if w.borrowed {
		return 0
	}
	return len(w.out.Heap)
}

// copyBorrowed moves the first n rows to the vector's own Heap.
func (w *TextWriter) copyBorrowed(n int) {
	source := w.out.Heap
	w.borrowed = false
	w.out.Heap = w.out.own.heap[:0]
	w.out.own.heapUsed = true
	for i, s := range w.spans[:n] {
		w.Set(i, Borrow(source[s.Off:s.Off+s.Len]))
	}
}
