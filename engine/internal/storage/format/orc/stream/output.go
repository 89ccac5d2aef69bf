package stream

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Share is the most of its size that a chunk may keep, for compressing it to pay for the time of decompressing it.
type Share float64

// Encoded integers are compact as they are, and decompressing them takes longer than decoding them.
const (
	OfBytes    Share = 0.9
	OfIntegers Share = 0.3
)

// Pack returns the content of a stream as the file has it, and where each chunk begins in that.
func (c Compression) Pack(content []byte, worthwhile Share) (stored []byte, chunks []int64, err error) {
	if c.Codec == nil {
		return slices.Clone(content), nil, nil
	}
	for chunk := range slices.Chunk(content, c.BlockSize) {
		start := len(stored)
		chunks = append(chunks, int64(start))
		stored, err = c.Codec.Compress(append(stored, make([]byte, headerSize)...), chunk)
		if err != nil {
			return nil, nil, err
		}
		doubled := 2 * (len(stored) - start - headerSize)
		if float64(doubled/2) >= float64(worthwhile)*float64(len(chunk)) {
			stored = append(stored[:start+headerSize], chunk...)
			doubled = 2*len(chunk) + 1
		}
		copy(stored[start:], []byte{byte(doubled), byte(doubled >> 8), byte(doubled >> 16)})
	}
	return stored, append(chunks, int64(len(stored))), nil
}

// Position returns what takes an Input to an offset in the content of a stream, given the chunks that Pack made.
func (c Compression) Position(offset int, chunks []int64) []int64 {
	if c.Codec == nil {
		return []int64{int64(offset)}
	}
	return []int64{chunks[offset/c.BlockSize], int64(offset % c.BlockSize)}
}

// AppendIntegers is the inverse of Integers, for the second version.
// Its runs are as long as may be: short ones would save little that compression does not, and are slow to read.
func AppendIntegers(dst []byte, values []int64, isSigned bool) []byte {
	stored := func(value int64) uint64 {
		if isSigned {
			return uint64(value<<1 ^ value>>63)
		}
		return uint64(value)
	}
	var numbers [maxRun]uint64
	for run := range slices.Chunk(values, maxRun) {
		var all uint64
		for i, value := range run {
			numbers[i] = stored(value)
			all |= numbers[i]
		}
		code := widthCode(bits.Len64(all))
		stepCode, ascends := stepWidthCode(run)
		if !ascends || stepCode > 0 && stepCode >= code {
			dst = appendHeader(dst, direct, code, len(run))
			dst = appendPacked(dst, numbers[:len(run)], uint(widths[code]))
			continue
		}

		dst = appendHeader(dst, delta, stepCode, len(run))
		dst = binary.AppendUvarint(dst, stored(run[0]))
		dst = binary.AppendVarint(dst, run[1]-run[0])
		if stepCode > 0 {
			for i := 2; i < len(run); i++ {
				numbers[i] = uint64(run[i] - run[i-1])
			}
			dst = appendPacked(dst, numbers[2:len(run)], uint(widths[stepCode]))
		}
	}
	return dst
}

// stepWidthCode returns that of the steps of a run which never falls. It is zero if they are all alike.
func stepWidthCode(run []int64) (code byte, ascends bool) {
	if len(run) < minRepeats {
		return 0, false
	}
	var all, uneven int64
	for i := 1; i < len(run); i++ {
		step := run[i] - run[i-1]
		if run[i] < run[i-1] || step < 0 {
			return 0, false
		}
		all |= step
		uneven |= step ^ (run[1] - run[0])
	}
	if uneven == 0 {
		return 0, true
	}
	return max(1, widthCode(bits.Len64(uint64(all)))), true
}

func appendHeader(dst []byte, kind, code byte, count int) []byte {
	return append(dst, kind<<6|code<<1|byte((count-1)>>8), byte(count-1))
}

func appendPacked(dst []byte, numbers []uint64, width uint) []byte {
	var word uint64 // filled from its highest bit down
	free := uint(64)
	for _, number := range numbers {
		if width < free {
			free -= width
			word |= number << free
			continue
		}
		over := width - free
		dst = binary.BigEndian.AppendUint64(dst, word|number>>over)
		free = 64 - over
		word = number << free
	}
	dst = binary.BigEndian.AppendUint64(dst, word)
	return dst[:len(dst)-int(free/8)]
}
