// Package bytescan finds the few bytes that give text its structure, such as separators and quotes, many at a time.
package bytescan

import (
	"encoding/binary"
	"math/bits"
)

// BlockBytes is how many bytes Matches looks at.
const BlockBytes = 64

// Set is up to four bytes.
type Set uint32

// One returns the set of one byte.
func One(c byte) Set { return Set(c) * 0x01010101 }

// Two returns the set of two bytes.
func Two(a, b byte) Set { return Four(a, b, a, b) }

// Four returns the set of four bytes.
func Four(a, b, c, d byte) Set { return Set(a) | Set(b)<<8 | Set(c)<<16 | Set(d)<<24 }

func (s Set) has(c byte) bool {
	return c == byte(s) || c == byte(s>>8) || c == byte(s>>16) || c == byte(s>>24)
}

// Index returns where the first of the set is in text, or else its length.
func (s Set) Index(text string) int {
	for at := 0; at < len(text); at += BlockBytes {
		if found := s.Matches(text, at); found != 0 {
			return at + bits.TrailingZeros64(found)
		}
	}
	return len(text)
}

// matchesGeneric looks at eight bytes at once.
func (s Set) matchesGeneric(text string, at int) (found uint64) {
	const gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
	block := text[at:min(at+BlockBytes, len(text))]
	i := 0
	for ; i+8 <= len(block); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(block[i : i+8]))
		marks := bytesEqual(word, byte(s))
		if s != One(byte(s)) {
			marks |= bytesEqual(word, byte(s>>8)) | bytesEqual(word, byte(s>>16)) | bytesEqual(word, byte(s>>24))
		}
		found |= marks >> 7 * gather >> 56 << i
	}
	for ; i < len(block); i++ {
		if s.has(block[i]) {
			found |= 1 << i
		}
	}
	return found
}

// bytesEqual sets the high bit of each byte of a word that is c.
func bytesEqual(word uint64, c byte) uint64 {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	word ^= uint64(c) * ones
	return ^((word&lowBits + lowBits) | word | lowBits)
}
