package stream

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var available = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// layout says where a group of eight packed numbers lies.
type layout struct {
	bytes  [32]byte  // for each number the four that hold it, the last one first
	before [8]uint32 // and how many of their bits precede it
	drop   uint32    // the bits of four bytes that are not the number's
	half   uint32    // the byte from which the last four numbers are loaded
	step   uint32    // the bytes of a group, and so the bits of a number
}

// layoutOf takes a step of zero for one number that repeats.
func layoutOf(width, step int) *layout {
	l := &layout{drop: uint32(32 - width), half: uint32(step / 2), step: uint32(step)}
	for i := range 8 {
		bit := i%4*step + i/4*(4*step%8)
		l.before[i] = uint32(bit % 8)
		for b := range 4 {
			l.bytes[4*i+b] = byte(bit/8 + 3 - b)
		}
	}
	return l
}

// maxVectorWidth is the last of widths up to which every number lies within four bytes.
const maxVectorWidth = 28

var layouts = func() (table [maxVectorWidth + 1]*layout) {
	for width := range table {
		table[width] = layoutOf(width, width)
	}
	return table
}()

// shape is what the first byte of a run says of it. Values of few kinds come in short runs of no predictable
// kind or length, so a decoder that branches on those mostly waits. With this, they all take the same steps.
type shape struct {
	layout    *layout
	forbidden uint32 // the bits of the first four bytes, the first lowest, that make it a run for the plain loop
	count     uint16 // to which the second byte adds
	countMask uint8  // if this keeps it
	start     uint8  // where the numbers are
	fixed     uint8  // the bytes that it has, apart from those that step counts
	step      uint8
	_         [14]byte // so that a shift finds one
}

var shapes = func() (table [256]shape) {
	repeated := [...]*layout{1: layoutOf(8, 0), 2: layoutOf(16, 0), 3: layoutOf(24, 0)}
	for first := range table {
		size, code := first>>3&7+1, first>>1&31
		long := shape{count: uint16(first&1<<8 + 1), countMask: 0xff, start: 2, fixed: 2}
		switch kind := first >> 6; {
		case kind == shortRepeat && size < len(repeated):
			table[first] = shape{layout: repeated[size], count: uint16(first&7 + minRepeats), start: 1}
			table[first].fixed = uint8(1 + size)
		case kind == direct && widths[code] <= maxVectorWidth:
			long.layout, long.step = layouts[widths[code]], widths[code]
			table[first] = long
		case kind == delta && code == 0: // a longer repeat, if its value takes one byte and its step is zero
			long.layout, long.forbidden, long.fixed = repeated[1], 0xff80<<16, 4
			table[first] = long
		default:
			table[first].forbidden = math.MaxUint32
		}
	}
	return table
}()

// These store numbers in four or eight bytes each, sixteen at a time.
//
//go:noescape
func unpackGroups(out unsafe.Pointer, packed *byte, n int, zigzag uint64, size uintptr, l *layout)

//go:noescape
func decodeShapes(out unsafe.Pointer, src []byte, n int, zigzag uint64, size uintptr, of *[256]shape) (count, read int)

// unpackVectors reports whether it has done what unpack must.
func unpackVectors[T Integer](out []T, packed []byte, width uint, zigzag uint64) bool {
	if !available || width > maxVectorWidth || len(out) == 0 {
		return false
	}
	unpackGroups(unsafe.Pointer(&out[0]), &packed[0], len(out), zigzag, unsafe.Sizeof(out[0]), layouts[width])
	return true
}

// decodeRunVectors decodes runs of the second version until it has n values, or meets one that does not suit it.
func decodeRunVectors[T Integer](out []T, n int, src []byte, zigzag uint64) (count, size int) {
	if !available {
		return 0, 0
	}
	return decodeShapes(unsafe.Pointer(&out[0]), src, n, zigzag, unsafe.Sizeof(out[0]), &shapes)
}
