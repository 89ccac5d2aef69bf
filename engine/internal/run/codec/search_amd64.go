package codec

import "golang.org/x/sys/cpu"

const vectorBytes = 32

// matches has a bit for each of the 64 bytes of text from at on, which is set if the byte is c.
func matches(text string, at int, c byte) uint64 {
	last := len(text) - vectorBytes
	if last < 0 || !cpu.X86.HasAVX2 {
		return matchesGeneric(text, at, c)
	}
	// Near the end a half overlaps what is before it, so that nothing is read beyond the text.
	first, second := min(at, last), min(at+vectorBytes, last)
	low, high := matchesAVX2(text, first, second, c)
	return uint64(low>>uint(at-first)) | uint64(high>>uint(at+vectorBytes-second))<<vectorBytes
}

// matchesAVX2 compares vectorBytes of text at each of two positions.
//
//go:noescape
func matchesAVX2(text string, first, second int, c byte) (low, high uint32)
