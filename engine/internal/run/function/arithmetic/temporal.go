package arithmetic

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func temporalSum(s *fn.Site) *fn.Def {
	a, b := s.Type(0), s.Type(1)
	if !a.IsDatetime() && !betweenIntervals(a, b) && (b.IsDatetime() || movesAnything(a)) {
		s.Args[0], s.Args[1] = s.Args[1], s.Args[0]
		a, b = b, a
	}
	if a.IsDatetime() && b.Kind == types.NullKind {
		s.CastArg(1, types.DayTime)
	}
	return move(s, addition, "date_add")
}

func temporalDifference(s *fn.Site) *fn.Def {
	a, b := s.Type(0), s.Type(1)
	switch {
	case b.IsInterval():
	case isTimestamp(a) || isTimestamp(b):
		return timestampDifference
	case b.Kind == types.DateKind,
		a.Kind == types.DateKind && (b.Kind == types.NullKind || b.Kind == types.StringKind && s.Env.ANSI):
		return dateDifference
	}
	return move(s, subtraction, "date_sub")
}

// move picks the function that moves the first operand by the second, or nil if it is plain arithmetic.
func move(s *fn.Site, op basicOp, byDays string) *fn.Def {
	a, b := s.Type(0), s.Type(1)
	switch {
	case betweenIntervals(a, b):
		return nil
	case a.Kind == types.DateKind && b.Kind == types.DayTimeKind && b.To == types.Day:
		s.Args[1] = s.CallDef(intervalDays, s.Args[1])
		if op == subtraction {
			s.Args[1] = s.CallDef(negative, s.Args[1])
		}
		s.Name = "date_add"
		return s.Lookup(s.Name)
	case a.Kind == types.DateKind && !b.IsInterval():
		if b.Kind == types.StringKind {
			s.Fail(s.WrongType(1, "a number of days"))
		}
		s.Name = byDays
		return s.Lookup(s.Name)
	case a.Kind == types.DateKind && b.Kind != types.DayTimeKind:
		return op.dateShift()
	case a.IsDatetime() && b.IsInterval():
		return op.timestampShift()
	case movesAnything(b):
		return &fn.Def{Args: operands, Inline: true, Rewrite: func(s *fn.Site) plan.Expr {
			return s.Cast(s.CallDef(op.timestampShift(), s.Args...), a)
		}}
	default:
		return nil
	}
}

func isTimestamp(t *types.Type) bool { return t.IsDatetime() && t.Kind != types.DateKind }

// movesAnything reports whether an interval of type t takes whatever it meets for a timestamp.
func movesAnything(t *types.Type) bool {
	return t.Kind == types.DayTimeKind || t.Kind == types.CalendarIntervalKind
}

func betweenIntervals(a, b *types.Type) bool {
	return a.IsInterval() && (b.Kind == a.Kind || b.Kind == types.NullKind) ||
		b.IsInterval() && a.Kind == types.NullKind
}

var intervalDays = &fn.Def{
	Name:   "extractansiintervaldays",
	Args:   fn.Args(types.DayTime),
	Result: fn.Returns(types.Int),
	Impl:   fn.Row1(func(micros int64) int32 { return int32(micros / datetime.Day) }),
}

var anyTimestamp = fn.OneOf(types.Timestamp, types.TimestampNTZ)

func (op basicOp) timestampShift() *fn.Def {
	return &fn.Def{
		Name:     "timestamp" + string(op),
		Args:     fn.Args(anyTimestamp, fn.Any),
		Result:   fn.SameAs(0),
		Spelling: fn.Template("%s " + string(op) + " %s"),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			zone := c.Env.ZoneOf(c.T)
			return shifting(op, c, func(instant int64, by datetime.Interval) (int64, error) {
				return datetime.InRange(datetime.AddInterval(instant, by, zone))
			})
		}),
	}
}

func (op basicOp) dateShift() *fn.Def {
	return &fn.Def{
		Name:     "date" + string(op),
		Args:     operands,
		Result:   fn.SameAs(0),
		Spelling: fn.Template("%s " + string(op) + " %s"),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return shifting(op, c, func(date int32, by datetime.Interval) (int32, error) {
				if by.Micros != 0 && c.Env.Mode != plan.Legacy {
					return 0, sqlerr.New("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
						"A date moves only by whole days.").
						WithHint("Cast it to TIMESTAMP first.")
				}
				moved, fits := datetime.AddMonths(date, int64(by.Months))
				moved, exact := checked.Add(moved, by.Days+int32(datetime.FloorDiv(by.Micros, datetime.Day)))
				return datetime.InRange(moved, fits && exact)
			})
		}),
	}
}

// shifting lifts a move by a calendar interval to a move, in op's direction, by any kind.
func shifting[T any](op basicOp, c *plan.Call, shift func(T, datetime.Interval) (T, error)) fn.Impl {
	directed := func(x T, by datetime.Interval) (T, error) {
		by, err := op.calendar(datetime.Interval{}, by, c)
		if err != nil {
			return x, err
		}
		return shift(x, by)
	}
	switch c.Args[1].Type().Kind {
	case types.YearMonthKind:
		return fn.Checked2(func(x T, months int32) (T, error) {
			return directed(x, datetime.Interval{Months: months})
		}).Total()
	case types.DayTimeKind:
		return fn.Checked2(func(x T, micros int64) (T, error) {
			return directed(x, datetime.Interval{Days: int32(micros / datetime.Day), Micros: micros % datetime.Day})
		}).Total()
	default:
		return fn.Checked2(directed).Total()
	}
}

var dateDifference = &fn.Def{
	Name:     "subtractdates",
	Args:     fn.Args(types.Date, types.Date),
	Result:   fn.Returns(types.Interval(types.Day, types.Day)),
	Spelling: fn.Infix("-"),
	Impl: fn.Checked2(func(a, b int32) (int64, error) {
		return datetime.InRange(checked.Mul(int64(a)-int64(b), datetime.Day))
	}).Total(),
}

var timestampDifference = &fn.Def{
	Name:     "subtracttimestamps",
	Args:     operands,
	Result:   fn.Returns(types.DayTime),
	Spelling: fn.Infix("-"),
	Prepare: func(s *fn.Site) error {
		t := s.Rules().Wider(s.Type(0), s.Type(1))
		if t == nil || !isTimestamp(t) {
			return s.Mismatch("UNEXPECTED_INPUT_TYPE", "both sides must be timestamps or dates")
		}
		s.CastArg(0, t)
		s.CastArg(1, t)
		return nil
	},
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		zone := c.Env.ZoneOf(c.Args[0].Type())
		return fn.Checked2(func(a, b int64) (int64, error) {
			return datetime.InRange(checked.Sub(datetime.ToLocal(a, zone), datetime.ToLocal(b, zone)))
		}).Total()
	}),
}
