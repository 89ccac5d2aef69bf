package stream

import (
	"encoding/binary"
	"math/bits"
)

// Integer is what a number is decoded as. One that is too wide loses its high bits, as in Java.
type Integer interface{ int32 | int64 }

// The kinds of run in the second version, which the top two bits of a header tell.
const (
	shortRepeat = iota
	direct
	patchedBase
	delta
)

const (
	maxRun      = 512
	maxPatches  = 31
	maxRunBytes = 4 + 8 + 8*(maxRun+maxPatches)
	// overwrite is the room that a run needs past its end, since values are stored several at a time.
	overwrite = 16
)

// widths are the numbers of bits that five bits of a header stand for.
var widths = [32]uint8{
	1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
	26, 28, 30, 32, 40, 48, 56, 64,
}

// widthCode returns the position of the narrowest of widths that has so many bits.
func widthCode(needed int) (code byte) {
	for int(widths[code]) < needed {
		code++
	}
	return code
}

// Integers decodes runs of integers, of either version.
type Integers[T Integer] struct {
	in         Input
	zigzag     uint64 // 1 if the values have signs, which are then their lowest bits
	isVersion2 bool
	decoded    queue[T]
}

// Open moves to the start of a stream.
func (d *Integers[T]) Open(at Location, isSigned, isVersion2 bool) {
	d.in.Open(at)
	d.decoded.clear()
	d.isVersion2 = isVersion2
	d.zigzag = 0
	if isSigned {
		d.zigzag = 1
	}
}

// Close gives up the buffers.
func (d *Integers[T]) Close() { d.in.Close() }

// Skip passes over n values.
func (d *Integers[T]) Skip(n int) error { return discard(d.Next, n) }

// Coordinates implements Seeker.
func (d *Integers[T]) Coordinates() int { return d.in.Coordinates() + 1 }

// MoveTo implements Seeker. The position is that of a run, and of a value in it.
func (d *Integers[T]) MoveTo(position []int64) error {
	return moveInto(&d.in, &d.decoded, d.Next, position)
}

// Next consumes n values. The caller may change them, and they are valid until the next call.
func (d *Integers[T]) Next(n int) ([]T, error) {
	if d.decoded.lacks(n, maxRun+overwrite) {
		for len(d.decoded.values) < n {
			if err := d.decodeRuns(n); err != nil {
				return nil, err
			}
		}
	}
	return d.decoded.take(n), nil
}

// decodeRuns goes on until n values wait, or the next run may be only partly buffered.
func (d *Integers[T]) decodeRuns(n int) error {
	src, err := d.in.peek(maxRunBytes)
	if err != nil {
		return err
	}
	if len(src) == 0 {
		return ErrCorrupt
	}
	lastStart := len(src) - maxRunBytes
	if d.in.next == d.in.at.End {
		lastStart = len(src) - 1
	}

	out := d.decoded.values[:cap(d.decoded.values)]
	written, read := len(d.decoded.values), 0
	for written < n && read <= lastStart {
		var count, size int
		if d.isVersion2 {
			count, size = decodeRunVectors(out[written:], n-written, src[read:], d.zigzag)
		}
		if count == 0 {
			count, size = d.decodeRun(out[written:], src[read:])
		}
		if count == 0 || read+size > len(src) {
			return ErrCorrupt
		}
		written += count
		read += size
	}
	d.decoded.values = out[:written]
	d.in.taken += read
	return nil
}

// decodeRun returns how many values and bytes a run has. If it is malformed, those are none, or more than there are.
func (d *Integers[T]) decodeRun(out []T, src []byte) (count, size int) {
	if !d.isVersion2 {
		return d.decodeVersion1(out, src)
	}
	header := binary.BigEndian.Uint32(src[:4])
	kind := header >> 30
	if kind == shortRepeat {
		size = int(header>>27&7) + 1
		value := T(unzigzag(binary.BigEndian.Uint64(src[1:9])>>(64-8*size), d.zigzag))
		fill(out[:7+minRepeats], value, 0)
		return int(header>>24&7) + minRepeats, 1 + size
	}

	code := header >> 25 & 31
	width := uint(widths[code])
	count = int(header>>16&511) + 1
	switch {
	case kind == direct:
		size = unpack(out[:count], src[2:max(2, len(src))], width, d.zigzag)
		return count, 2 + size
	case kind == patchedBase:
		return decodePatched(out[:count], src, header)
	case code == 0:
		return d.decodeDeltas(out[:count], src, 0)
	default:
		return d.decodeDeltas(out[:count], src, width)
	}
}

