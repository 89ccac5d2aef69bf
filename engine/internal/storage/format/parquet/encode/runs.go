package encode

import "encoding/binary"

// Levels and codes are stored in runs, which either repeat one value or pack groups of eight.
const groupSize = 8

// minRepeatedBits is what a repetition must save to be worth the headers of two more runs.
const minRepeatedBits = 64

// appendRuns appends values of width bits each, which is at most 28.
func appendRuns[T uint16 | uint32](dst []byte, values []T, width int) []byte {
	shortest := max(groupSize, minRepeatedBits/width)
	pending := 0 // where the values begin that wait to be packed
	for at := 0; at+shortest <= len(values); {
		value := values[at]
		end := at + 1
		if values[at+shortest-1] == value && values[at+shortest/2] == value {
			for end < len(values) && values[end] == value {
				end++
			}
		}
		if end-at < shortest {
			at += groupSize
			continue
		}
		dst = appendPacked(dst, values[pending:at], width)
		dst = appendRepeated(dst, uint32(value), end-at, width)
		at, pending = end, end
	}
	return appendPacked(dst, values[pending:], width)
}

func appendRepeated(dst []byte, value uint32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)/8]
}

// appendPacked fills up the last group with zeros, so only the last run may have a part of one.
func appendPacked[T uint16 | uint32](dst []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	groups := (len(values) + groupSize - 1) / groupSize
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	at, end := len(dst), len(dst)+groups*width
	dst = append(dst, make([]byte, groups*width+8)...) // the last word is stored whole

	var word uint64
	var bits uint
	w := uint(width) & 31
	for ; len(values) >= 2; values = values[2:] {
		word |= (uint64(values[0]) | uint64(values[1])<<w) << (bits & 7)
		bits += 2 * w
		binary.LittleEndian.PutUint64(dst[at:], word)
		at += int(bits / 8)
		word >>= bits & 56
		bits %= 8
	}
	if len(values) == 1 {
		binary.LittleEndian.PutUint64(dst[at:], word|uint64(values[0])<<bits)
	}
	return dst[:end]
}
