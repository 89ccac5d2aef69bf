package bytescan

import "golang.org/x/sys/cpu"

const vectorBytes = 32

// Matches has a bit for each of the BlockBytes of text from at on, which is set if the byte is in s.
func (s Set) Matches(text string, at int) uint64 {
	last := len(text) - vectorBytes
	if last < 0 || !cpu.X86.HasAVX2 {
		return s.matchesGeneric(text, at)
	}
	// Near the end a half overlaps what is before it, so that nothing is read beyond the text.
	first, second := min(at, last), min(at+vectorBytes, last)
	low, high := matchesAVX2(text, first, second, s)
	return uint64(low>>uint(at-first)) | uint64(high>>uint(at+vectorBytes-second))<<vectorBytes
}

// matchesAVX2 looks at vectorBytes of text from each of two positions.
//
//go:noescape
func matchesAVX2(text string, first, second int, set Set) (low, high uint32)
