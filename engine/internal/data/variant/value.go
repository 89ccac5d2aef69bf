// Package variant reads and builds VARIANT values in Parquet's binary encoding.
// A stored value is its metadata, which lists the object keys, followed by its data.
//
// arrow-go's parquet/variant does not serve in its place. Opening a value there allocates a list of all its keys and
// checks the whole tree, where variant_get reads one path in each row. That check also refuses objects that Spark
// writes, whose keys are in UTF-16's order. And it reads and writes JSON by Go's rules, so Spark's errors and its
// spelling of numbers and times would still have to be written here.
package variant

import (
	"encoding/binary"
	"math"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// The basic types, in the low two bits of a value's first byte.
const (
	primitiveType = iota
	shortStringType
	objectType
	arrayType
)

// The primitive types, in the other six bits.
const (
	nullID = iota
	trueID
	falseID
	int8ID
	int16ID
	int32ID
	int64ID
	doubleID
	decimal4ID
	decimal8ID
	decimal16ID
	dateID
	timestampID
	timestampNTZID
	floatID
	binaryID
	stringID
)

// payloadSizes are the bytes that follow a primitive's header; for text, the size of its length.
var payloadSizes = [...]int{
	int8ID: 1, int16ID: 2, int32ID: 4, int64ID: 8, doubleID: 8, decimal4ID: 5, decimal8ID: 9, decimal16ID: 17,
	dateID: 4, timestampID: 8, timestampNTZID: 8, floatID: 4, binaryID: 4, stringID: 4,
}

// Value is a view of a variant, or of a part of one.
type Value struct{ metadata, data string }

// Open returns a view of a stored value, which must be well formed.
func Open(stored string) Value {
	width := int(stored[0]>>6) + 1
	keys := unsigned(stored[1:], width)
	offsetsEnd := 1 + (keys+2)*width
	size := offsetsEnd + unsigned(stored[offsetsEnd-width:], width)
	return Value{stored[:size], stored[size:]}
}

// Stored returns v as a value of its own.
func (v Value) Stored() string { return v.metadata + v.data[:v.size()] }

// AppendStored appends what Stored returns.
func (v Value) AppendStored(b []byte) []byte {
	return append(append(b, v.metadata...), v.data[:v.size()]...)
}

// Parts returns the two halves of v that Parquet stores apart.
func (v Value) Parts() (metadata, data string) { return v.metadata, v.data[:v.size()] }

func unsigned(s string, width int) int {
	n := int(s[0])
	for i := 1; i < width; i++ {
		n |= int(s[i]) << (8 * i)
	}
	return n
}

func signed(s string, width int) int64 {
	unused := 64 - 8*width
	return int64(unsigned(s, width)) << unused >> unused
}

func (v Value) header() (basic, info int) { return int(v.data[0] & 3), int(v.data[0] >> 2) }

// IsNull reports whether v is the variant null, which is not SQL's NULL.
func (v Value) IsNull() bool { return v.data[0] == nullID }

// IsObject reports whether v has keys and members.
func (v Value) IsObject() bool { return v.data[0]&3 == objectType }

// IsArray reports whether v has members without keys.
func (v Value) IsArray() bool { return v.data[0]&3 == arrayType }

// layout locates the parts of an object or array.
// With no more fields than these, it is passed in registers.
type layout struct{ count, idWidth, offsetWidth, ids int }

func (l layout) offsets() int { return l.ids + l.count*l.idWidth }
func (l layout) members() int { return l.offsets() + (l.count+1)*l.offsetWidth }

func (l layout) keyID(data string, i int) int { return unsigned(data[l.ids+i*l.idWidth:], l.idWidth) }

func (l layout) memberStart(data string, i int) int {
	return l.members() + unsigned(data[l.offsets()+i*l.offsetWidth:], l.offsetWidth)
}

// countWidth returns how many bytes hold the number of members of an object or array.
func (v Value) countWidth() int {
	basic, info := v.header()
	if basic == objectType && info&16 != 0 || basic == arrayType && info&4 != 0 {
		return 4
	}
	return 1
}

func (v Value) layout() layout {
	basic, info := v.header()
	l := layout{offsetWidth: info&3 + 1, ids: 1 + v.countWidth()}
	if basic == objectType {
		l.idWidth = info>>2&3 + 1
	}
	l.count = unsigned(v.data[1:], l.ids-1)
	return l
}

func (v Value) size() int {
	switch basic, info := v.header(); {
	case basic == shortStringType:
		return 1 + info
	case basic != primitiveType:
		l := v.layout()
		return l.memberStart(v.data, l.count)
	case info == binaryID || info == stringID:
		return 5 + unsigned(v.data[1:], 4)
	default:
		return 1 + payloadSizes[info]
	}
}

// Len returns how many members an object or array has.
func (v Value) Len() int { return v.layout().count }

// Member returns the i-th member of an object or array.
func (v Value) Member(i int) Value { return v.member(v.layout(), i) }

func (v Value) member(l layout, i int) Value {
	return Value{v.metadata, v.data[l.memberStart(v.data, i):]}
}

// Key returns the i-th key of an object. Keys are in order.
func (v Value) Key(i int) string { return v.dictionary().key(v.layout().keyID(v.data, i)) }

// dictionary is the keys in a variant's metadata.
type dictionary struct {
	offsets, text string
	width         int
}

func (v Value) dictionary() dictionary {
	width := int(v.metadata[0]>>6) + 1
	offsets := v.metadata[1+width:]
	return dictionary{offsets, offsets[(unsigned(v.metadata[1:], width)+1)*width:], width}
}

func (d dictionary) key(id int) string {
	return d.text[unsigned(d.offsets[id*d.width:], d.width):unsigned(d.offsets[(id+1)*d.width:], d.width)]
}

// Field returns the member of an object with the given key.
func (v Value) Field(key string) (Value, bool) {
	l, keys := v.layout(), v.dictionary()
	for i := range l.count {
		if keys.key(l.keyID(v.data, i)) == key {
			return v.member(l, i), true
		}
	}
	return Value{}, false
}

// Text returns the content of a string, and reports whether v is one.
func (v Value) Text() (_ string, ok bool) {
	switch basic, info := v.header(); {
	case basic == shortStringType:
		return v.data[1 : 1+info], true
	case basic == primitiveType && info == stringID:
		return v.data[5:v.size()], true
	default:
		return "", false
	}
}

// Integer returns a whole number, and reports whether v is stored as one.
func (v Value) Integer() (_ int64, ok bool) {
	basic, id := v.header()
	if basic != primitiveType || id < int8ID || id > int64ID {
		return 0, false
	}
	return signed(v.data[1:], payloadSizes[id]), true
}

// Double returns the DOUBLE nearest to a number, if v is one for which that is quick to tell.
func (v Value) Double() (_ float64, ok bool) {
	switch basic, id := v.header(); {
	case basic != primitiveType:
		return 0, false
	case id == doubleID:
		return math.Float64frombits(uint64(signed(v.data[1:], 8))), true
	case id == decimal4ID || id == decimal8ID:
		return decimal.Float64(v.decimal()), true
	default:
		n, ok := v.Integer()
		return float64(n), ok
	}
}

// Scalar returns a value that is neither an object nor an array, with its SQL type.
func (v Value) Scalar() (any, *types.Type) {
	basic, id := v.header()
	payload := v.data[1:v.size()]
	if basic == shortStringType {
		return payload, types.String
	}
	switch id {
	case trueID, falseID:
		return id == trueID, types.Boolean
	case int8ID, int16ID, int32ID, int64ID:
		return signed(payload, len(payload)), types.Long
	case doubleID:
		return math.Float64frombits(binary.LittleEndian.Uint64([]byte(payload))), types.Double
	case floatID:
		return math.Float32frombits(binary.LittleEndian.Uint32([]byte(payload))), types.Float
	case decimal4ID, decimal8ID, decimal16ID:
		return trimmedDecimal(v.decimal())
	case dateID:
		return int32(signed(payload, 4)), types.Date
	case timestampID:
		return signed(payload, 8), types.Timestamp
	case timestampNTZID:
		return signed(payload, 8), types.TimestampNTZ
	case binaryID:
		return payload[4:], types.Binary
	case stringID:
		return payload[4:], types.String
	default:
		return nil, types.Null
	}
}

func (v Value) decimal() (unscaled decimal.Int128, scale int) {
	scale = int(v.data[1])
	digits := v.data[2:v.size()]
	if len(digits) <= 8 {
		return decimal.FromInt64(signed(digits, len(digits))), scale
	}
	return decimal.Int128{Lo: uint64(signed(digits, 8)), Hi: signed(digits[8:], 8)}, scale
}

// trimmedDecimal drops trailing zeros, which a variant does not show.
func trimmedDecimal(x decimal.Int128, scale int) (decimal.Int128, *types.Type) {
	for ; scale > 0; scale-- {
		tenth, digit := x.QuoRem(decimal.Pow10(1))
		if !digit.IsZero() {
			break
		}
		x = tenth
	}
	return x, types.Decimal(max(x.Digits(), scale), scale)
}
