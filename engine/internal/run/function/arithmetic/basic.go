package arithmetic

import (
	"math/bits"
	"unsafe"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// basicOp is one of the three operations that can go wrong only by overflowing.
type basicOp string

const (
	addition       basicOp = "+"
	subtraction    basicOp = "-"
	multiplication basicOp = "*"
)

func (op basicOp) impl(c *plan.Call) fn.Impl {
	switch c.T.Kind {
	case types.ByteKind:
		return onIntegers[int8](op, c)
	case types.ShortKind:
		return onIntegers[int16](op, c)
	case types.IntKind, types.YearMonthKind:
		return onIntegers[int32](op, c)
	case types.LongKind, types.DayTimeKind:
		return onIntegers[int64](op, c)
	case types.FloatKind:
		return onFloats[float32](op)
	case types.DoubleKind:
		return onFloats[float64](op)
	case types.DecimalKind:
		return onDecimals(op, c)
	default:
		return onCalendarIntervals(op, c)
	}
}

func exactly[T checked.Int](op basicOp, x, y T) (T, bool) {
	switch op {
	case addition:
		return checked.Add(x, y)
	case subtraction:
		return checked.Sub(x, y)
	default:
		return checked.Mul(x, y)
	}
}

// wraps reports whether a call ignores overflow. Year-month and day-time intervals never do.
func wraps(c *plan.Call) bool {
	return c.Env.Mode == plan.Legacy && c.T.Kind != types.YearMonthKind && c.T.Kind != types.DayTimeKind
}

func onIntegers[T checked.Int](op basicOp, c *plan.Call) fn.Impl {
	wrapping := wraps(c)
	impl := fn.Checked2(func(x, y T) (T, error) {
		result, exact := exactly(op, x, y)
		if !exact && c.Env.Mode == plan.Try {
			return 0, fn.ErrNull
		}
		if !exact {
			return 0, op.overflow(x, y, c.T)
		}
		return result, nil
	}).Total().WithFastPath(func(args []*vec.Vector, out *vec.Vector) bool {
		return integerLoop(op, vec.Values[T](args[0]), vec.Values[T](args[1]), vec.Values[T](out)) || wrapping
	})
	if wrapping {
		return impl.Safe()
	}
	return impl
}

func (op basicOp) overflow(x, y any, t *types.Type) error {
	class := "ARITHMETIC_OVERFLOW"
	switch {
	case t.IsInterval():
		return datetime.ErrIntervalOverflow
	case t.Kind < types.IntKind:
		class = "BINARY_ARITHMETIC_OVERFLOW"
	}
	return sqlerr.New(class, "%v %s %v does not fit %s.", x, op, y, t.SQL()).
		WithHint("Cast to a wider type, or use try_add, try_subtract or try_multiply to get NULL.")
}

// integerLoop writes wrapped results, and reports true only if none overflowed.
func integerLoop[T checked.Int](op basicOp, a, b, out []T) bool {
	a, b = a[:len(out)], b[:len(out)]
	var signs T
	switch op {
	case addition:
		for i, x := range a {
			sum := x + b[i]
			out[i] = sum
			signs |= (x ^ sum) & (b[i] ^ sum)
		}
	case subtraction:
		for i, x := range a {
			difference := x - b[i]
			out[i] = difference
			signs |= (x ^ b[i]) & (x ^ difference)
		}
	default:
		var aBits, bBits uint64
		for i, x := range a {
			y := b[i]
			out[i] = x * y
			aBits |= magnitude(int64(x))
			bBits |= magnitude(int64(y))
		}
		return bits.Len64(aBits)+bits.Len64(bBits) < 8*int(unsafe.Sizeof(signs))-1
	}
	return signs >= 0
}

// magnitude is |x|, less one if x is negative.
func magnitude(x int64) uint64 { return uint64(x ^ x>>63) }

func onFloats[T float32 | float64](op basicOp) fn.Impl {
	return fn.Columns(func(in fn.Input, out *vec.Vector) error {
		results := vec.Values[T](out)
		a := vec.Values[T](in.Args[0])[:len(results)]
		b := vec.Values[T](in.Args[1])[:len(results)]

		switch op {
		case addition:
			for i := range results {
				results[i] = a[i] + b[i]
			}
		case subtraction:
			for i := range results {
				results[i] = a[i] - b[i]
			}
		default:
			for i := range results {
				results[i] = a[i] * b[i]
			}
		}
		out.AddNulls(in.Args...)
		return nil
	}).Strict().Total().Safe()
}

var errCalendarOverflow = sqlerr.New("ARITHMETIC_OVERFLOW", "The interval is out of range.")

func onCalendarIntervals(op basicOp, c *plan.Call) fn.Impl {
	return fn.Checked2(func(x, y datetime.Interval) (datetime.Interval, error) { return op.calendar(x, y, c) }).Total()
}

func (op basicOp) calendar(x, y datetime.Interval, c *plan.Call) (datetime.Interval, error) {
	months, monthsFit := exactly(op, x.Months, y.Months)
	days, daysFit := exactly(op, x.Days, y.Days)
	micros, microsFit := exactly(op, x.Micros, y.Micros)
	if exact := monthsFit && daysFit && microsFit; !exact && !wraps(c) {
		return x, errCalendarOverflow
	}
	return datetime.Interval{Months: months, Days: days, Micros: micros}, nil
}
