package stream

import (
	"encoding/binary"
	"math"
	"math/bits"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
)

// Varints decodes the digits of decimals: signed numbers of any size, in seven bits a byte.
// The high bit of a byte says that more follow.
type Varints struct{ Input }

const maxVarintBytes = 19 // for 128 bits

// Narrow fills out, and returns a magnitude that none of them passes.
// If one of the next values takes more than eight bytes, it consumes none, and the magnitude is negative.
func (d *Varints) Narrow(out []int64) (magnitude int64, err error) {
	src, err := d.peek(8 * len(out))
	if err != nil {
		return 0, err
	}
	count, size, all := decodeVarintVectors(out, src)
	restSize, restAll := decodeVarints(out[count:], src[size:])
	all |= restAll
	if all == tooWide {
		return -1, nil
	}
	d.taken += size + restSize
	return int64(all>>1) + 1, nil
}

const tooWide = math.MaxUint64

// decodeVarints returns the bits that any value is stored with, or else tooWide.
// It finds the ends of the values in 64 bytes at once, so that none waits for the length of the last.
func decodeVarints(out []int64, src []byte) (size int, all uint64) {
	padded := src[:cap(src)]
	var n int
	for block := 0; n < len(out); block += 64 {
		if block >= len(src) {
			return 0, tooWide
		}
		for ends := lastBytes(padded[block:]); ends != 0 && n < len(out); ends &= ends - 1 {
			end := block + bits.TrailingZeros64(ends) + 1
			if end-size > 8 || end > len(src) {
				return 0, tooWide
			}
			digits := ^uint64(vec.HighBits) >> ((8 - end + size) * 8 & 63)
			word := binary.LittleEndian.Uint64(padded[size:]) & digits
			word -= word & 0x7f007f007f007f00 >> 1
			word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
			word = word&0x0fffffff | word>>32<<28
			all |= word
			out[n] = unzigzag(word, 1)
			size = end
			n++
		}
	}
	return size, all
}

// lastBytes has a bit for each of 64 bytes, which is set if it ends a value.
func lastBytes(block []byte) (ends uint64) {
	const gather = 0x0002040810204081
	for i := range 8 {
		ends |= ^binary.LittleEndian.Uint64(block[8*i:]) & vec.HighBits * gather >> 56 << (8 * i)
	}
	return ends
}

// Wide fills out with values of up to 128 bits.
func (d *Varints) Wide(out []decimal.Int128) error {
	src, err := d.peek(maxVarintBytes * len(out))
	if err != nil {
		return err
	}
	for i := range out {
		var size int
		out[i], size = decodeWideVarint(src)
		if size == 0 {
			return ErrCorrupt
		}
		src = src[size:]
		d.taken += size
	}
	return nil
}

// decodeWideVarint gives no size for a value that is malformed or too wide.
func decodeWideVarint(src []byte) (x decimal.Int128, size int) {
	var low, high uint64
	for i, b := range src[:min(len(src), maxVarintBytes)] {
		digit, shift := uint64(b&0x7f), uint(7*i)
		low |= digit << shift
		high |= digit>>(64-shift) | digit<<(shift-64) // a shift that would be negative gives zero
		if b < 0x80 && (i < maxVarintBytes-1 || b < 4) {
			sign := -(low & 1)
			return decimal.Int128{Lo: (low>>1 | high<<63) ^ sign, Hi: int64(high>>1 ^ sign)}, i + 1
		}
	}
	return x, 0
}

// Skip passes over n values.
func (d *Varints) Skip(n int) error {
	for n > 0 {
		src, err := d.Take(min(n, leastRead)) // each has at least a byte
		if err != nil {
			return err
		}
		for ; len(src) >= 8; src = src[8:] {
			n -= bits.OnesCount64(^binary.LittleEndian.Uint64(src) & vec.HighBits)
		}
		for _, b := range src {
			n -= vec.Bit(b < 0x80)
		}
	}
	return nil
}

// AppendWideVarint is the inverse of Wide for one value. For 64 bits, binary.AppendVarint is.
func AppendWideVarint(dst []byte, x decimal.Int128) []byte {
	sign := uint64(x.Hi >> 63)
	low, high := x.Lo<<1^sign, (uint64(x.Hi)<<1|x.Lo>>63)^sign
	for high != 0 {
		dst = append(dst, byte(low)|0x80)
		low, high = low>>7|high<<57, high>>7
	}
	return binary.AppendUvarint(dst, low)
}
