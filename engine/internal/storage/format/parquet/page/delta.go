package page

import (
	"encoding/binary"
	"math"

	"matchbook/engine/internal/data/vec"
)

// deltaReader reads DELTA_BINARY_PACKED: a first number, and then blocks of differences. A block has the least of
// its differences, and miniblocks of what each exceeds that by, which have a width of their own.
type deltaReader struct {
	data     []byte
	isBroken bool
	unpacked []int32
}

// readDeltas decodes at most limit numbers into the memory of old, and returns what follows them.
func readDeltas(old []int64, data []byte, limit int) (numbers []int64, rest []byte, err error) {
	r := deltaReader{data: data}
	blockSize := r.unsigned()
	miniblocks := r.unsigned()
	count := r.unsigned()
	first := r.signed()
	isSound := miniblocks > 0 && miniblocks <= blockSize && blockSize <= math.MaxInt32 && blockSize%(8*miniblocks) == 0
	if r.isBroken || !isSound || count > uint64(limit) {
		return old[:0], nil, ErrCorrupt
	}

	numbers = vec.Resize(old, int(count))
	if count == 0 {
		return numbers, r.data, nil
	}
	numbers[0] = first
	perMiniblock := int(blockSize / miniblocks)
	for at := 1; at < len(numbers) && !r.isBroken; {
		least := r.signed()
		for _, width := range r.take(int(miniblocks)) {
			if at == len(numbers) || r.isBroken {
				break
			}
			end := min(at+perMiniblock, len(numbers))
			r.readMiniblock(numbers[at-1:end], least, uint(width), perMiniblock)
			at = end
		}
	}
	if r.isBroken {
		return numbers[:0], nil, ErrCorrupt
	}
	return numbers, r.data, nil
}

// readMiniblock sets the numbers after the first.
func (r *deltaReader) readMiniblock(numbers []int64, least int64, width uint, capacity int) {
	sum, numbers := numbers[0], numbers[1:]
	packed := r.data
	if width > 64 || len(numbers)*int(width) > 8*len(packed) {
		r.isBroken = true
		return
	}
	r.take(min(capacity*int(width)/8, len(packed))) // some writers cut the padding off the last

	if width > 32 {
		for i := range numbers {
			low := uint32(unpackOne(packed, uint(i)*width, 32))
			high := uint32(unpackOne(packed, uint(i)*width+32, width-32))
			sum += least + (int64(high)<<32 | int64(low))
			numbers[i] = sum
		}
		return
	}
	r.unpacked = vec.Resize(r.unpacked, len(numbers))
	unpack(r.unpacked, packed, 0, width)
	for i, excess := range r.unpacked {
		sum += least + int64(uint32(excess))
		numbers[i] = sum
	}
}

func (r *deltaReader) unsigned() uint64 {
	x, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.isBroken = true
		return 0
	}
	r.data = r.data[size:]
	return x
}

func (r *deltaReader) signed() int64 {
	zigzag := r.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (r *deltaReader) take(n int) (taken []byte) {
	if n > len(r.data) {
		r.isBroken = true
		return nil
	}
	taken, r.data = r.data[:n], r.data[n:]
	return taken
}
