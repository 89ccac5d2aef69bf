package snappy

// Ascending keys and times of 64 bits compress to pairs: a literal of a number's low bytes, and a copy of the rest
// from one just before, which may go on to repeat it. Written an element at a time, each copy would wait for the
// small stores that it overlaps, so this loop puts each number together in a register.

// nearby is about how far back it follows a copy. Further stores are out of the way, and the tables are faster.
const nearby = 1024 //nolint:unused // the assembly reads it

// copyTag is what the tag of a copy says. Its distance is base plus the two bytes after it under mask.
// Any other tag, and that of a far copy, has a distance of zero.
type copyTag struct {
	length     uint32
	base, mask uint16
}

var copyTags = func() (table [256]copyTag) {
	for tag := range table {
		switch upper := uint32(tag >> 2); tag & 3 {
		case 1:
			table[tag] = copyTag{length: upper&7 + 4, base: uint16(tag >> 5 << 8), mask: 0xff}
		case 2:
			table[tag] = copyTag{length: upper + 1, mask: 0xffff}
		}
	}
	return table
}()

// runWords decodes until it meets anything else, or nears either end.
//
//go:noescape
func runWords(dst, src []byte, written, read int, table *[256]copyTag) (nowWritten, nowRead int)

// decodeWords goes on for as long as the block looks like such numbers, and returns as step does.
func decodeWords(dst, src []byte, written, read int) (int, int) {
	// A step costs about as much as the loop does for stepCost bytes. The loop earns credit for some.
	const stepCost, mostCredit = 96, 16 * 96
	for credit := mostCredit; credit > 0 && written >= 0 && read < len(src); {
		from := read
		written, read = runWords(dst, src, written, read, &copyTags)
		credit = min(credit+read-from, mostCredit) - stepCost
		written, read = step(dst, src, written, read)
	}
	return written, read
}
