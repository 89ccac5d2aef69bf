package arithmetic

import (
	"math"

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
	}
	switch t.Kind {
	case types.YearMonthKind:
		def.Result = fn.Returns(types.YearMonth)
		def.Impl = scaleCounts[int32](op)
	case types.DayTimeKind:
		def.Result = fn.Returns(types.DayTime)
		def.Impl = scaleCounts[int64](op)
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

// scaleCounts scales numbers of months or microseconds, rounding half up.
func scaleCounts[T int32 | int64](op scaling) fn.Impl {
	return fn.CheckedRows(func(in fn.Input) func(int) (T, error) {
		counts := vec.Values[T](in.Args[0])
		return func(row int) (T, error) {
			scaled, err := op.count(int64(counts[row]), in.Args[1], row)
			if int64(T(scaled)) != scaled {
				return 0, datetime.ErrIntervalOverflow
			}
			return T(scaled), err
		}
	}).Total()
}

var wholeDecimal = types.Decimal(types.MaxPrecision, 0)

func (op scaling) count(count int64, factors *vec.Vector, row int) (int64, error) {
	if factors.Type.IsFloating() {
		by := cast.DoubleAt(factors, row)
		if op.divides && by == 0 {
			return 0, errIntervalByZero
		}
		rounded := math.Round(op.inexact(float64(count), by))
		if fits := rounded >= math.MinInt64 && rounded < math.MaxInt64; !fits {
			return 0, datetime.ErrIntervalOverflow
		}
		return int64(rounded), nil
	}

	by := cast.ExactAt(factors, row)
	if op.divides && by.IsZero() {
		return 0, errIntervalByZero
	}
	scaled, fits := op.exact(decimal.FromInt64(count), 0, by, factors.Type.Scale, wholeDecimal)
	if !fits || !scaled.IsInt64() {
		return 0, datetime.ErrIntervalOverflow
	}
	return int64(scaled.Lo), nil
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
