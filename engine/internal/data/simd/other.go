//go:build !amd64

package simd

var available = false

// Unpack reads as many values of the given width in bits, lowest bit first, as suit it.
func Unpack([]int32, []byte, uint) (done int) { return 0 }

func selectVectors(_, _ []int32, _ []bool, _ bool) (done, kept int)             { return 0, 0 }
func betweenVectors[T int32 | int64](_ []int32, _ []T, _, _ T) (done, kept int) { return 0, 0 }
func membersVectors(_ []int32, _ []int64, _ int64, _ []uint64) (done, kept int) { return 0, 0 }
func spreadVectors(_, _ []int32, _ []uint64) (done int)                         { return 0 }
func gatherVectors[T Element](_, _ []T, _ []int32) (done int)                   { return 0 }

func tallyVectors(*[FewGroups]int64, int, []int32, []int64) (done int, areSmall bool) { return 0, true }
