package snappy

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
)

// The library has a quick encoder, which seeks matches of six bytes, and a thorough one, which takes twice the time.
// On numbers that saves from nothing to a fifth, by the column, so both are tried on a sample.
// On a shorter one the quick encoder would seek shorter matches.
const sampleBytes = 16 << 10

// nearBytes is how far back a copy of three bytes can reach. One that reaches further takes five.
const nearBytes = 64 << 10

// MaxEncodedLen returns the room that compressing so many bytes may need.
func MaxEncodedLen(size int) int { return size + size/1024 + 32 }

// Encode compresses src into dst, which should have the room that MaxEncodedLen asks for.
// Text that has few long matches, as ids do, is taken as numbers are.
func Encode(dst, src []byte) []byte {
	if len(src) >= sampleBytes && len(s2.EncodeSnappy(dst, sampleOf(src))) > sampleBytes/8*7 {
		return EncodeNumbers(dst, src)
	}
	return s2.EncodeSnappy(dst, src)
}

// sampleOf takes the end of a page, since its levels are at the start.
func sampleOf(src []byte) []byte { return src[len(src)-sampleBytes:] }

// EncodeNumbers is Encode for numbers, whose matches are short, and do not pay for a far copy.
// It joins the elements of blocks that are compressed apart.
func EncodeNumbers(dst, src []byte) []byte {
	encode := s2.EncodeSnappy
	if repaysThoroughness(dst, src) {
		encode = s2.EncodeSnappyBetter
	}
	dst = binary.AppendUvarint(dst[:0], uint64(len(src)))
	for part := range slices.Chunk(src, nearBytes) {
		block := encode(dst[len(dst):cap(dst)], part)
		_, lengthBytes := binary.Uvarint(block)
		dst = append(dst, block[lengthBytes:]...)
	}
	return dst
}

func repaysThoroughness(scratch, src []byte) bool {
	if len(src) < sampleBytes {
		return false
	}
	sample := sampleOf(src)
	quick := len(s2.EncodeSnappy(scratch, sample))
	thorough := len(s2.EncodeSnappyBetter(scratch, sample))
	return thorough < quick-quick/25
}
