package vec

import (
	"unsafe"

	"matchbook/engine/internal/data/mem/heap"
)

const hugePageSize = 2 << 20

// Make is make for a slice that may be large. It panics with an error, which the statement
// recovers, where the allocation could end the process.
func Make[T any](n, capacity int) []T {
	var element T
	size := capacity * int(unsafe.Sizeof(element))
	if size < hugePageSize {
		return make([]T, n, capacity)
	}
	if err := heap.Admit(int64(size)); err != nil {
		panic(err)
	}
	s := make([]T, n, capacity)
	adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	return s
}

// Resize returns a slice of n arbitrary elements, in s's memory if it has room. It is never nil.
func Resize[T any](s []T, n int) []T {
	if s == nil || cap(s) < n {
		return Make[T](n, max(n, 2*cap(s)))
	}
	return s[:n]
}

// Reserve makes room for n more elements. It doubles, where append would copy a large slice far more often.
// A very large one grows by less, since for a while both it and its copy are in memory.
func Reserve[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	var element T
	const doubled = 24 << 20
	growth := min(len(s), max(doubled/int(unsafe.Sizeof(element)), len(s)/4))
	return append(Make[T](0, len(s)+max(n, growth)), s...)
}
