package state

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A lane is numbers as their distances from the least: that in 8 bytes, a byte for their width, and the distances.

// A distance is written and read as a whole word, which may reach into what follows. So a block ends in padding.
const wordBytes = 8

func appendLane(out []byte, lane []int64) []byte {
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, x := range lane {
		least, most = min(least, x), max(most, x)
	}
	width := (bits.Len64(uint64(most-least)) + 7) / 8
	out = append(binary.LittleEndian.AppendUint64(out, uint64(least)), byte(width))
	if width == 0 {
		return out
	}

	start, size := len(out), width*len(lane)
	out = slices.Grow(out, size+wordBytes)
	distances := out[start : start+size+wordBytes]
	for i, x := range lane {
		binary.LittleEndian.PutUint64(distances[i*width:], uint64(x-least))
	}
	return out[:start+size]
}

// readLane sets numbers to those of the listed rows, or all for nil, of a lane of some length.
// It returns what follows the lane.
func readLane(data []byte, length int, rows []int32, numbers []int64) []byte {
	least, width := int64(binary.LittleEndian.Uint64(data)), int(data[wordBytes])
	data = data[wordBytes+1:]
	mask := uint64(1)<<(8*width) - 1
	numberAt := func(at int) int64 { return least + int64(binary.LittleEndian.Uint64(data[at:at+wordBytes])&mask) }

	if rows == nil {
		for i := range numbers {
			numbers[i] = numberAt(i * width)
		}
	}
	for i, row := range rows {
		numbers[i] = numberAt(int(row) * width)
	}
	return data[width*length:]
}
