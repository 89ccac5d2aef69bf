package snappy

import (
	"encoding/binary"

	library "github.com/klauspost/compress/snappy"
)

// element describes what a tag byte starts.
type element struct {
	length uint32
	// The distance back to a copy's source is base plus the two bytes after the tag under mask.
	base, mask uint16
}

// elements gives a literal a distance that passes the loop's one test, that the length is no
// greater, and gives the elements that the loop leaves to step a distance that fails it.
var elements = func() (table [256]element) {
	for tag := range table {
		switch upper := uint32(tag >> 2); tag & 3 {
		case 0:
			table[tag].length = upper + 1
			if upper < 60 {
				table[tag].base = 64
			}
		case 1:
			table[tag] = element{length: upper&7 + 4, base: uint16(tag >> 5 << 8), mask: 0xff}
		case 2:
			table[tag] = element{length: upper + 1, mask: 0xffff}
		default:
			table[tag].length = 1
		}
	}
	return table
}()

// run decodes from src[read:] to dst[written:] until it meets a rare element or nears either end.
//
//go:noescape
func run(dst, src []byte, written, read int, table *[256]element) (nowWritten, nowRead int)

// regular is the ratio of compression past which tags, as of sorted keys,
// are predictable enough for the library to be faster.
const regular = 4

func decode(dst, src []byte) error {
	if len(dst) > regular*len(src) {
		return decodeByLibrary(dst, src)
	}
	_, read := binary.Uvarint(src)
	written := 0
	for read < len(src) {
		written, read = run(dst, src, written, read, &elements)
		if read < len(src) {
			written, read = step(dst, src, written, read)
			if written < 0 {
				return library.ErrCorrupt
			}
		}
	}
	if written != len(dst) {
		return library.ErrCorrupt
	}
	return nil
}

// step decodes one element of any kind. If it is corrupt, the count written is negative.
func step(dst, src []byte, written, read int) (int, int) {
	tag := int(src[read])
	extra := [4]int{max(0, tag>>2-59), 1, 2, 4}[tag&3]
	var operand [8]byte
	if copy(operand[:extra], src[read+1:]) < extra {
		return -1, 0
	}
	read += 1 + extra
	length, value := tag>>2+1, int(binary.LittleEndian.Uint64(operand[:]))
	if tag&3 == 0 {
		if extra > 0 {
			length = value + 1
		}
		if length > len(src)-read || length > len(dst)-written {
			return -1, 0
		}
		return written + copy(dst[written:], src[read:read+length]), read + length
	}
	if tag&3 == 1 {
		length, value = int(elements[tag].length), value+int(elements[tag].base)
	}
	if value == 0 || value > written || length > len(dst)-written {
		return -1, 0
	}
	// A copy that overlaps its source repeats it, so what is written can be copied in turn.
	for from, end := written-value, written+length; written < end; {
		written += copy(dst[written:end], dst[from:written])
	}
	return written, read
}
