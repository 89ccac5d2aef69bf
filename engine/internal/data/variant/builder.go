package variant

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	encodingVersion = 1
	maxShortString  = 63
	maxSmallCount   = 255
	// These flag the header of an array or object that has more members than that.
	largeArray, largeObject = 1 << 4, 1 << 6
)

// Data is an encoded value that still lacks its metadata.
type Data []byte

// Builder collects the object keys of one variant, which is built from its leaves up.
type Builder struct {
	keys []string
	ids  map[string]int
}

func appendInt(b []byte, n int64, width int) []byte {
	if width == 1 {
		return append(b, byte(n))
	}
	for i := range width {
		b = append(b, byte(n>>(8*i)))
	}
	return b
}

func widthOf(n int) int { return max((bits.Len(uint(n))+7)/8, 1) }

func appendPrimitive(b []byte, id int, payload int64) []byte {
	return appendInt(append(b, byte(id<<2)), payload, payloadSizes[id])
}

// Scalar encodes a value of an atomic type other than an interval; nil is the variant null.
func Scalar(value any, t *types.Type) Data {
	switch v := value.(type) {
	case bool:
		return appendBoolean(nil, v)
	case int8:
		return appendInteger(nil, int64(v), t)
	case int16:
		return appendInteger(nil, int64(v), t)
	case int32:
		return appendInteger(nil, int64(v), t)
	case int64:
		return appendInteger(nil, v, t)
	case float32:
		return appendPrimitive(nil, floatID, int64(math.Float32bits(v)))
	case float64:
		return appendPrimitive(nil, doubleID, int64(math.Float64bits(v)))
	case decimal.Int128:
		return appendDecimal(nil, v, t.Scale)
	case string:
		if t.Kind == types.BinaryKind {
			return append(appendPrimitive(nil, binaryID, int64(len(v))), v...)
		}
		return appendString(nil, v)
	default:
		return appendPrimitive(nil, nullID, 0)
	}
}

func appendBoolean(b []byte, isTrue bool) []byte {
	if isTrue {
		return appendPrimitive(b, trueID, 0)
	}
	return appendPrimitive(b, falseID, 0)
}

func appendString(b []byte, text string) []byte {
	if len(text) > maxShortString {
		return append(appendPrimitive(b, stringID, int64(len(text))), text...)
	}
	return append(append(b, byte(len(text)<<2|shortStringType)), text...)
}

func appendInteger(b []byte, n int64, t *types.Type) []byte {
	switch {
	case t.Kind == types.DateKind:
		return appendPrimitive(b, dateID, n)
	case t.Kind == types.TimestampKind:
		return appendPrimitive(b, timestampID, n)
	case t.Kind == types.TimestampNTZKind:
		return appendPrimitive(b, timestampNTZID, n)
	case n == int64(int8(n)):
		return appendPrimitive(b, int8ID, n)
	case n == int64(int16(n)):
		return appendPrimitive(b, int16ID, n)
	case n == int64(int32(n)):
		return appendPrimitive(b, int32ID, n)
	default:
		return appendPrimitive(b, int64ID, n)
	}
}

func appendDecimal(b []byte, x decimal.Int128, scale int) []byte {
	switch digits := max(x.Digits(), scale); {
	case digits <= 9:
		return appendInt(append(b, decimal4ID<<2, byte(scale)), int64(x.Lo), 4)
	case digits <= 18:
		return appendInt(append(b, decimal8ID<<2, byte(scale)), int64(x.Lo), 8)
	default:
		return appendInt(appendInt(append(b, decimal16ID<<2, byte(scale)), int64(x.Lo), 8), x.Hi, 8)
	}
}

// Array encodes an array.
func Array(members []Data) Data { return container(arrayType, largeArray, nil, members) }

// Object encodes an object, whose keys must differ.
func (b *Builder) Object(keys []string, members []Data) (Data, error) {
	order := make([]int, len(keys))
	for i, key := range keys {
		order[i] = i
		b.intern(key)
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(keys[i], keys[j]) })
	var ids []byte
	sorted := make([]Data, len(keys))
	idWidth := widthOf(len(b.keys))
	for at, i := range order {
		if at > 0 && keys[i] == keys[order[at-1]] {
			return nil, duplicateKey(keys[i])
		}
		sorted[at] = members[i]
		ids = appendInt(ids, int64(b.ids[keys[i]]), idWidth)
	}
	return container(objectType|(idWidth-1)<<4, largeObject, ids, sorted), nil
}

func duplicateKey(key string) error {
	return sqlerr.New("VARIANT_DUPLICATE_KEY", "A variant object has the key %q twice.", key)
}

func (b *Builder) intern(key string) {
	if b.ids == nil {
		b.ids = map[string]int{}
	}
	if _, ok := b.ids[key]; !ok {
		b.ids[key] = len(b.keys)
		b.keys = append(b.keys, key)
	}
}

func container(header, largeFlag int, ids []byte, members []Data) Data {
	body := slices.Concat(members...)
	width := widthOf(len(body))
	out := append(appendHeader(nil, header, largeFlag, len(members), width), ids...)
	return append(appendOffsets(out, members, width), body...)
}

// appendHeader starts an array or object with its first byte and the count of its members.
func appendHeader(b []byte, header, largeFlag, count, offsetWidth int) []byte {
	countWidth := 1
	if count > maxSmallCount {
		header |= largeFlag
		countWidth = 4
	}
	return appendInt(append(b, byte(header|(offsetWidth-1)<<2)), int64(count), countWidth)
}

func appendOffsets[T Data | string](b []byte, items []T, width int) []byte {
	end := 0
	b = appendInt(b, 0, width)
	for _, item := range items {
		end += len(item)
		b = appendInt(b, int64(end), width)
	}
	return b
}

// Copy encodes a part of another variant as a part of this one.
func (b *Builder) Copy(v Value) (Data, error) {
	if !v.IsObject() && !v.IsArray() {
		return Data(v.data[:v.size()]), nil
	}

	var keys []string
	members := make([]Data, v.Len())
	for i := range members {
		var err error
		members[i], err = b.Copy(v.Member(i))
		if err != nil {
			return nil, err
		}
		if v.IsObject() {
			keys = append(keys, v.Key(i))
		}
	}

	if v.IsArray() {
		return Array(members), nil
	}
	return b.Object(keys, members)
}

// Finish returns the stored form of the variant whose root is data.
func (b *Builder) Finish(data Data) string {
	return string(append(appendMetadata(nil, b.keys), data...))
}

func appendMetadata(b []byte, keys []string) []byte {
	size := 0
	for _, key := range keys {
		size += len(key)
	}
	width := widthOf(max(size, len(keys)))
	b = appendInt(append(b, byte(encodingVersion|(width-1)<<6)), int64(len(keys)), width)
	b = appendOffsets(b, keys, width)
	for _, key := range keys {
		b = append(b, key...)
	}
	return b
}
