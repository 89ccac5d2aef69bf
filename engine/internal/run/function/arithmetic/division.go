package arithmetic

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func division(c *plan.Call) fn.Impl {
	if c.T.Kind == types.DecimalKind {
		return liftDecimal(c, "/", decimal.Div, errDivideByZero)
	}
	return fn.Checked2(func(x, y float64) (float64, error) {
		if y == 0 {
			return 0, errDivideByZero
		}
		return x / y, nil
	}).WithFastPath(func(args []*vec.Vector, out *vec.Vector) bool {
		results := vec.Values[float64](out)
		a := vec.Values[float64](args[0])[:len(results)]
		b := vec.Values[float64](args[1])[:len(results)]
		for i, y := range b {
			if y == 0 && !args[1].IsNull(i) {
				return false
			}
			results[i] = a[i] / y
		}
		return true
	})
}

var errQuotientOverflow = sqlerr.New("ARITHMETIC_OVERFLOW", "The quotient does not fit BIGINT.")

func wholeDivision(c *plan.Call) fn.Impl {
	switch a, b := c.Args[0].Type(), c.Args[1].Type(); a.Kind {
	case types.DecimalKind:
		return fn.Checked2(func(x, y decimal.Int128) (int64, error) {
			if y.IsZero() {
				return 0, errDivideByZero
			}
			whole, fits := decimal.Quo(x, a.Scale, y, b.Scale)
			if !fits {
				return 0, errQuotientOverflow
			}
			return int64(whole.Lo), nil
		})
	case types.YearMonthKind:
		return integerQuotient[int32](c)
	default:
		return integerQuotient[int64](c)
	}
}

func integerQuotient[T int32 | int64](c *plan.Call) fn.Impl {
	return fn.Checked2(func(x, y T) (int64, error) {
		switch {
		case y == 0:
			return 0, errDivideByZero
		case y == -1 && int64(x) == math.MinInt64 && c.Env.ANSI:
			return 0, errQuotientOverflow
		default:
			return int64(x) / int64(y), nil
		}
	})
}

// modulo is the remainder. With lifted, a negative one is taken again after adding the divisor.
func modulo(lifted bool) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		switch c.T.Kind {
		case types.ByteKind:
			return integerModulo[int8](lifted)
		case types.ShortKind:
			return integerModulo[int16](lifted)
		case types.IntKind:
			return integerModulo[int32](lifted)
		case types.LongKind:
			return integerModulo[int64](lifted)
		case types.FloatKind:
			return floatModulo[float32](lifted)
		case types.DoubleKind:
			return floatModulo[float64](lifted)
		}
		if lifted {
			return liftDecimal(c, "%", positiveRemainder, errRemainderByZero)
		}
		return liftDecimal(c, "%", decimal.Rem, errRemainderByZero)
	})
}

func positiveRemainder(
	x decimal.Int128, xScale int, y decimal.Int128, yScale int, t *types.Type,
) (decimal.Int128, bool) {
	r, fits := decimal.Rem(x, xScale, y, yScale, t)
	if fits && r.Sign() < 0 && y.Sign() > 0 {
		return decimal.Add(r, t.Scale, y, yScale, t)
	}
	return r, fits
}

func integerModulo[T checked.Int](lifted bool) fn.Impl {
	return fn.Checked2(func(x, y T) (T, error) {
		if y == 0 {
			return 0, errRemainderByZero
		}
		if r := x % y; lifted && r < 0 {
			return (r + y) % y, nil
		}
		return x % y, nil
	}).WithFastPath(func(args []*vec.Vector, out *vec.Vector) bool {
		results := vec.Values[T](out)
		a := vec.Values[T](args[0])[:len(results)]
		b := vec.Values[T](args[1])[:len(results)]
		for i, y := range b {
			if y == 0 || lifted && a[i] < 0 {
				return false
			}
			results[i] = a[i] % y
		}
		return true
	})
}

func floatModulo[T float32 | float64](lifted bool) fn.Impl {
	return fn.Checked2(func(x, y T) (T, error) {
		if y == 0 {
			return 0, errRemainderByZero
		}
		r := T(floatRemainder(float64(x), float64(y)))
		if lifted && r < 0 {
			r = T(floatRemainder(float64(r+y), float64(y)))
		}
		return r, nil
	})
}

// floatRemainder is math.Mod, which takes a step for each bit of the quotient.
func floatRemainder(x, y float64) float64 {
	size := math.Abs(y)
	if quotient := math.Floor(math.Abs(x) / size); quotient < 1<<52 {
		// A remainder is always exact. It is negative here only if the quotient was rounded up.
		if rest := math.FMA(-quotient, size, math.Abs(x)); rest >= 0 {
			return math.Copysign(rest, x)
		}
	}
	return math.Mod(x, y)
}
