package stream

// gatherWords stores the eight bytes at which each value begins. It takes 64 bytes at a time, while they
// begin before an offset and fewer than n values are done.
//
//go:noescape
func gatherWords(out *int64, n int, src *byte, before int) (count, read int)

// compactWords makes values of such words, four at a time. It returns the bits that any has, or all if one is longer.
//
//go:noescape
func compactWords(words *int64, n int) (all uint64)

// decodeVarintVectors does as much of what decodeVarints must as suits it.
func decodeVarintVectors(out []int64, src []byte) (count, size int, all uint64) {
	const margin = 64 + 8 // a block, and what is stored or loaded past it
	if !available || len(out) <= margin || len(src) <= margin {
		return 0, 0, 0
	}
	count, size = gatherWords(&out[0], len(out)-margin, &src[0], len(src)-margin)
	for size < len(src) && src[size-1] >= 0x80 { // the rest of the last value
		size++
	}
	clear(out[count : count+3])
	return count, size, compactWords(&out[0], count)
}