// decodeDeltas reads a first value, a first step and the sizes of the other steps. With no width they are all alike.
func (d *Integers[T]) decodeDeltas(out []T, src []byte, width uint) (count, size int) {
	first, size := uvarintAt(src, 2)
	signedStep, size := uvarintAt(src, size)
	value, step := T(unzigzag(first, d.zigzag)), unzigzag(signedStep, 1)
	if width == 0 {
		fill(out, value, T(step))
		return len(out), size
	}
	if len(out) < 2 || size > len(src) {
		return 0, 0
	}

	out[0] = value
	value += T(step)
	out[1] = value
	rest := out[2:]
	size += unpack(rest, src[size:], width, 0)
	sign := T(step>>63 | 1)
	for i, magnitude := range rest {
		value += sign * magnitude
		rest[i] = value
	}
	return len(out), size
}

// decodePatched reads offsets from a base, and then the high bits of the few that are too wide.
func decodePatched[T Integer](out []T, src []byte, header uint32) (count, size int) {
	width, patchWidth := uint(widths[header>>25&31]), uint(widths[header>>8&31])
	baseBytes, gapWidth := uint(header>>13&7)+1, uint(header>>5&7)+1
	size = 4 + int(baseBytes)
	if size > len(src) || patchWidth+gapWidth > 64 {
		return 0, 0
	}
	word := binary.BigEndian.Uint64(src[4:12])
	base := T(word << 1 >> (65 - 8*baseBytes))
	if bits.LeadingZeros64(word) == 0 {
		base = -base
	}

	size += unpack(out, src[size:], width, 0)
	if size > len(src) {
		return 0, 0
	}
	var room [maxPatches + overwrite]int64
	patches := room[:header&31]
	size += unpack(patches, src[size:], uint(widths[widthCode(int(patchWidth+gapWidth))]), 0)
	var at uint64
	for _, patch := range patches {
		at += uint64(patch) >> patchWidth
		if at >= uint64(len(out)) {
			return 0, 0
		}
		out[at] |= T(patch & (1<<patchWidth - 1) << width)
	}
	for i := range out {
		out[i] += base
	}
	return len(out), size
}

func (d *Integers[T]) decodeVersion1(out []T, src []byte) (count, size int) {
	header := int(int8(src[0]))
	if header >= 0 {
		first, size := uvarintAt(src, 2)
		step := int8(src[:2][1])
		fill(out[:header+minRepeats], T(unzigzag(first, d.zigzag)), T(step))
		return header + minRepeats, size
	}
	size = 1
	for i := range -header {
		var stored uint64
		stored, size = uvarintAt(src, size)
		out[i] = T(unzigzag(stored, d.zigzag))
	}
	return -header, size
}

// uvarintAt returns the number at an offset, and where it ends. If it is malformed, that is past the end of src.
func uvarintAt(src []byte, offset int) (value uint64, end int) {
	value, size := binary.Uvarint(src[min(offset, len(src)):])
	if size <= 0 {
		return 0, len(src) + 1
	}
	return value, offset + size
}

func fill[T Integer](out []T, first, step T) {
	for i := range out {
		out[i] = first
		first += step
	}
}

// unzigzag moves the sign of a number from its lowest bit if zigzag is 1, and leaves it as it is for 0.
func unzigzag(stored, zigzag uint64) int64 { return int64(stored>>(zigzag&1) ^ -(stored & zigzag)) }

// unpack reads numbers of some width, the highest bit first, and returns how many bytes they take.
// If packed has fewer, it reads nothing. Both slices have some capacity to spare.
func unpack[T Integer](out []T, packed []byte, width uint, zigzag uint64) (size int) {
	size = (len(out)*int(width) + 7) / 8
	if size <= len(packed) && !unpackVectors(out, packed, width, zigzag) {
		unpackWords(out, packed[:size+8], width, zigzag)
	}
	return size
}

// unpackWords is unpack without vector instructions. The widths are such that no number straddles nine bytes.
func unpackWords[T Integer](out []T, packed []byte, width uint, zigzag uint64) {
	var bit uint
	for i := range out {
		word := binary.BigEndian.Uint64(packed[bit/8:]) << (bit % 8)
		out[i] = T(unzigzag(word>>((64-width)&63), zigzag))
		bit += width
	}
}
