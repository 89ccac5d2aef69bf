package cast

import (
	"encoding/binary"
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Integer returns a boxed value of any type that is stored as an integer.
func Integer(value any) int64 {
	switch v := value.(type) {
	case bool:
		return int64(vec.Bit(v))
	case int8:
		return int64(v)
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	default:
		return v.(int64)
	}
}

// IntegerAt is Integer for a row of a flat vector.
func IntegerAt(v *vec.Vector, row int) int64 {
	switch v.Width() {
	case 1:
		return int64(vec.Values[int8](v)[row])
	case 2:
		return int64(vec.Values[int16](v)[row])
	case 4:
		return int64(vec.Values[int32](v)[row])
	default:
		return vec.Values[int64](v)[row]
	}
}

// DoubleAt returns a row of a flat vector of floating-point numbers, or of any type that is stored as an integer.
func DoubleAt(v *vec.Vector, row int) float64 {
	switch v.Type.Kind {
	case types.DoubleKind:
		return vec.Values[float64](v)[row]
	case types.FloatKind:
		return float64(vec.Values[float32](v)[row])
	default:
		return float64(IntegerAt(v, row))
	}
}

// ExactAt returns the unscaled value in a row of a flat vector of decimals or of whole numbers.
func ExactAt(v *vec.Vector, row int) decimal.Int128 {
	if v.Type.Kind == types.DecimalKind {
		return v.Decimal(row)
	}
	return decimal.FromInt64(IntegerAt(v, row))
}

// BoxInteger is the inverse of Integer. It drops the bits that t has no room for.
func BoxInteger(n int64, t *types.Type) any {
	switch vec.Width(t) {
	case 1:
		return int8(n)
	case 2:
		return int16(n)
	case 4:
		return int32(n)
	default:
		return n
	}
}

func fits(n int64, t *types.Type) bool {
	unused := 64 - 8*vec.Width(t)
	return n<<unused>>unused == n
}

// Saturate converts as Java does: NaN is zero, and what is out of range is the nearest int64.
func Saturate(f float64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= math.MaxInt64:
		return math.MaxInt64
	default:
		return int64(max(f, math.MinInt64))
	}
}

var wideInteger = types.Decimal(types.MaxPrecision, 0)

// numeric converts among numbers, and the types that count something: BOOLEAN, TIMESTAMP and intervals.
func (c conversion) numeric(value any) (any, error) {
	switch v := value.(type) {
	case float32:
		return c.fromFloat(float64(v), value)
	case float64:
		return c.fromFloat(v, value)
	case decimal.Int128:
		return c.fromExact(v, c.from.Scale, value)
	}
	n := Integer(value)
	switch {
	case c.to.Kind == types.BinaryKind:
		return string(binary.BigEndian.AppendUint64(nil, uint64(n))[8-vec.Width(c.from):]), nil
	case c.from.Kind == types.BooleanKind && c.to.Kind == types.TimestampKind:
		return n, nil
	case c.from.Kind == types.TimestampKind && c.to.IsIntegral():
		n = datetime.FloorDiv(n, datetime.Second)
		if !fits(n, c.to) {
			return c.refuse(c.overflow(value))
		}
		return BoxInteger(n, c.to), nil
	case c.from.Kind == types.TimestampKind:
		return c.fromFloat(float64(n)/float64(datetime.Second), value)
	case c.from.IsInterval() && c.from.To == types.Second:
		return c.fromExact(decimal.FromInt64(n), 6, value)
	case c.from.IsInterval():
		n /= datetime.UnitLength(c.from.To)
	}
	return c.fromExact(decimal.FromInt64(n), 0, value)
}

func (c conversion) fromExact(x decimal.Int128, scale int, original any) (any, error) {
	switch c.to.Kind {
	case types.BooleanKind:
		return !x.IsZero(), nil
	case types.FloatKind:
		return decimal.Float32(x, scale), nil
	case types.DoubleKind:
		return decimal.Float64(x, scale), nil
	case types.DecimalKind:
		if result, ok := decimal.Convert(x, scale, c.to); ok {
			return result, nil
		}
		if c.from.IsInterval() {
			c.env.Mode = plan.ANSI // intervals know no legacy mode
		}
		return c.refuse(decimal.OutOfRange(decimal.Format(x, scale), c.to))
	case types.TimestampKind:
		if c.from.IsIntegral() {
			if micros, ok := checked.Mul(int64(x.Lo), datetime.Second); ok {
				return micros, nil
			}
			return Saturate(math.Inf(x.Sign())), nil
		}
		micros, _ := decimal.Rescale(x, scale, 6, decimal.Down)
		return int64(micros.Lo), nil
	case types.YearMonthKind, types.DayTimeKind:
		length, ok := decimal.Mul(x, scale, decimal.FromInt64(datetime.UnitLength(c.to.To)), 0, wideInteger)
		if !ok || !length.IsInt64() || !fits(int64(length.Lo), c.to) {
			return nil, c.overflow(original)
		}
		return BoxInteger(datetime.TruncateInterval(int64(length.Lo), c.to), c.to), nil
	default:
		whole, _ := decimal.Rescale(x, scale, 0, decimal.Down)
		wraps := c.env.Mode == plan.Legacy && !c.from.IsInterval()
		if !wraps && (!whole.IsInt64() || !fits(int64(whole.Lo), c.to)) {
			return nil, c.overflow(original)
		}
		return BoxInteger(int64(whole.Lo), c.to), nil
	}
}

func (c conversion) fromFloat(f float64, original any) (any, error) {
	finite := !math.IsNaN(f) && !math.IsInf(f, 0)
	switch c.to.Kind {
	case types.BooleanKind:
		return f != 0, nil
	case types.FloatKind:
		return float32(f), nil
	case types.DoubleKind:
		return f, nil
	case types.DecimalKind:
		if !finite {
			return nil, nil
		}
		if result, ok := decimal.FromFloat(f, c.to); ok {
			return result, nil
		}
		return c.refuse(decimal.OutOfRange(Text(original, c.from, c.env), c.to))
	case types.TimestampKind:
		if !finite {
			return c.refuse(c.invalid(original))
		}
		f *= float64(datetime.Second)
	}

	n := Saturate(f)
	if c.env.Mode != plan.Legacy && (!finite || math.Abs(f) > math.MaxInt64 || !fits(n, c.to)) {
		return nil, c.overflow(original)
	}
	if vec.Width(c.to) < 8 {
		n = min(max(n, math.MinInt32), math.MaxInt32)
	}
	return BoxInteger(n, c.to), nil
}
