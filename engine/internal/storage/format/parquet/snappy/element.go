package snappy

import "encoding/binary"

// element is a literal, whose bytes follow its tag, or a copy of earlier output.
type element struct {
	size     int // of the tag and its operand
	length   int // of its output
	distance int // back to a copy's source; zero for a literal
}

// parse reads the element at the start of src.
func parse(src []byte) (e element, ok bool) {
	if len(src) == 0 {
		return e, false
	}
	kind, upper := src[0]&3, int(src[0]>>2)
	e.size = 1 + [4]int{max(0, upper-59), 1, 2, 4}[kind]
	if e.size > len(src) {
		return e, false
	}
	var bytes [4]byte
	copy(bytes[:], src[1:e.size])
	operand := int(binary.LittleEndian.Uint32(bytes[:]))

	switch {
	case kind == 0 && e.size > 1:
		e.length = operand + 1
	case kind == 0:
		e.length = upper + 1
	case kind == 1:
		e.length, e.distance = upper&7+4, upper>>3<<8|operand
	default:
		e.length, e.distance = upper+1, operand
	}
	return e, kind == 0 || e.distance > 0
}

// repeat fills out[at:end] from a distance back. A copy that overlaps its source repeats it,
// so what is written can be copied in turn.
func repeat(out []byte, at, end, distance int) {
	for from := at - distance; at < end; {
		at += copy(out[at:end], out[from:at])
	}
}
