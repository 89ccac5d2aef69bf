package encode

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// pageBytes is the size at which a page's values end, short of finishing their row.
const pageBytes = 1 << 20

// pageValues is what pages are cut from.
type pageValues interface {
	len() int
	// fitting returns how many values from a position on fill a page. It is at least one, if there are any.
	fitting(from int) int
	// appendTo appends the values [from, to) as a page holds them.
	appendTo(dst []byte, from, to int) []byte
}

// values are those of a chunk that are not NULL, in one of Parquet's physical types.
type values interface {
	pageValues
	// bounds returns the least and the greatest of at least one value, if they may be recorded.
	bounds() metadata.EncodedStatistics
}

// valuesOf returns the present entries of a flat vector.
func (e *encoder) valuesOf(t *types.Type, v *vec.Vector, in entries) values {
	switch t.Kind {
	case types.NullKind, types.BooleanKind:
		return booleans(gather[bool](e, v, in))
	case types.ByteKind:
		return convert[int32](e, gather[int8](e, v, in))
	case types.ShortKind:
		return convert[int32](e, gather[int16](e, v, in))
	case types.IntKind, types.DateKind, types.YearMonthKind:
		return numbers[int32](gather[int32](e, v, in))
	case types.FloatKind:
		return numbers[float32](gather[float32](e, v, in))
	case types.DoubleKind:
		return numbers[float64](gather[float64](e, v, in))
	case types.DecimalKind:
		return e.decimalsOf(t, v, in)
	case types.StringKind, types.BinaryKind:
		return texts{v.Heap, gather[vec.Span](e, v, in)}
	default:
		return numbers[int64](gather[int64](e, v, in))
	}
}

func gather[T any](e *encoder, v *vec.Vector, in entries) []T {
	if in.rows == nil {
		return vec.Values[T](v)[:in.count]
	}
	return pick(&e.words, vec.Values[T](v), in.rows)
}

func pick[T any](words *scratch[uint64], from []T, positions []int32) []T {
	picked := takeNumbers[T](words, len(positions))
	for i, at := range positions {
		picked[i] = from[at]
	}
	return picked
}

func convert[To int32 | int64, From int8 | int16 | int64](e *encoder, from []From) numbers[To] {
	converted := takeNumbers[To](&e.words, len(from))
	for i, x := range from {
		converted[i] = To(x)
	}
	return converted
}

func (e *encoder) decimalsOf(t *types.Type, v *vec.Vector, in entries) values {
	if t.Precision > int64Digits {
		rows := in.presentRows()
		wide := takeNumbers[decimal.Int128](&e.words, len(rows))
		for i, row := range rows {
			wide[i] = v.Decimal(int(row))
		}
		return wideDecimals{wide, decimalBytes(t)}
	}

	var narrow []int64
	if v.Wide {
		wide := gather[decimal.Int128](e, v, in)
		narrow = takeNumbers[int64](&e.words, len(wide))
		for i, x := range wide {
			narrow[i] = int64(x.Lo)
		}
	} else {
		narrow = gather[int64](e, v, in)
	}
	if t.Precision <= int32Digits {
		return convert[int32](e, narrow)
	}
	return numbers[int64](narrow)
}

func between(least, greatest []byte, isSigned bool) metadata.EncodedStatistics {
	return metadata.EncodedStatistics{HasMin: true, Min: least, HasMax: true, Max: greatest, Signed: isSigned}
}

type booleans []bool

func (b booleans) len() int             { return len(b) }
func (b booleans) fitting(from int) int { return min(len(b)-from, pageBytes) }

func (b booleans) appendTo(dst []byte, from, to int) []byte {
	for group := range slices.Chunk(b[from:to], 8) {
		var packed byte
		for i, isTrue := range group {
			packed |= byte(vec.Bit(isTrue)) << (i & 7)
		}
		dst = append(dst, packed)
	}
	return dst
}

func (b booleans) bounds() metadata.EncodedStatistics {
	least := byte(vec.Bit(!slices.Contains(b, false)))
	greatest := byte(vec.Bit(slices.Contains(b, true)))
	return between([]byte{least}, []byte{greatest}, false)
}

type numbers[T int32 | int64 | float32 | float64] []T

func (n numbers[T]) len() int             { return len(n) }
func (n numbers[T]) width() int           { return int(unsafe.Sizeof(n[0])) }
func (n numbers[T]) fitting(from int) int { return min(len(n)-from, pageBytes/n.width()) }

func (n numbers[T]) appendTo(dst []byte, from, to int) []byte {
	return append(dst, bytesOf(n[from:to])...)
}

