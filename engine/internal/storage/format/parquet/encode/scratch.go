package encode

import (
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"matchbook/engine/internal/data/vec"
)

// encoder makes the chunks of one row group at a time, in memory that it keeps for the next.
type encoder struct {
	group *RowGroup
	codec compress.Compression

	levels scratch[uint16]
	rows   scratch[int32]
	spans  scratch[vec.Span]
	words  scratch[uint64]

	dictionary   dictionary
	headers      headerWriter
	body, packed []byte // of a page, before and after compression
}

// forgetColumn frees the scratch memory that the last column took.
func (e *encoder) forgetColumn() {
	e.levels.used = 0
	e.rows.used = 0
	e.spans.used = 0
	e.words.used = 0
}

// scratch lends slices, which all come back at once.
type scratch[T any] struct {
	memory []T
	used   int
}

// take returns n arbitrary elements. It is never nil.
func (s *scratch[T]) take(n int) []T {
	end := s.used + n
	if end > len(s.memory) || s.memory == nil { // those that are lent keep the old memory alive
		s.memory = vec.Make[T](end+end/4, end+end/4)
	}
	taken := s.memory[s.used:end:end]
	s.used = end
	return taken
}

// takeNumbers is take for any kind of number.
func takeNumbers[T any](words *scratch[uint64], n int) []T {
	var element T
	return vec.Reinterpret[T](words.take((n*int(unsafe.Sizeof(element)) + 7) / 8))[:n]
}

// bytesOf returns numbers as the bytes that they are in memory, which is little-endian as Parquet is.
func bytesOf[T any](numbers []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(element)))
}
