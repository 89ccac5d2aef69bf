package stream

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// A run of bytes, or of the first version's integers, is a header and then either one value that repeats or literals.
const (
	minRepeats  = 3
	maxRepeats  = 127 + minRepeats
	maxLiterals = 128
)

// Bytes decodes runs of bytes.
type Bytes struct {
	in      Input
	decoded queue[byte]
}

// Open moves to the start of a stream.
func (d *Bytes) Open(at Location) {
	d.in.Open(at)
	d.decoded.clear()
}

// Close gives up the buffers.
func (d *Bytes) Close() { d.in.Close() }

// Next consumes n values. They are valid until the next call.
func (d *Bytes) Next(n int) ([]byte, error) {
	if d.decoded.lacks(n, maxRepeats) {
		for len(d.decoded.values) < n {
			if err := d.decodeRun(); err != nil {
				return nil, err
			}
		}
	}
	return d.decoded.take(n), nil
}

func (d *Bytes) decodeRun() error {
	start, err := d.in.Take(2)
	if err != nil {
		return err
	}
	header, first := int(int8(start[0])), start[1]
	if header >= 0 {
		for range header + minRepeats {
			d.decoded.values = append(d.decoded.values, first)
		}
		return nil
	}
	others, err := d.in.Take(-header - 1)
	d.decoded.values = append(append(d.decoded.values, first), others...)
	return err
}

// Skip passes over n values.
func (d *Bytes) Skip(n int) error { return discard(d.Next, n) }

// Coordinates implements Seeker.
func (d *Bytes) Coordinates() int { return d.in.Coordinates() + 1 }

// MoveTo implements Seeker. The position is that of a run, and of a value in it.
func (d *Bytes) MoveTo(position []int64) error { return moveInto(&d.in, &d.decoded, d.Next, position) }

// moveInto moves what a decoder reads from, and then passes over as many values as the last coordinate says.
func moveInto[T any](from Seeker, decoded *queue[T], next func(int) ([]T, error), position []int64) error {
	last := len(position) - 1
	decoded.clear()
	if err := from.MoveTo(position[:last]); err != nil {
		return err
	}
	return discard(next, int(position[last]))
}

// Booleans decodes bits, which are packed into Bytes from the highest down.
type Booleans struct {
	packed  Bytes
	decoded queue[bool]
}

// Open moves to the start of a stream.
func (d *Booleans) Open(at Location) {
	d.packed.Open(at)
	d.decoded.clear()
}

// Close gives up the buffers.
func (d *Booleans) Close() { d.packed.Close() }

// Next consumes n values. They are valid until the next call.
func (d *Booleans) Next(n int) ([]bool, error) {
	if !d.decoded.lacks(n, 8) {
		return d.decoded.take(n), nil
	}
	known := len(d.decoded.values)
	packed, err := d.packed.Next((n - known + 7) / 8)
	if err != nil {
		return nil, err
	}
	d.decoded.values = d.decoded.values[:known+8*len(packed)]
	flags := BytesOf(d.decoded.values[known:])
	for i, bits := range packed {
		const spread, lowBits = 0x8040201008040201, 0x0101010101010101
		binary.LittleEndian.PutUint64(flags[8*i:], uint64(bits)*spread>>7&lowBits)
	}
	return d.decoded.take(n), nil
}

// Skip passes over n values.
func (d *Booleans) Skip(n int) error { return discard(d.Next, n) }

// Coordinates implements Seeker.
func (d *Booleans) Coordinates() int { return d.packed.Coordinates() + 1 }

// MoveTo implements Seeker. The position is that of a byte, and of a bit in it.
func (d *Booleans) MoveTo(position []int64) error {
	return moveInto(&d.packed, &d.decoded, d.Next, position)
}

// BytesOf returns the memory of some numbers.
func BytesOf[T any](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// AppendBytes is the inverse of Bytes.
func AppendBytes(dst, values []byte) []byte {
	for len(values) > 0 {
		if n := leadingRepeats(values, maxRepeats); n >= minRepeats {
			dst = append(dst, byte(n-minRepeats), values[0])
			values = values[n:]
			continue
		}
		n := 1
		for n < min(len(values), maxLiterals) && leadingRepeats(values[n:], minRepeats) < minRepeats {
			n++
		}
		dst = append(append(dst, byte(-n)), values[:n]...)
		values = values[n:]
	}
	return dst
}

// leadingRepeats counts, up to limit, the first values that are alike.
func leadingRepeats(values []byte, limit int) (n int) {
	for n < min(len(values), limit) && values[n] == values[0] {
		n++
	}
	return n
}

// PackBooleans returns the values of Bytes in which Booleans finds some flags.
func PackBooleans(flags []bool) []byte {
	const gather = 0x8040201008040201
	packed := make([]byte, 0, (len(flags)+7)/8)
	for group := range slices.Chunk(BytesOf(flags), 8) {
		var word [8]byte
		copy(word[:], group)
		packed = append(packed, byte(binary.LittleEndian.Uint64(word[:])*gather>>56))
	}
	return packed
}