// bounds records no range that has a NaN. Spark puts NaN above all numbers and other readers leave it out, so
// either would skip rows that it wants. A range that ends in zero takes in both zeros, as the format asks.
func (n numbers[T]) bounds() metadata.EncodedStatistics {
	least, greatest := n[0], n[0]
	for _, x := range n {
		if x >= least && x <= greatest {
			continue
		}
		if math.IsNaN(float64(x)) {
			return metadata.EncodedStatistics{}
		}
		least = min(least, x)
		greatest = max(greatest, x)
	}

	if least == 0 {
		least = T(math.Copysign(0, -1))
	}
	if greatest == 0 {
		greatest = 0
	}
	return between(bytesOf([]T{least}), bytesOf([]T{greatest}), true)
}

// wideDecimals are stored big-endian, in width bytes each.
type wideDecimals struct {
	unscaled []decimal.Int128
	width    int
}

func (d wideDecimals) len() int             { return len(d.unscaled) }
func (d wideDecimals) fitting(from int) int { return min(d.len()-from, pageBytes/d.width) }

func (d wideDecimals) appendTo(dst []byte, from, to int) []byte {
	var whole [16]byte
	for _, x := range d.unscaled[from:to] {
		binary.BigEndian.PutUint64(whole[:], uint64(x.Hi))
		binary.BigEndian.PutUint64(whole[8:], x.Lo)
		dst = append(dst, whole[len(whole)-d.width:]...)
	}
	return dst
}

func (d wideDecimals) bounds() metadata.EncodedStatistics {
	least, greatest := 0, 0
	for i, x := range d.unscaled {
		if x.Cmp(d.unscaled[least]) < 0 {
			least = i
		} else if x.Cmp(d.unscaled[greatest]) > 0 {
			greatest = i
		}
	}
	return between(d.appendTo(nil, least, least+1), d.appendTo(nil, greatest, greatest+1), true)
}

// texts are stored each after its length.
type texts struct {
	heap  []byte
	spans []vec.Span
}

const lengthBytes = 4

// shortText is the length up to which a string is copied by one fixed move, which costs less than a call.
const shortText = 32

// maxBoundBytes keeps long strings out of the footer. A range that lacks one bound misleads readers, so both go.
const maxBoundBytes = 4096

func (t texts) len() int               { return len(t.spans) }
func (t texts) text(s vec.Span) []byte { return t.heap[s.Off : s.Off+s.Len] }

func (t texts) fitting(from int) int {
	size := 0
	for i, s := range t.spans[from:] {
		size += lengthBytes + int(s.Len)
		if size > pageBytes {
			return max(i, 1)
		}
	}
	return len(t.spans) - from
}

func (t texts) size() int {
	size := lengthBytes * len(t.spans)
	for _, s := range t.spans {
		size += int(s.Len)
	}
	return size
}

func (t texts) appendTo(dst []byte, from, to int) []byte {
	t.spans = t.spans[from:to]
	at, room := len(dst), t.size()+shortText
	dst = vec.Reserve(dst, room)[:at+room]
	for _, s := range t.spans {
		binary.LittleEndian.PutUint32(dst[at:], s.Len)
		at += lengthBytes
		if off := int(s.Off); s.Len <= shortText && off+shortText <= len(t.heap) {
			*(*[shortText / 2]byte)(dst[at:]) = [shortText / 2]byte(t.heap[off:])
			*(*[shortText / 2]byte)(dst[at+shortText/2:]) = [shortText / 2]byte(t.heap[off+shortText/2:])
		} else {
			copy(dst[at:], t.text(s))
		}
		at += int(s.Len)
	}
	return dst[:at]
}

// firstWord returns the first eight bytes of a string, little-endian, with zeros for those that it lacks.
func (t texts) firstWord(s vec.Span) uint64 {
	if int(s.Off)+8 <= len(t.heap) {
		return binary.LittleEndian.Uint64(t.heap[s.Off:]) & (1<<(8*uint64(s.Len)) - 1)
	}
	var padded [8]byte
	copy(padded[:], t.text(s))
	return binary.LittleEndian.Uint64(padded[:])
}

// bounds orders by unsigned bytes. Most strings are seen to lie within the range by their first eight.
func (t texts) bounds() metadata.EncodedStatistics {
	least, greatest := t.text(t.spans[0]), t.text(t.spans[0])
	low := bits.ReverseBytes64(t.firstWord(t.spans[0]))
	high := low
	for _, s := range t.spans[1:] {
		prefix := bits.ReverseBytes64(t.firstWord(s))
		if prefix <= low && bytes.Compare(t.text(s), least) < 0 {
			least, low = t.text(s), prefix
		} else if prefix >= high && bytes.Compare(t.text(s), greatest) > 0 {
			greatest, high = t.text(s), prefix
		}
	}

	if max(len(least), len(greatest)) > maxBoundBytes {
		return metadata.EncodedStatistics{}
	}
	return between(append([]byte{}, least...), append([]byte{}, greatest...), false) // nil would stand for none
}
