package column

import (
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// converter sets each row of out from the physical value in raw.
type converter func(out, raw *vec.Vector)

// converterFor returns how a column's physical values become those of t, or nil if they already are.
func converterFor(leaf *schema.Column, t *types.Type) converter {
	switch physical := leaf.PhysicalType(); {
	case physical == pq.Types.Int96:
		return fromInt96
	case timeUnit(leaf) == schema.TimeUnitMillis:
		return mapping(func(millis int64) int64 { return millis * 1000 })
	case timeUnit(leaf) == schema.TimeUnitNanos:
		return mapping(func(nanos int64) int64 { return datetime.FloorDiv(nanos, 1000) })
	case physical == pq.Types.Int32:
		return fromInt32(t, isUnsigned(leaf))
	case physical == pq.Types.Int64 && isUnsigned(leaf):
		return fromUnsigned64
	case physical == pq.Types.Float && t.Kind == types.DoubleKind:
		return resize[float32, float64]
	case physical != pq.Types.Int64 && t.Kind == types.DecimalKind:
		return fromBigEndian
	default:
		return nil
	}
}

func fromInt32(t *types.Type, unsigned bool) converter {
	switch {
	case t.Kind == types.DoubleKind:
		return resize[int32, float64]
	case vec.Width(t) == 1:
		return resize[int32, int8]
	case vec.Width(t) == 2:
		return resize[int32, int16]
	case vec.Width(t) == 4:
		return nil
	case unsigned:
		return resize[uint32, int64]
	default:
		return resize[int32, int64]
	}
}

func resize[From int32 | uint32 | float32, To int8 | int16 | int64 | float64](out, raw *vec.Vector) {
	to := vec.Values[To](out)
	for i, x := range vec.Values[From](raw)[:len(to)] {
		to[i] = To(x)
	}
}

func mapping(f func(int64) int64) converter {
	return func(out, raw *vec.Vector) {
		to := vec.Values[int64](out)
		for i, x := range vec.Values[int64](raw) {
			to[i] = f(x)
		}
	}
}

func fromUnsigned64(out, raw *vec.Vector) {
	for i, x := range vec.Values[uint64](raw) {
		out.SetDecimal(i, decimal.Int128{Lo: x})
	}
}

func fromInt96(out, raw *vec.Vector) {
	micros := vec.Values[int64](out)
	for i, span := range vec.Values[vec.Span](raw) {
		micros[i] = datetime.FromInt96(raw.Heap[span.Off:])
	}
}

// fromBigEndian reads decimals in two's complement of any length.
func fromBigEndian(out, raw *vec.Vector) {
	for i, span := range vec.Values[vec.Span](raw) {
		var x decimal.Int128
		for at, b := range raw.Heap[span.Off : span.Off+span.Len] {
			if at == 0 {
				x = decimal.FromInt64(int64(int8(b)))
			} else {
				x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
			}
		}
		out.SetDecimal(i, x)
	}
}
