package arithmetic

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// signChange negates every value, or only the negative ones.
func signChange(onlyNegatives bool) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		switch c.T.Kind {
		case types.ByteKind:
			return negateIntegers[int8](c, onlyNegatives)
		case types.ShortKind:
			return negateIntegers[int16](c, onlyNegatives)
		case types.IntKind, types.YearMonthKind:
			return negateIntegers[int32](c, onlyNegatives)
		case types.LongKind, types.DayTimeKind:
			return negateIntegers[int64](c, onlyNegatives)
		case types.FloatKind:
			return negateFloats[float32](onlyNegatives)
		case types.DoubleKind:
			return negateFloats[float64](onlyNegatives)
		case types.CalendarIntervalKind:
			return fn.Checked1(func(x datetime.Interval) (datetime.Interval, error) {
				return subtraction.calendar(datetime.Interval{}, x, c)
			}).Total()
		}
		if onlyNegatives {
			return fn.Row1(decimal.Int128.Abs)
		}
		return fn.Row1(decimal.Int128.Neg)
	})
}

func negateIntegers[T checked.Int](c *plan.Call, onlyNegatives bool) fn.Impl {
	wrapping := wraps(c)
	impl := fn.Checked1(func(x T) (T, error) {
		if onlyNegatives && x >= 0 {
			return x, nil
		}
		if negated, exact := checked.Neg(x); exact || wrapping {
			return negated, nil
		}
		if c.T.IsInterval() && !onlyNegatives {
			return 0, datetime.ErrIntervalOverflow
		}
		return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "The smallest %s has no opposite.", c.T.SQL())
	}).Total()
	if wrapping {
		return impl.Safe()
	}
	return impl
}

func negateFloats[T float32 | float64](onlyNegatives bool) fn.Impl {
	if onlyNegatives {
		return fn.Row1(func(x T) T { return T(math.Abs(float64(x))) })
	}
	return fn.Row1(func(x T) T { return -x })
}
