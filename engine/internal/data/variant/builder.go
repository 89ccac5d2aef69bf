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
)

// Data is an encoded value that still lacks its metadata.
type Data []byte

// Builder collects the object keys of one variant, which is built from its leaves up.
type Builder struct {
	keys []string
	ids  map[string]int
}

func appendInt(b []byte, n int64, width int) []byte {
	for i := range width {
		b = append(b, byte(n>>(8*i)))
	}
	return b
}

func widthOf(n int) int { return max((bits.Len(uint(n))+7)/8, 1) }

func primitive(id int, payload int64) Data {
	return appendInt([]byte{byte(id << 2)}, payload, payloadSizes[id])
}

// Scalar encodes a value of an atomic type other than an interval; nil is the variant null.
func Scalar(value any, t *types.Type) Data {
	switch v := value.(type) {
	case bool:
		if v {
			return primitive(trueID, 0)
		}
		return primitive(falseID, 0)
	case int8:
		return integer(int64(v), t)
	case int16:
		return integer(int64(v), t)
	case int32:
		return integer(int64(v), t)
	case int64:
		return integer(v, t)
	case float32:
		return primitive(floatID, int64(math.Float32bits(v)))
	case float64:
		return primitive(doubleID, int64(math.Float64bits(v)))
	case decimal.Int128:
		return encodeDecimal(v, t.Scale)
	case string:
		if t.Kind == types.BinaryKind {
			return append(primitive(binaryID, int64(len(v))), v...)
		}
		if len(v) > maxShortString {
			return append(primitive(stringID, int64(len(v))), v...)
		}
		return append(Data{byte(len(v)<<2 | shortStringType)}, v...)
	default:
		return primitive(nullID, 0)
	}
}

func integer(n int64, t *types.Type) Data {
	switch {
	case t.Kind == types.DateKind:
		return primitive(dateID, n)
	case t.Kind == types.TimestampKind:
		return primitive(timestampID, n)
	case t.Kind == types.TimestampNTZKind:
		return primitive(timestampNTZID, n)
	case n == int64(int8(n)):
		return primitive(int8ID, n)
	case n == int64(int16(n)):
		return primitive(int16ID, n)
	case n == int64(int32(n)):
		return primitive(int32ID, n)
	default:
		return primitive(int64ID, n)
	}
}

func encodeDecimal(x decimal.Int128, scale int) Data {
	switch digits := max(x.Digits(), scale); {
	case digits <= 9:
		return appendInt([]byte{decimal4ID << 2, byte(scale)}, int64(x.Lo), 4)
	case digits <= 18:
		return appendInt([]byte{decimal8ID << 2, byte(scale)}, int64(x.Lo), 8)
	default:
		return appendInt(appendInt([]byte{decimal16ID << 2, byte(scale)}, int64(x.Lo), 8), x.Hi, 8)
	}
}

// Array encodes an array.
func Array(members []Data) Data { return container(arrayType, 1<<4, nil, members) }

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
			return nil, sqlerr.New("VARIANT_DUPLICATE_KEY", "A variant object has the key %q twice.", keys[i])
		}
		sorted[at] = members[i]
		ids = appendInt(ids, int64(b.ids[keys[i]]), idWidth)
	}
	return container(objectType|(idWidth-1)<<4, 1<<6, ids, sorted), nil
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
	countWidth := 1
	if len(members) > maxSmallCount {
		header |= largeFlag
		countWidth = 4
	}
	body := slices.Concat(members...)
	width := widthOf(len(body))
	out := append(appendInt([]byte{byte(header | (width-1)<<2)}, int64(len(members)), countWidth), ids...)
	return append(appendOffsets(out, members, width), body...)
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
	text := strings.Join(b.keys, "")
	width := widthOf(max(len(text), len(b.keys)))
	header := appendInt([]byte{byte(encodingVersion | (width-1)<<6)}, int64(len(b.keys)), width)
	return string(appendOffsets(header, b.keys, width)) + text + string(data)
}
