package collection

import (
	"cmp"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var sequence = &fn.Def{
	Name: "sequence",
	Doc: "The whole numbers, dates or timestamps from a start up to and including a stop, " +
		"by a step of 1, a day or what is given.",
	Examples: fn.Examples{
		"sequence(10, 4, -3)": "[10,7,4]",
		"sequence(DATE'2024-01-31', DATE'2024-04-01', INTERVAL 1 MONTH)": "[2024-01-31,2024-02-29,2024-03-31]",
	},
	Args: fn.Args(fn.Any, fn.Any, fn.Optional(fn.Any)),
	Prepare: func(s *fn.Site) error {
		ok := s.Unify(s.Rules().Wider, 0, 1) == nil
		if ok && s.Type(0).IsDatetime() && (len(s.Args) == 2 || s.Type(2).IsInterval()) {
			return nil
		}
		if err := s.Unify(s.Rules().Wider); err == nil && s.Type(0).IsIntegral() {
			return nil
		}
		return s.Mismatch("SEQUENCE_WRONG_INPUT_TYPES",
			"the arguments must be whole numbers, or dates or timestamps and an interval")
	},
	Result: func(s *fn.Site) *types.Type { return types.Array(s.Type(0), false) },
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		if c.T.Elem.IsIntegral() {
			return fn.Boxed(func(args []any) (any, error) { return countFrom(args, c.T.Elem) }).Total()
		}
		return fn.Boxed(func(args []any) (any, error) { return timesFrom(args, c) }).Total()
	}),
}

var errWrongWay = sqlerr.New("INVALID_PARAMETER_VALUE.SEQUENCE_STEP",
	"The step does not lead from the start of the sequence to its stop.")

// steps returns how many steps of a length fit between two points.
func steps(start, stop, step int64) (int, error) {
	if start == stop {
		return 0, nil
	}
	if cmp.Compare(stop, start) != cmp.Compare(step, 0) {
		return 0, errWrongWay
	}
	distance, fits := checked.Sub(stop, start)
	if !fits || distance/step >= fn.MaxElements || distance/step < 0 {
		return 0, fn.ErrTooManyElements
	}
	return int(distance / step), nil
}

func countFrom(args []any, t *types.Type) ([]any, error) {
	start, stop := cast.Integer(args[0]), cast.Integer(args[1])
	step := int64(cmp.Compare(stop, start))
	if len(args) == 3 {
		step = cast.Integer(args[2])
	}
	n, err := steps(start, stop, step)
	values := make([]any, n+1)
	for i := range values {
		values[i] = cast.BoxInteger(start+int64(i)*step, t)
	}
	return values, err
}

func timesFrom(args []any, c *plan.Call) ([]any, error) {
	t := c.T.Elem
	zone := time.UTC
	unit := int64(1)
	switch t.Kind {
	case types.TimestampKind:
		zone = c.Env.Zone
	case types.DateKind:
		unit = datetime.Day
	}

	start, stop := cast.Integer(args[0])*unit, cast.Integer(args[1])*unit
	direction := cmp.Compare(stop, start)
	step := datetime.Interval{Days: int32(direction)}
	if len(args) == 3 {
		step = asInterval(args[2])
	}
	if t.Kind == types.DateKind && step.Months == 0 && step.Days == 0 && len(args) == 3 {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.SEQUENCE_STEP", "A sequence of dates steps by a day at least.")
	}

	// Taking months at their shortest gives no fewer steps than there are.
	most, err := steps(start, stop, (28*int64(step.Months)+int64(step.Days))*datetime.Day+step.Micros)
	var values []any
	for i := int32(0); err == nil && int(i) <= most+1; i++ {
		passed := datetime.Interval{Months: i * step.Months, Days: i * step.Days, Micros: int64(i) * step.Micros}
		at, ok := datetime.AddInterval(start, passed, zone)
		if !ok || i > 0 && (direction == 0 || cmp.Compare(at, stop) == direction) {
			break
		}
		values = append(values, cast.BoxInteger(datetime.FloorDiv(at, unit), t))
	}
	return values, err
}

func asInterval(step any) datetime.Interval {
	switch step := step.(type) {
	case int32:
		return datetime.Interval{Months: step}
	case int64:
		return datetime.Interval{Days: int32(step / datetime.Day), Micros: step % datetime.Day}
	default:
		return step.(datetime.Interval)
	}
}
