package page

import (
	"encoding/binary"

	"matchbook/engine/internal/data/simd"
)

// unpack reads len(out) values of the given width from packed, starting at a bit.
func unpack(out []int32, packed []byte, bit, width uint) {
	for ; len(out) > 0 && bit%8 != 0; out = out[1:] {
		out[0] = unpackOne(packed, bit, width)
		bit += width
	}
	done := simd.Unpack(out, packed[bit/8:], width)
	unpackWords(out[done:], packed, bit+uint(done)*width, width)
}

// unpackWords is unpack without vector instructions.
// One 64-bit load holds at least 57 bits past any bit, so it yields eight, four or two narrow values.
func unpackWords(out []int32, packed []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	w := width & 63
	lastLoad := uint(max(0, len(packed)-7)) * 8
	switch {
	case width <= 7:
		for ; len(out) >= 8 && bit < lastLoad; out, bit = out[8:], bit+8*w {
			word := binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7)
			out[0], word = int32(word&mask), word>>w
			out[1], word = int32(word&mask), word>>w
			out[2], word = int32(word&mask), word>>w
			out[3], word = int32(word&mask), word>>w
			out[4], word = int32(word&mask), word>>w
			out[5], word = int32(word&mask), word>>w
			out[6], word = int32(word&mask), word>>w
			out[7] = int32(word & mask)
		}
	case width <= 14:
		for ; len(out) >= 4 && bit < lastLoad; out, bit = out[4:], bit+4*w {
			word := binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7)
			out[0], word = int32(word&mask), word>>w
			out[1], word = int32(word&mask), word>>w
			out[2], word = int32(word&mask), word>>w
			out[3] = int32(word & mask)
		}
	case width <= 28:
		for ; len(out) >= 2 && bit < lastLoad; out, bit = out[2:], bit+2*w {
			word := binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7)
			out[0], out[1] = int32(word&mask), int32(word>>w&mask)
		}
	}
	for i := range out {
		out[i] = unpackOne(packed, bit+uint(i)*width, width)
	}
}

func unpackOne(packed []byte, bit, width uint) int32 {
	var word uint64
	if rest := packed[bit>>3:]; len(rest) >= 8 {
		word = binary.LittleEndian.Uint64(rest)
	} else {
		for i, b := range rest {
			word |= uint64(b) << (8 * i)
		}
	}
	return int32(word >> (bit & 7) & (1<<width - 1))
}

// unpackLevels is unpack for values that fit a byte. It spreads eight over a word by halving them three times.
func unpackLevels(out, packed []byte, bit, width uint) {
	w := width & 7
	ones := uint64(1)<<w - 1
	fours := uint64(1)<<(4*w) - 1
	twos := (ones | ones<<w) * (1<<32 | 1)
	ones *= 0x0001000100010001

	lastLoad := uint(max(0, len(packed)-7)) * 8
	for ; len(out) >= 8 && bit < lastLoad && width < 8; out, bit = out[8:], bit+8*w {
		word := binary.LittleEndian.Uint64(packed[bit>>3:]) >> (bit & 7)
		word = word&fours | word>>(4*w)&fours<<32
		word = word&twos | word>>(2*w)&twos<<16
		word = word&ones | word>>w&ones<<8
		binary.LittleEndian.PutUint64(out, word)
	}
	for i := range out {
		out[i] = byte(unpackOne(packed, bit+uint(i)*width, width))
	}
}
