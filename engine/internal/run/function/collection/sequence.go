package collection

import (
	"cmp"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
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
		return stateful(func(s *sequencer, in fn.Input, out *vec.Vector) error { return s.loop(in, out, c.Env.Zone) })
	}).Strict().Total().Failing(),
}

// sequencer counts in 64 bits, whatever the type.
type sequencer struct {
	buffers [3][]int64
	values  []int64 // of one row
}

func (s *sequencer) loop(in fn.Input, out *vec.Vector, zone *time.Location) error {
	out.AddNulls(in.Args...)
	starts, stops := vec.Words(in.Args[0], &s.buffers[0]), vec.Words(in.Args[1], &s.buffers[1])
	stepOf := s.stepsOf(in.Args)
	elements := out.Kids[0]
	for row := range in.Len {
		if out.IsNull(row) {
			continue
		}
		r := stretch{in: &in, earlier: elements.Len(), start: starts[row], stop: stops[row]}
		var err error
		if elements.Type.IsIntegral() {
			s.values, err = r.numbers(s.values, stepOf(row))
		} else {
			s.values, err = r.times(s.values[:0], stepOf(row), elements.Type, zone)
		}
		if err != nil {
			return err
		}
		vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(elements.Len()), Len: uint32(len(s.values))}
		appendWords(elements, s.values)
	}
	return nil
}

// step is an interval, or a whole number in the place of its microseconds.
type step struct {
	datetime.Interval
	isGiven bool
}

func (s *sequencer) stepsOf(args []*vec.Vector) func(row int) step {
	if len(args) < 3 {
		return func(int) step { return step{} }
	}
	kind := args[2].Type.Kind
	if kind == types.CalendarIntervalKind {
		return func(row int) step { return step{vec.Values[datetime.Interval](args[2])[row], true} }
	}
	words := vec.Words(args[2], &s.buffers[2])
	return func(row int) step {
		switch x := words[row]; kind {
		case types.YearMonthKind:
			return step{datetime.Interval{Months: int32(x)}, true}
		case types.DayTimeKind:
			return step{datetime.Interval{Days: int32(x / datetime.Day), Micros: x % datetime.Day}, true}
		default:
			return step{datetime.Interval{Micros: x}, true}
		}
	}
}

func appendWords(v *vec.Vector, words []int64) {
	first := v.Extend(len(words))
	switch v.Width() {
	case 1:
		narrow(vec.Values[int8](v)[first:], words)
	case 2:
		narrow(vec.Values[int16](v)[first:], words)
	case 4:
		narrow(vec.Values[int32](v)[first:], words)
	default:
		copy(vec.Values[int64](v)[first:], words)
	}
}

func narrow[T vec.Integer](values []T, words []int64) {
	for i, word := range words {
		values[i] = T(word)
	}
}

// stretch is the ends of one row's sequence.
type stretch struct {
	in          *fn.Input
	earlier     int // elements of the rows before
	start, stop int64
}

var errWrongWay = sqlerr.New("INVALID_PARAMETER_VALUE.SEQUENCE_STEP",
	"The step does not lead from the start of the sequence to its stop.")

// steps returns how many steps of a length fit between the ends.
func (r stretch) steps(length int64) (int, error) {
	if r.start == r.stop {
		return 0, nil
	}
	if cmp.Compare(r.stop, r.start) != cmp.Compare(length, 0) {
		return 0, errWrongWay
	}
	distance, fits := checked.Sub(r.stop, r.start)
	if !fits || distance/length >= fn.MaxElements || distance/length < 0 {
		return 0, fn.ErrTooManyElements
	}
	n := int(distance / length)
	return n, admit(r.in, r.earlier, n)
}

func (r stretch) numbers(old []int64, by step) ([]int64, error) {
	length := by.Micros
	if !by.isGiven {
		length = int64(cmp.Compare(r.stop, r.start))
	}
	n, err := r.steps(length)
	if err != nil {
		return old, err
	}
	values := vec.Resize(old, n+1)
	for i := range values {
		values[i] = r.start + int64(i)*length
	}
	return values, nil
}

func (r stretch) times(values []int64, by step, t *types.Type, zone *time.Location) ([]int64, error) {
	unit := int64(1)
	if t.Kind == types.DateKind {
		unit = datetime.Day
	}
	if t.Kind != types.TimestampKind {
		zone = time.UTC
	}

	r.start, r.stop = r.start*unit, r.stop*unit
	direction := cmp.Compare(r.stop, r.start)
	if !by.isGiven {
		by.Days = int32(direction)
	} else if t.Kind == types.DateKind && by.Months == 0 && by.Days == 0 {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.SEQUENCE_STEP", "A sequence of dates steps by a day at least.")
	}

	// Taking months at their shortest gives no fewer steps than there are.
	most, err := r.steps((28*int64(by.Months)+int64(by.Days))*datetime.Day + by.Micros)
	for i := int32(0); err == nil && int(i) <= most+1; i++ {
		passed := datetime.Interval{Months: i * by.Months, Days: i * by.Days, Micros: int64(i) * by.Micros}
		at, ok := datetime.AddInterval(r.start, passed, zone)
		if !ok || i > 0 && (direction == 0 || cmp.Compare(at, r.stop) == direction) {
			break
		}
		values = append(values, datetime.FloorDiv(at, unit))
	}
	return values, err
}
