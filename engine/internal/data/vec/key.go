package vec

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// IsWhole reports whether t's values are whole numbers that always fit an int64.
func IsWhole(t *types.Type) bool {
	switch t.Kind {
	case types.DecimalKind:
		return t.Precision <= 18
	case types.NullKind, types.BooleanKind, types.YearMonthKind, types.DayTimeKind:
		return true
	default:
		return t.IsIntegral() || t.IsDatetime()
	}
}

// Words returns one int64 for each row of a flat vector whose type IsWhole or is floating, or
// of narrow decimals. Words are equal and ordered as the values are. They may be v's own
// memory; otherwise they are kept in *buffer.
func Words(v *Vector, buffer *[]int64) []int64 {
	if v.width == 8 && v.Type.Kind != types.DoubleKind {
		return Values[int64](v)
	}

	words := Resize(*buffer, v.len)
	*buffer = words
	switch {
	case v.Type.Kind == types.DoubleKind:
		floatWords(words, Values[float64](v))
	case v.Type.Kind == types.FloatKind:
		floatWords(words, Values[float32](v))
	case v.width == 1:
		widen(words, Values[int8](v))
	case v.width == 2:
		widen(words, Values[int16](v))
	case v.width == 4:
		widen(words, Values[int32](v))
	default:
		for i, x := range Values[decimal.Int128](v) {
			words[i] = int64(x.Lo)
		}
	}
	return words
}

func widen[T Integer](words []int64, values []T) {
	words = words[:len(values)]
	for i, x := range values {
		words[i] = int64(x)
	}
}

func floatWords[T float32 | float64](words []int64, values []T) {
	for i, x := range values {
		words[i] = floatWord(float64(x))
	}
}

func floatWord(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	word := int64(math.Float64bits(x))
	if word < 0 {
		return math.MinInt64 - word
	}
	return word
}

// KeyEncoder returns a function that appends bytes for a row of the flat vector v. Two rows
// get the same bytes exactly when GROUP BY puts them together.
func KeyEncoder(v *Vector) func(key []byte, row int) []byte {
	encode := valueEncoder(v)
	return func(key []byte, row int) []byte {
		if v.IsNull(row) {
			return append(key, 0)
		}
		return encode(append(key, 1), row)
	}
}

func valueEncoder(v *Vector) func(key []byte, row int) []byte {
	word := binary.LittleEndian.AppendUint64
	switch kind := v.Type.Kind; {
	case IsText(v.Type):
		c := collation.Of(v.Type.Collation)
		return func(key []byte, row int) []byte {
			s := c.Key(v.Str(row))
			return append(binary.AppendUvarint(key, uint64(len(s))), s...)
		}
	case kind == types.DecimalKind:
		return func(key []byte, row int) []byte {
			x := v.Decimal(row)
			return word(word(key, x.Lo), uint64(x.Hi))
		}
	case kind == types.CalendarIntervalKind:
		return func(key []byte, row int) []byte { return append(key, v.bytes()[16*row:][:16]...) }
	case v.Type.IsNested():
		return nestedEncoder(v)
	default:
		words := Words(v, new([]int64))
		return func(key []byte, row int) []byte { return word(key, uint64(words[row])) }
	}
}

func nestedEncoder(v *Vector) func(key []byte, row int) []byte {
	kids := make([]func([]byte, int) []byte, len(v.Kids))
	for i, kid := range v.Kids {
		kids[i] = KeyEncoder(kid)
	}
	return func(key []byte, row int) []byte {
		rows := Span{Off: uint32(row), Len: 1}
		if hasSpans(v.Type) {
			rows = Values[Span](v)[row]
			key = binary.AppendUvarint(key, uint64(rows.Len))
		}

		var entries [][]byte
		first := len(key)
		for e := range rows.Len {
			start := len(key)
			for _, encode := range kids {
				key = encode(key, int(rows.Off+e))
			}
			if v.Type.Kind == types.MapKind {
				entries = append(entries, key[start:])
			}
		}

		// Maps are alike whatever the order of their entries.
		slices.SortFunc(entries, bytes.Compare)
		copy(key[first:], slices.Concat(entries...))
		return key
	}
}

const nullHash = 0x9ae16a3b2f90404f

// Mix scrambles a word so that every bit of the result depends on all of it.
func Mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0x8bb84b93962eacc9
}

// Hash returns, in hashes' memory, a hash of each of n rows of flat columns. Rows that GROUP BY
// puts together hash alike.
func Hash(columns []*Vector, n int, hashes []uint64) []uint64 {
	hashes = Resize(hashes, n)
	clear(hashes)
	for _, v := range columns {
		switch {
		case IsText(v.Type) && v.Type.Collation == "":
			for i, s := range Values[Span](v) {
				hashes[i] = combine(hashes[i], xxh3.HashString(v.Text(s)), v.IsNull(i))
			}
		case v.Wide:
			for i, x := range Values[decimal.Int128](v) {
				hashes[i] = combine(hashes[i], x.Lo^uint64(x.Hi-int64(x.Lo)>>63), v.IsNull(i))
			}
		case v.width == 4 && IsWhole(v.Type):
			hashWords(hashes, Values[int32](v), v)
		case IsWhole(v.Type) || v.Type.IsNumeric():
			hashWords(hashes, Words(v, new([]int64)), v)
		default:
			var key []byte
			encode := KeyEncoder(v)
			for i := range hashes {
				key = encode(key[:0], i)
				hashes[i] = combine(hashes[i], xxh3.Hash(key), false)
			}
		}
	}
	return hashes
}

func hashWords[T Integer](hashes []uint64, words []T, v *Vector) {
	hashes = hashes[:len(words)]
	nulls := v.Nulls
	for i, x := range words {
		hashes[i] = combine(hashes[i], uint64(x), nulls != nil && nulls[i])
	}
}

func combine(hash, word uint64, null bool) uint64 {
	if null {
		word = nullHash
	}
	return Mix(hash ^ word)
}
