package simd

import (
	"math"
	"unsafe"
)

// These take a positive multiple of eight rows of elements of so many bytes. They return how many they have done,
// which is fewer if a row is past the last.

//go:noescape
func gather1(dst, src unsafe.Pointer, last int, rows *int32, n int) int

//go:noescape
func gather4(dst, src unsafe.Pointer, last int, rows *int32, n int) int

//go:noescape
func gather8(dst, src unsafe.Pointer, last int, rows *int32, n int) int

func gatherVectors[T Element](dst, src []T, rows []int32) (done int) {
	n := suited(len(rows), 8)
	if n == 0 || len(src) == 0 {
		return 0
	}
	to, from, last := unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), min(len(src)-1, math.MaxInt32)
	switch unsafe.Sizeof(dst[0]) {
	case 1:
		return gather1(to, from, last, &rows[0], n)
	case 4:
		return gather4(to, from, last, &rows[0], n)
	case 8:
		return gather8(to, from, last, &rows[0], n)
	default:
		return 0
	}
}
