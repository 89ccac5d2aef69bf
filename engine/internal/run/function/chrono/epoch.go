package chrono

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var epochs = []*fn.Def{
	{
		Name:     "unix_date",
		Doc:      "The days from 1970-01-01 to a date.",
		Examples: fn.Examples{"unix_date(DATE'1971-01-01')": "365"},
		Args:     fn.Args(exactly(types.Date)),
		Result:   fn.Returns(types.Int),
		Impl:     fn.Row1(func(date int32) int32 { return date }),
	},
	{
		Name:     "date_from_unix_date",
		Doc:      "The date so many days after 1970-01-01.",
		Examples: fn.Examples{"date_from_unix_date(-1)": "1969-12-31"},
		Args:     fn.Args(types.Int),
		Result:   fn.Returns(types.Date),
		Impl:     fn.Row1(func(days int32) int32 { return days }),
	},
	sinceEpoch("unix_seconds", "seconds", datetime.Second, "61"),
	sinceEpoch("unix_millis", "milliseconds", datetime.Millisecond, "61500"),
	sinceEpoch("unix_micros", "microseconds", 1, "61500000"),
	afterEpoch("timestamp_millis", "milliseconds", datetime.Millisecond, "1970-01-01 00:00:01.5"),
	afterEpoch("timestamp_micros", "microseconds", 1, "1970-01-01 00:00:00.0015"),
	{
		Name:     "timestamp_seconds",
		Doc:      "The timestamp so many seconds after 1970 began in UTC.",
		Examples: fn.Examples{"timestamp_seconds(90.25)": "1970-01-01 00:01:30.25"},
		Args:     fn.Args(fn.Exactly("a number", (*types.Type).IsNumeric, types.Double)),
		Result:   fn.Returns(types.Timestamp),
		Prepare: func(s *fn.Site) error {
			if s.Type(0).IsFloating() {
				s.CastArg(0, types.Double)
			} else if s.Type(0).IsIntegral() {
				s.CastArg(0, types.Long)
			}
			return nil
		},
		Impl: fn.PerCall(fromSeconds),
	},
}

func exactly(t *types.Type) fn.Accepts { return fn.Exactly(t.SQL(), t.Equal, t) }

func sinceEpoch(name, units string, unit int64, example string) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      "The whole " + units + " from the start of 1970 in UTC to a timestamp.",
		Examples: fn.Examples{name + "(TIMESTAMP'1970-01-01 00:01:01.5Z')": example},
		Args:     fn.Args(exactly(types.Timestamp)),
		Result:   fn.Returns(types.Long),
		Impl:     fn.Row1(func(instant int64) int64 { return datetime.FloorDiv(instant, unit) }),
	}
}

func afterEpoch(name, units string, unit int64, example string) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      "The timestamp so many " + units + " after 1970 began in UTC.",
		Examples: fn.Examples{name + "(1500)": example},
		Args:     fn.Args(fn.Integral),
		Result:   fn.Returns(types.Timestamp),
		Impl:     scaled(unit),
		Prepare: func(s *fn.Site) error {
			s.CastArg(0, types.Long)
			return nil
		},
	}
}

func scaled(unit int64) fn.Impl {
	return fn.Checked1(func(count int64) (int64, error) { return datetime.InRange(checked.Mul(count, unit)) }).Total()
}

func fromSeconds(c *plan.Call) fn.Impl {
	switch t := c.Args[0].Type(); t.Kind {
	case types.LongKind:
		return scaled(datetime.Second)
	case types.DoubleKind:
		return fn.Checked1(func(seconds float64) (int64, error) {
			if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
				return 0, fn.ErrNull
			}
			return cast.Saturate(seconds * float64(datetime.Second)), nil
		}).Safe()
	default:
		return fn.Checked1(func(seconds decimal.Int128) (int64, error) {
			micros, fits := decimal.Rescale(seconds, t.Scale, 6, decimal.Down)
			if fits && decimal.Compare(seconds, t.Scale, micros, 6) != 0 {
				return 0, sqlerr.New("ARITHMETIC_OVERFLOW",
					"A timestamp holds no more than six digits after the point.")
			}
			return datetime.InRange(int64(micros.Lo), fits && micros.IsInt64())
		}).Total()
	}
}
