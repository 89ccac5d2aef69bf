package chrono

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const visits = " FROM VALUES ('2024-07-04 09:01:00'), ('2024-07-04 09:08:00'), ('2024-07-04 09:25:00') AS visits(at) "

// The analyzer replaces window and session_window with the hidden functions here and some operators.
var windows = []*fn.Def{
	{
		Name: "window",
		Doc: "The span of time, with a start and an end, that holds a timestamp. " +
			"Spans have a length, and may have a shorter slide, " +
			"so that they overlap and a row is repeated for each, and an offset from the start of 1970.",
		Examples: fn.Examples{
			"SELECT minute(window.start), count(*)" + visits +
				"GROUP BY window(at, '10 minutes') ORDER BY 1": "0\t2\n20\t1",
		},
		Args:    fn.Args(fn.Repeated(fn.Any)),
		Rewrite: misplaced,
	},
	{
		Name: "session_window",
		Doc: "In GROUP BY, the span of a run of timestamps that are at most a gap apart. " +
			"It ends a gap after the last.",
		Examples: fn.Examples{
			"SELECT minute(session_window.end), count(*)" + visits +
				"GROUP BY session_window(at, '10 minutes') ORDER BY 1": "18\t2\n35\t1",
		},
		Args:    fn.Args(fn.Repeated(fn.Any)),
		Rewrite: misplaced,
	},
	{
		Name: "window_time",
		Doc:  "The last instant of a window, a microsecond before its end.",
		Examples: fn.Examples{
			"SELECT window_time(window) FROM (SELECT window" + visits +
				"GROUP BY window(at, '1 hour'))": "2024-07-04 09:59:59.999999",
		},
		Args: fn.Args(fn.Exactly("a window", isWindow, nil)),
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Call("-", s.Call("[]", s.Args[0], fn.Text("end")), plan.Lit(int64(1), types.DayTime))
		},
	},
	{
		Name:    "time windows",
		Hidden:  true,
		Inline:  true,
		Args:    fn.Args(fn.Any, lengthOfTime, fn.Optional(lengthOfTime), fn.Optional(lengthOfTime)),
		Rewrite: fixedWindows,
	},
	{
		Name:   "session span",
		Hidden: true,
		Inline: true,
		Args:   fn.Args(anyTimestamp, gap),
		Rewrite: func(s *fn.Site) plan.Expr {
			if s.Type(1).Kind == types.StringKind {
				s.CastArg(1, types.CalendarInterval)
			}
			return s.Call("named_struct", fn.Text("start"), s.Args[0], fn.Text("end"), s.Call("+", s.Args...))
		},
	},
}

// lengthOfTime is an interval in words, or a count of microseconds.
var lengthOfTime = fn.Constant(fn.OneOf(types.String, types.Int, types.Long))

var gap = fn.Exactly("an interval",
	fn.IsKind(types.CalendarIntervalKind, types.DayTimeKind, types.StringKind), types.CalendarInterval)

func misplaced(s *fn.Site) plan.Expr {
	s.Fail(sqlerr.NotImplemented("`%s` outside a SELECT list or GROUP BY", s.Name))
	return nil
}

func isWindow(t *types.Type) bool {
	return len(t.Fields) == 2 && t.Fields[0].Name == "start" &&
		t.Fields[1].Name == "end" && t.Fields[1].Type.IsDatetime()
}

const maxOverlap = 100_000

// fixedWindows gives a STRUCT, or an ARRAY of them if the windows overlap.
func fixedWindows(s *fn.Site) plan.Expr {
	if isWindow(s.Type(0)) {
		s.Args[0] = s.Call("window_time", s.Args[0])
	}
	s.Require(0, anyTimestamp)
	length := microsIn(s, 1, 0)
	slide := microsIn(s, 2, length)
	offset := microsIn(s, 3, 0)
	switch {
	case length <= 0 || slide <= 0:
		s.Fail(s.Mismatch("VALUE_OUT_OF_RANGE", "the length and the slide must be positive"))
	case slide > length || max(offset, -offset) >= slide:
		s.Fail(s.Mismatch("PARAMETER_CONSTRAINT_VIOLATION",
			"the slide must be at most the length, and the offset less than the slide"))
	case length/slide > maxOverlap:
		s.Fail(s.Mismatch("VALUE_OUT_OF_RANGE", "more than %d windows would overlap", maxOverlap))
	}

	t := s.Type(0)
	lastStart := func(at int64) int64 { return at - datetime.FloorMod(at-offset, slide) }
	// The bounds are arguments so that windows which differ are not taken for equal.
	args := []plan.Expr{
		s.Args[0], plan.Lit(length, types.Long), plan.Lit(slide, types.Long), plan.Lit(offset, types.Long),
	}
	bound := func(name string, result *types.Type, impl fn.Impl) plan.Expr {
		def := &fn.Def{Name: name, Args: fn.Args(fn.Repeated(fn.Any)), Result: fn.Returns(result), Impl: impl}
		return s.CallDef(def, args...)
	}

	window := s.Call("named_struct",
		fn.Text("start"), bound("window_start", t, fn.Row1(lastStart)),
		fn.Text("end"), bound("window_end", t, fn.Row1(func(at int64) int64 { return lastStart(at) + length })))
	if slide == length {
		return window
	}

	return bound("windows", types.Array(window.Type(), false), fn.Columns(func(in fn.Input, out *vec.Vector) error {
		out.AddNulls(in.Args[0])
		windows := out.Kids[0]
		for i, at := range vec.Values[int64](in.Args[0]) {
			if out.IsNull(i) {
				continue
			}
			last := lastStart(at)
			n := int((length-(at-last)-1)/slide) + 1
			first := windows.Extend(n)
			starts, ends := vec.Values[int64](windows.Kids[0])[first:], vec.Values[int64](windows.Kids[1])[first:]
			for w := range n {
				starts[w] = last - int64(w)*slide
				ends[w] = starts[w] + length
			}
			vec.Values[vec.Span](out)[i] = vec.Span{Off: uint32(first), Len: uint32(n)}
			if err := fn.CheckBatch(in, out); err != nil {
				return err
			}
		}
		return nil
	}).Strict().Total().Safe())
}

// microsIn reads argument i, if there is one, as a length of time.
func microsIn(s *fn.Site, i int, otherwise int64) int64 {
	if i >= len(s.Args) {
		return otherwise
	}
	if value := s.Value(i); value != nil && s.Type(i).IsIntegral() {
		return cast.Integer(value)
	}
	written, _ := s.Value(i).(string)
	interval, err := datetime.ParseInterval(written)
	if err != nil || interval.Months != 0 {
		s.Fail(sqlerr.New("CANNOT_PARSE_INTERVAL",
			"'%s' is not a fixed length of time, such as '10 minutes'.", written))
	}
	return int64(interval.Days)*datetime.Day + interval.Micros
}
