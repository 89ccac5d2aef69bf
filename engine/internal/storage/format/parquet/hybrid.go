package parquet

import (
	"encoding/binary"
	"errors"
)

var errCorruptPage = errors.New("a page is shorter than its header says, or malformed")

// hybrid decodes Parquet's mixture of repeated and bit-packed runs, which holds
// dictionary indices and definition levels.
type hybrid struct {
	data  []byte
	width uint // of a value, in bits

	left     int // values in the current run
	repeated bool
	value    int32  // of a repeated run
	packed   []byte // from the start of a bit-packed run to the end of the data
	bit      uint   // of the next value in packed
}

func newHybrid(data []byte, width uint) hybrid { return hybrid{data: data, width: width} }

func (h *hybrid) nextRun() error {
	if data := h.data; len(data) > 4 && data[0] < 0x80 && data[0]&1 == 0 && data[0] > 0 && h.width <= 32 {
		// Short repeats are the commonest runs.
		h.left = int(data[0] >> 1)
		h.repeated = true
		h.data = data[1+(h.width+7)/8:]
		h.value = int32(uint64(binary.LittleEndian.Uint32(data[1:])) & (1<<h.width - 1))
		return nil
	}
	header, n := binary.Uvarint(h.data)
	if n <= 0 || header>>1 == 0 || header>>32 != 0 || h.width > 32 {
		return errCorruptPage
	}
	h.data = h.data[n:]
	h.left = int(header >> 1)
	h.repeated = header&1 == 0
	if h.repeated {
		var value [4]byte
		size := int(h.width+7) / 8
		if copy(value[:size], h.data) < size {
			return errCorruptPage
		}
		h.data = h.data[size:]
		h.value = int32(binary.LittleEndian.Uint32(value[:]))
		return nil
	}
	size := h.left * int(h.width)
	h.left *= 8
	if size > len(h.data) { // some writers cut the padding off the last run
		size = len(h.data)
		h.left = size * 8 / int(h.width)
	}
	h.packed, h.bit = h.data, 0
	h.data = h.data[size:]
	return nil
}

// skipRepeats moves past the next n values if they are one run of value, which is how a page without NULLs is written.
func (h *hybrid) skipRepeats(value int32, n int) bool {
	if h.left == 0 && h.nextRun() != nil || !h.repeated || h.value != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}

func (h *hybrid) read(out []int32) error {
	for len(out) > 0 {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		run := out[:min(len(out), h.left)]
		if h.repeated {
			for i := range run {
				run[i] = h.value
			}
		} else {
			unpack(run, h.packed, h.bit, h.width)
			h.bit += uint(len(run)) * h.width
		}
		h.left -= len(run)
		out = out[len(run):]
	}
	return nil
}

// pick consumes n values and stores those at the positions in picks, which must not decrease.
func (h *hybrid) pick(out []int32, n int, picks []int32) error {
	next := 0
	for start := 0; start < n; {
		if h.left == 0 {
			if err := h.nextRun(); err != nil {
				return err
			}
		}
		length := min(n-start, h.left)
		for ; next < len(picks) && int(picks[next]) < start+length; next++ {
			out[next] = h.value
			if !h.repeated {
				out[next] = unpackOne(h.packed, h.bit+uint(int(picks[next])-start)*h.width, h.width)
			}
		}
		h.bit += uint(length) * h.width
		h.left -= length
		start += length
	}
	return nil
}

// unpack reads len(out) values of the given width from packed, starting at a bit.
// One 64-bit load holds at least 57 bits past any bit, so it yields eight, four or two narrow values.
func unpack(out []int32, packed []byte, bit, width uint) {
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
