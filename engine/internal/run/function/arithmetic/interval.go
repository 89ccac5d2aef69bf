package arithmetic

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func intervalProduct(s *fn.Site) *fn.Def {
	if !s.Type(0).IsInterval() && s.Type(1).IsInterval() {
		s.Args[0], s.Args[1] = s.Args[1], s.Args[0]
	}
	return scaling{symbol: "*", name: "multiply_interval", exact: decimal.Mul}.of(s.Type(0))
}

func intervalQuotient(s *fn.Site) *fn.Def {
	return scaling{symbol: "/", name: "divide_interval", exact: decimal.Div, divides: true}.of(s.Type(0))
}

// scaling multiplies or divides an interval by a number.
type scaling struct {
	symbol, name string
	exact        decimalOp
	divides      bool
}

var errIntervalByZero = sqlerr.New("INTERVAL_DIVIDED_BY_ZERO", "The divisor is zero.").
	WithHint("Use try_divide to get NULL for such rows.")

func (op scaling) of(t *types.Type) *fn.Def {
	def := &fn.Def{
		Name:     op.name,
		Args:     fn.Args(fn.Any, fn.Numeric),
		Spelling: fn.Infix(op.symbol),
		Impl:     fn.PerCall(op.counts),
	}
	switch t.Kind {
	case types.YearMonthKind:
		def.Result = fn.Returns(types.YearMonth)
	case types.DayTimeKind:
		def.Result = fn.Returns(types.DayTime)
	case types.CalendarIntervalKind:
		def.Args = fn.Args(fn.Any, types.Double)
		def.Result = fn.SameAs(0)
		def.Spelling = fn.Named(op.name)
		def.Impl = fn.Checked2(op.calendar).NullUnlessANSI()
	default:
		return nil
	}
	return def
}

func (op scaling) inexact(x, by float64) float64 {
	if op.divides {
		return x / by
	}
	return x * by
}

// counts scales a number of months or microseconds, rounding half up.
func (op scaling) counts(c *plan.Call) fn.Impl {
	factor := c.Args[1].Type()
	whole := types.Decimal(types.MaxPrecision, 0)
	exactFactor := decimal.TypeFor(factor)
	limit := math.Ldexp(1, 8*vec.Width(c.T)-1)

	return fn.Boxed(func(args []any) (any, error) {
		count := cast.Integer(args[0])
		by, _ := cast.Value(args[1], factor, types.Double, c.Env)
		if op.divides && by.(float64) == 0 {
			return nil, errIntervalByZero
		}

		if factor.IsFloating() {
			rounded := math.Round(op.inexact(float64(count), by.(float64)))
			if fits := rounded >= -limit && rounded < limit; !fits {
				return nil, datetime.ErrIntervalOverflow
			}
			return cast.BoxInteger(int64(rounded), c.T), nil
		}

		by, _ = cast.Value(args[1], factor, exactFactor, c.Env)
		scaled, fits := op.exact(decimal.FromInt64(count), 0, by.(decimal.Int128), exactFactor.Scale, whole)
		result := cast.BoxInteger(int64(scaled.Lo), c.T)
		if !fits || decimal.FromInt64(cast.Integer(result)) != scaled {
			return nil, datetime.ErrIntervalOverflow
		}
		return result, nil
	}).Total()
}

// calendar drops a fraction of a month, and carries a fraction of a day into the time.
func (op scaling) calendar(x datetime.Interval, by float64) (datetime.Interval, error) {
	if op.divides && by == 0 {
		return x, errIntervalByZero
	}
	months := op.inexact(float64(x.Months), by)
	days, fraction := math.Modf(op.inexact(float64(x.Days), by))
	if max(math.Abs(months), math.Abs(days)) > math.MaxInt32 {
		return x, errCalendarOverflow
	}
	micros := op.inexact(float64(x.Micros), by) + fraction*float64(datetime.Day)
	rounded := cast.Saturate(math.Floor(micros + 0.5))
	return datetime.Interval{Months: int32(months), Days: int32(days), Micros: rounded}, nil
}
