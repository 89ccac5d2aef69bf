package simd

import "golang.org/x/sys/cpu"

var available = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// unpacking says where eight packed values lie. The last four are loaded from a later byte than the first four.
type unpacking struct {
	bytes  [32]byte  // for each value, the four that hold it
	shifts [8]uint32 // and its first bit in them
}

// maxUnpackWidth lets a value start at any bit of four bytes.
const maxUnpackWidth = 25

var unpackings = func() (table [maxUnpackWidth + 1]unpacking) {
	for width := range table {
		for i := range 8 {
			bit := i*width - i/4*(width/2*8)
			table[width].shifts[i] = uint32(bit % 8)
			for b := range 4 {
				table[width].bytes[4*i+b] = byte(bit/8 + b)
			}
		}
	}
	return table
}()

//go:noescape
func unpackGroups(out *int32, packed *byte, groups int, width uint, layout *unpacking)

// Unpack reads as many values of the given width in bits, lowest bit first, as suit it.
func Unpack(out []int32, packed []byte, width uint) (done int) {
	const overread = 32
	if !available || width == 0 || width > maxUnpackWidth {
		return 0
	}
	groups := len(out) / 8
	if groups*int(width)+overread > len(packed) {
		groups = (len(packed) - overread) / int(width)
	}
	if groups <= 0 {
		return 0
	}
	unpackGroups(&out[0], &packed[0], groups, width, &unpackings[width])
	return 8 * groups
}
