package snappy

import (
	"encoding/binary"

	library "github.com/klauspost/compress/snappy"
)

// tagInfo describes what a tag byte starts.
type tagInfo struct {
	length uint32
	// The distance back to a copy's source is base plus the two bytes after the tag under mask.
	base, mask uint16
}

// tags gives a literal a distance that passes the loop's one test, that the length is no
// greater, and gives the elements that the loop leaves to step a distance that fails it.
var tags = func() (table [256]tagInfo) {
	for tag := range table {
		switch upper := uint32(tag >> 2); tag & 3 {
		case 0:
			table[tag].length = upper + 1
			if upper < 60 {
				table[tag].base = 64
			}
		case 1:
			table[tag] = tagInfo{length: upper&7 + 4, base: uint16(tag >> 5 << 8), mask: 0xff}
		case 2:
			table[tag] = tagInfo{length: upper + 1, mask: 0xffff}
		default:
			table[tag].length = 1
		}
	}
	return table
}()

// run decodes from src[read:] to dst[written:] until it meets a rare element or nears either end.
//
//go:noescape
func run(dst, src []byte, written, read int, table *[256]tagInfo) (nowWritten, nowRead int)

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
		written, read = run(dst, src, written, read, &tags)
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
	e, ok := parse(src[read:])
	read += e.size
	switch {
	case !ok || e.distance > written || e.length > len(dst)-written:
		return -1, 0
	case e.distance > 0:
		repeat(dst, written, written+e.length, e.distance)
		return written + e.length, read
	case e.length > len(src)-read:
		return -1, 0
	default:
		return written + copy(dst[written:], src[read:read+e.length]), read + e.length
	}
}
