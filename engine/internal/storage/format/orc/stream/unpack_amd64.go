package stream

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var available = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// layout says where eight packed numbers lie. The last four are loaded from a later byte than the first four.
type layout struct {
	bytes  [32]byte  // for each number the four that hold it, the last one first
	before [8]uint32 // and how many of their bits precede it
}

// maxVectorWidth is the last of widths up to which every number lies within four bytes.
const maxVectorWidth = 28

var layouts = func() (table [maxVectorWidth + 1]layout) {
	for width := range table {
		for i := range 8 {
			bit := i%4*width + i/4*(4*width%8)
			table[width].before[i] = uint32(bit % 8)
			for b := range 4 {
				table[width].bytes[4*i+b] = byte(bit/8 + 3 - b)
			}
		}
	}
	return table
}()

// unpackGroups stores groups of eight numbers, in four or eight bytes each.
//
//go:noescape
func unpackGroups(out unsafe.Pointer, packed *byte, groups int, width uint, zigzag uint64, size uintptr, l *layout)

// unpackVectors reports whether it has done what unpack must.
func unpackVectors[T Integer](out []T, packed []byte, width uint, zigzag uint64) bool {
	if !available || width > maxVectorWidth || len(out) == 0 {
		return false
	}
	groups := (len(out) + 7) / 8
	unpackGroups(unsafe.Pointer(&out[0]), &packed[0], groups, width, zigzag, unsafe.Sizeof(out[0]), &layouts[width])
	return true
}
