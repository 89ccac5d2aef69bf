package page

import (
	"encoding/binary"
	"unsafe"
)

// Runs decodes Parquet's mixture of repeated and bit-packed runs, which holds
// dictionary codes and levels.
type Runs struct {
	data  []byte
	width uint // of a value, in bits

	left     int // values in the current run
	repeated bool
	value    int32  // of a repeated run
	packed   []byte // from the start of a bit-packed run to the end of the data
	bit      uint   // of the next value in packed
}

// NewRuns returns a decoder of values of the given width in bits.
func NewRuns(data []byte, width uint) Runs { return Runs{data: data, width: width} }

// enterRun moves on to the next run if the current one is used up.
func (r *Runs) enterRun() error {
	if r.left > 0 {
		return nil
	}
	return r.nextRun()
}

func (r *Runs) nextRun() error {
	if data := r.data; len(data) > 4 && data[0] < 0x80 && data[0]&1 == 0 && data[0] > 0 && r.width <= 32 {
		// Short repeats are the commonest runs.
		r.left = int(data[0] >> 1)
		r.repeated = true
		r.data = data[1+(r.width+7)/8:]
		r.value = int32(uint64(binary.LittleEndian.Uint32(data[1:])) & (1<<r.width - 1))
		return nil
	}
	header, n := binary.Uvarint(r.data)
	if n <= 0 || header>>1 == 0 || header>>32 != 0 || r.width > 32 {
		return ErrCorrupt
	}
	r.data = r.data[n:]
	r.left = int(header >> 1)
	r.repeated = header&1 == 0
	if r.repeated {
		var value [4]byte
		size := int(r.width+7) / 8
		if copy(value[:size], r.data) < size {
			return ErrCorrupt
		}
		r.data = r.data[size:]
		r.value = int32(binary.LittleEndian.Uint32(value[:]))
		return nil
	}
	size := r.left * int(r.width)
	r.left *= 8
	if size > len(r.data) { // some writers cut the padding off the last run
		size = len(r.data)
		r.left = size * 8 / int(r.width)
	}
	r.packed, r.bit = r.data, 0
	r.data = r.data[size:]
	return nil
}

// SkipRepeats moves past the next n values if they are one run of value, which is how a page without NULLs is written.
func (r *Runs) SkipRepeats(value int32, n int) bool {
	if r.enterRun() != nil {
		return false // and reading says why
	}
	if !r.repeated || r.value != value || r.left < n {
		return false
	}
	r.left -= n
	return true
}

// Read fills out with the next values.
func (r *Runs) Read(out []int32) error {
	for len(out) > 0 {
		if err := r.enterRun(); err != nil {
			return err
		}
		run := out[:min(len(out), r.left)]
		if r.repeated {
			repeat(out, len(run), r.value)
		} else {
			unpack(run, r.packed, r.bit, r.width)
			r.bit += uint(len(run)) * r.width
		}
		r.left -= len(run)
		out = out[len(run):]
	}
	return nil
}

// Pick consumes n values and stores those at the positions in picks, which must not decrease.
func (r *Runs) Pick(out []int32, n int, picks []int32) error {
	next := 0
	for start := 0; start < n; {
		if err := r.enterRun(); err != nil {
			return err
		}
		length := min(n-start, r.left)
		for ; next < len(picks) && int(picks[next]) < start+length; next++ {
			out[next] = r.value
			if !r.repeated {
				out[next] = unpackOne(r.packed, r.bit+uint(int(picks[next])-start)*r.width, r.width)
			}
		}
		r.bit += uint(length) * r.width
		r.left -= length
		start += length
	}
	return nil
}

// repeat sets the first n of out, and perhaps a few more: most runs are short, and the end of a loop is mispredicted.
func repeat(out []int32, n int, value int32) {
	const stride = 16
	two := uint64(uint32(value)) * (1<<32 | 1)
	at := 0
	for ; at < n && at+stride <= len(out); at += stride {
		words := (*[stride / 2]uint64)(unsafe.Pointer(&out[at]))
		words[0], words[1], words[2], words[3] = two, two, two, two
		words[4], words[5], words[6], words[7] = two, two, two, two
	}
	for ; at < n; at++ {
		out[at] = value
	}
}

// ReadLevels fills out with the next values, which are at most 8 bits wide. It may overwrite its spare capacity.
func (r *Runs) ReadLevels(out []byte) error {
	for len(out) > 0 {
		if err := r.enterRun(); err != nil {
			return err
		}
		run := out[:min(len(out), r.left)]
		if r.repeated {
			RepeatLevel(run, byte(r.value))
		} else {
			unpackLevels(run, r.packed, r.bit, r.width)
			r.bit += uint(len(run)) * r.width
		}
		r.left -= len(run)
		out = out[len(run):]
	}
	return nil
}

const eachByte = 0x0101010101010101

// RepeatLevel fills out with a level. It may overwrite its spare capacity.
func RepeatLevel(out []byte, level byte) {
	at, roomy := 0, out[:cap(out)]
	for ; at < len(out) && at+8 <= len(roomy); at += 8 {
		binary.LittleEndian.PutUint64(roomy[at:], uint64(level)*eachByte)
	}
	for ; at < len(out); at++ {
		out[at] = level
	}
}
