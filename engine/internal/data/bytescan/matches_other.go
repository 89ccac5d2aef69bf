//go:build !amd64

package bytescan

// Matches has a bit for each of the BlockBytes of text from at on, which is set if the byte is in s.
func (s Set) Matches(text string, at int) uint64 { return s.matchesGeneric(text, at) }
