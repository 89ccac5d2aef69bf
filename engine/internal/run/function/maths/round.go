package maths

import (
	"math"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var roundings = []*fn.Def{
	nearest("round", decimal.HalfUp,
		"A number rounded to so many decimal places, which may be negative. A half goes away from zero.",
		fn.Examples{"round(6.25, 1)": "6.3", "round(1250, -2)": "1300"}),
	nearest("bround", decimal.HalfEven, "round, except that a half goes to the even neighbour.",
		fn.Examples{"bround(6.25, 1)": "6.2"}),
	directed("ceil", decimal.Ceiling, math.Ceil, "A number rounded up, to a whole one or to so many decimal places.",
		fn.Examples{"ceil(6.01)": "7", "ceil(6.01, 1)": "6.1"}, "ceiling"),
	directed("floor", decimal.Floor, math.Floor, "A number rounded down, to a whole one or to so many decimal places.",
		fn.Examples{"floor(-6.01)": "-7", "floor(678, -2)": "600"}),
}

func nearest(name string, mode decimal.Rounding, doc string, examples fn.Examples) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.Numeric, fn.Default(fn.Constant(types.Int), fn.Int(0))),
		Result:   roundedType,
		Impl:     rounding(mode),
	}
}

func directed(
	name string,
	mode decimal.Rounding,
	toWhole func(float64) float64,
	doc string,
	examples fn.Examples,
	aliases ...string,
) *fn.Def {
	toPlaces := &fn.Def{
		Name: name,
		Args: fn.Args(fn.AsDecimal, fn.Any),
		Prepare: func(s *fn.Site) error {
			if s.Type(1).Kind != types.IntKind || !plan.Foldable(s.Args[1]) || s.Value(1) == nil {
				return sqlerr.New("NON_FOLDABLE_ARGUMENT", "The places of `%s` must be a constant INT.", s.Name)
			}
			s.CastArg(0, decimal.TypeFor(s.Type(0)))
			return nil
		},
		Result: roundedType,
		Impl:   rounding(mode),
	}
	return &fn.Def{
		Name:     name,
		Aliases:  aliases,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.Any, fn.Optional(fn.Any)),
		Spelling: fn.Capitals,
		Overload: func(s *fn.Site) *fn.Def {
			if len(s.Args) == 2 {
				return toPlaces
			}
			if s.Type(0).Kind != types.DecimalKind {
				s.Require(0, fn.OneOf(types.Double, types.Long))
			}
			return nil
		},
		Result: func(s *fn.Site) *types.Type {
			switch t := s.Type(0); {
			case t.Kind != types.DecimalKind:
				return types.Long
			case t.Scale == 0:
				return t
			default:
				return decimal.Bounded(t.Precision-t.Scale+1, 0)
			}
		},
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			switch t := c.Args[0].Type(); t.Kind {
			case types.LongKind:
				return fn.Row1(func(n int64) int64 { return n })
			case types.DoubleKind:
				return fn.Row1(func(x float64) int64 { return cast.Saturate(toWhole(x)) })
			default:
				return fn.Row1(func(x decimal.Int128) decimal.Int128 {
					whole, _ := decimal.Rescale(x, t.Scale, 0, mode)
					return whole
				})
			}
		}),
	}
}

func roundedType(s *fn.Site) *types.Type {
	t := s.Type(0)
	if t.Kind != types.DecimalKind {
		return t
	}
	places, _ := s.Value(1).(int32)
	whole := t.Precision - t.Scale + 1
	if places < 0 {
		return decimal.Bounded(max(whole, 1-int(places)), 0)
	}
	scale := min(t.Scale, int(places))
	return decimal.Bounded(whole+scale, scale)
}

func rounding(mode decimal.Rounding) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		switch c.T.Kind {
		case types.DoubleKind:
			return fn.Row2(func(x float64, places int32) float64 { return roundFloat(x, int(places), mode, 64) })
		case types.FloatKind:
			return fn.Row2(func(x float32, places int32) float32 {
				return float32(roundFloat(float64(x), int(places), mode, 32))
			})
		case types.DecimalKind:
			from := c.Args[0].Type()
			impl := fn.Checked2(func(x decimal.Int128, places int32) (decimal.Int128, error) {
				rounded, fits := roundExact(x, from.Scale, int(places), mode)
				if !fits || !rounded.Fits(c.T.Precision) {
					return x, decimal.OutOfRange(decimal.Format(x, from.Scale)+", rounded,", c.T)
				}
				return rounded, nil
			}).Total()
			if c.T.Precision < types.MaxPrecision {
				return impl.Safe()
			}
			return impl
		case types.ByteKind:
			return roundIntegers[int8](c, mode)
		case types.ShortKind:
			return roundIntegers[int16](c, mode)
		case types.IntKind:
			return roundIntegers[int32](c, mode)
		default:
			return roundIntegers[int64](c, mode)
		}
	})
}

func roundIntegers[T checked.Int](c *plan.Call, mode decimal.Rounding) fn.Impl {
	return fn.Checked2(func(x T, places int32) (T, error) {
		rounded, _ := roundExact(decimal.FromInt64(int64(x)), 0, int(places), mode)
		result := T(rounded.Lo)
		if c.Env.ANSI && decimal.FromInt64(int64(result)) != rounded {
			return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "%s does not fit %s.", rounded, c.T.SQL())
		}
		return result, nil
	}).Total()
}

// roundExact returns x at the scale of places, but no more than its own and no less than zero.
func roundExact(x decimal.Int128, scale, places int, mode decimal.Rounding) (decimal.Int128, bool) {
	places = min(places, scale)
	rounded, _ := decimal.Rescale(x, scale, places, mode)
	return decimal.Rescale(rounded, places, max(places, 0), mode)
}

// roundFloat rounds the shortest numeral that reads back as x, not its exact value: 2.675 goes to 2.68.
func roundFloat(x float64, places int, mode decimal.Rounding, bitSize int) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return x
	}
	// Away from a half the two agree, and dividing exact operands rounds only once.
	if scale := math.Pow10(places); bitSize == 64 && places >= 0 && places <= 22 && math.Abs(x*scale) < 1e12 {
		if whole := math.RoundToEven(x * scale); math.Abs(x*scale-whole) < 0.499 {
			return whole/scale + 0
		}
	}
	if unscaled, ok := decimal.ShortOf(x); ok && bitSize == 64 && places >= 0 && places <= decimal.ShortScale {
		rounded, _ := decimal.Rescale(decimal.FromInt64(unscaled), decimal.ShortScale, places, mode)
		return decimal.Float64(rounded, places)
	}
	n := decimal.NumberOf(x, 64)
	if places >= n.Scale {
		return x + 0
	}
	n = n.Round(places, mode)
	rounded, _ := strconv.ParseFloat("0"+n.Digits+"e"+strconv.Itoa(-n.Scale), bitSize)
	return math.Copysign(rounded, x) + 0
}
