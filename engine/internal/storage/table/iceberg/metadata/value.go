package metadata

import (
	"encoding/binary"
	"math"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// Manifests outlive the promotion of a type, so a value in one may be of a narrower type than its field has now.

const microsPerDay = 24 * 60 * 60 * 1_000_000

// Box returns a partition's value as package vec boxes it, and whether that is one of this type.
// A manifest gives every whole number as an int64, every fraction as a float64, and all bytes as a string.
func (t *Type) Box(value any) (boxed any, ok bool) {
	if value == nil || t.SQL == nil {
		return nil, value == nil
	}
	switch t.SQL.Kind {
	case types.BooleanKind:
		boxed, ok = value.(bool)
	case types.IntKind, types.DateKind:
		number, isWhole := value.(int64)
		return int32(number), isWhole && number == int64(int32(number))
	case types.LongKind, types.TimestampKind, types.TimestampNTZKind:
		boxed, ok = value.(int64)
	case types.FloatKind:
		number, isFraction := value.(float64)
		return float32(number), isFraction
	case types.DoubleKind:
		boxed, ok = value.(float64)
	case types.DecimalKind:
		boxed, ok = value.(decimal.Int128)
	case types.StringKind, types.BinaryKind:
		text, isText := value.(string)
		if t.Name == UUIDType && len(text) == len(uuid.Nil) {
			text = uuid.UUID([]byte(text)).String()
		}
		return text, isText
	}
	return boxed, ok
}

// Bound returns the boxed value of a lower or an upper bound, or nil if there is none that is of this type.
func (t *Type) Bound(encoded *[]byte) any {
	if encoded == nil || t.SQL == nil {
		return nil
	}
	boxed, ok := t.Box(decodeBound(*encoded, t.SQL))
	if !ok {
		return nil
	}
	return boxed
}

func decodeBound(encoded []byte, t *types.Type) any {
	switch size := len(encoded); {
	case t.Kind == types.StringKind, t.Kind == types.BinaryKind:
		return string(encoded)
	case t.Kind == types.DecimalKind:
		return Unscaled(encoded)
	case t.Kind == types.BooleanKind && size == 1:
		return encoded[0] != 0
	case t.IsFloating() && size == 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(encoded)))
	case t.IsFloating() && size == 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(encoded))
	case t.Kind == types.TimestampNTZKind && size == 4:
		return int64(int32(binary.LittleEndian.Uint32(encoded))) * microsPerDay
	case t.Kind != types.TimestampKind && size == 4:
		return int64(int32(binary.LittleEndian.Uint32(encoded)))
	case size == 8:
		return int64(binary.LittleEndian.Uint64(encoded))
	default:
		return nil
	}
}

// Unscaled returns the decimal.Int128 that some bytes spell in big-endian two's complement, or nil.
func Unscaled(encoded []byte) any {
	var wide [16]byte
	if len(encoded) == 0 || len(encoded) > len(wide) {
		return nil
	}
	padding := len(wide) - len(encoded)
	for i := range padding {
		wide[i] = byte(int8(encoded[0]) >> 7)
	}
	copy(wide[padding:], encoded)
	return decimal.Int128{Hi: int64(binary.BigEndian.Uint64(wide[:])), Lo: binary.BigEndian.Uint64(wide[8:])}
}
