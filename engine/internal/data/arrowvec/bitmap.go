package arrowvec

import (
	"encoding/binary"
	"unsafe"

	"matchbook/engine/internal/data/vec"
)

// flagBytes returns flags as ones and zeros that share their memory.
func flagBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}

// packFlags returns a bitmap whose bits are set for the flags that equal wanted.
func packFlags(flags []bool, wanted bool) []byte {
	const collector = 0x0102040810204080 // a product with it has the low bits of eight bytes in its top byte
	bitmap := make([]byte, (len(flags)+7)/8)
	flip := byte(0xff * vec.Bit(!wanted))
	whole := len(flags) / 8
	source := flagBytes(flags)
	for i := range whole {
		bitmap[i] = byte(binary.LittleEndian.Uint64(source[8*i:])*collector>>56) ^ flip
	}
	for i, flag := range flags[8*whole:] {
		bitmap[whole] |= byte(vec.Bit(flag == wanted)) << i
	}
	return bitmap
}
