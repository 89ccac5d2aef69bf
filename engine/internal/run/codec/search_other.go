//go:build !amd64

package codec

// matches has a bit for each of the 64 bytes of text from at on, which is set if the byte is c.
func matches(text string, at int, c byte) uint64 { return matchesGeneric(text, at, c) }
