package codec

import (
	"encoding/binary"
	"math/bits"

	"matchbook/engine/internal/data/vec"
)

const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f

func wordAt(text string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(text[at : at+8])) }

// bytesEqual sets the high bit of each byte of a word that is c.
func bytesEqual(word uint64, c byte) uint64 {
	word ^= uint64(c) * ones
	return ^((word&lowBits + lowBits) | word | lowBits)
}

// indexOfAny returns where the first of four bytes is in text, or else its length. It looks at eight at once.
func indexOfAny(text string, a, b, c, d byte) int {
	at := 0
	for ; at+8 <= len(text); at += 8 {
		word := wordAt(text, at)
		found := bytesEqual(word, a) | bytesEqual(word, b) | bytesEqual(word, c) | bytesEqual(word, d)
		if found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != a && text[at] != b && text[at] != c && text[at] != d {
		at++
	}
	return at
}

func matchesGeneric(text string, at int, c byte) (found uint64) {
	const gather = 0x0102040810204080 // moves the low bit of each byte into the top byte
	block := text[at:min(at+64, len(text))]
	i := 0
	for ; i+8 <= len(block); i += 8 {
		found |= bytesEqual(wordAt(block, i), c) >> 7 * gather >> 56 << i
	}
	for ; i < len(block); i++ {
		found |= uint64(vec.Bit(block[i] == c)) << i
	}
	return found
}
