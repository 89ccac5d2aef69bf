package chrono

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var conversions = []*fn.Def{
	toDate, toTimestamp,
	toDate.Trying("try_to_date", "to_date, with NULL for text that is not a date.",
		fn.Examples{"try_to_date('31.02.2024', 'dd.MM.yyyy')": "NULL"}),
	toTimestamp.Trying("try_to_timestamp", "to_timestamp, with NULL for text that is not a timestamp.",
		fn.Examples{"try_to_timestamp('noon')": "NULL"}),
	reader("to_timestamp_ltz", types.Timestamp, "Another name for to_timestamp.",
		fn.Examples{"to_timestamp_ltz('2024-07-04 09:30:00+02:00')": "2024-07-04 07:30:00"}),
	reader("to_timestamp_ntz", types.TimestampNTZ, "Text read as a TIMESTAMP_NTZ, as by CAST or in a pattern.",
		fn.Examples{"to_timestamp_ntz('4 Jul 2024', 'd MMM yyyy')": "2024-07-04 00:00:00"}),
	{
		Name:     "date_format",
		Doc:      "A timestamp written in a pattern of Java's letters, such as yyyy-MM-dd HH:mm:ss.",
		Examples: fn.Examples{"date_format('2024-07-04 15:05:00', 'EEEE h:mm a')": "Thursday 3:05 PM"},
		Args:     fn.Args(types.Timestamp, types.String),
		Result:   fn.Returns(types.String),
		Impl:     writing(1),
	},
	{
		Name: "from_unixtime",
		Doc:  "Seconds since 1970 written as a timestamp in a pattern.",
		Examples: fn.Examples{
			"from_unixtime(86400)":                  "1970-01-02 00:00:00",
			"from_unixtime(1720000000, 'MMM yyyy')": "Jul 2024",
		},
		Args:   fn.Args(types.Long, usualPattern),
		Result: fn.Returns(types.String),
		Impl:   writing(datetime.Second),
	},
	{
		Name:     "to_unix_timestamp",
		Doc:      "The seconds since 1970 of a timestamp, a date or text in a pattern.",
		Examples: fn.Examples{"to_unix_timestamp('02/01/1970', 'dd/MM/yyyy')": "86400"},
		Args:     fn.Args(textOrTime, exactPattern),
		Rewrite:  unixSeconds,
	},
	{
		Name:     "unix_timestamp",
		Doc:      "to_unix_timestamp, of the current time if there is no argument.",
		Examples: fn.Examples{"unix_timestamp('1970-01-01 00:01:40')": "100"},
		Args:     fn.Args(fn.Optional(textOrTime), exactPattern),
		Prepare: func(s *fn.Site) error {
			if len(s.Args) == 0 {
				s.Args = []plan.Expr{s.Call("current_timestamp"), usualPattern.Default}
			}
			return nil
		},
		Rewrite: unixSeconds,
	},
}

var (
	usualPattern = fn.Default(types.String, fn.Text("yyyy-MM-dd HH:mm:ss"))
	exactPattern = fn.Default(fn.ExactText, usualPattern.Default)
	textOrTime   = fn.Exactly("a string, a date or a timestamp",
		func(t *types.Type) bool { return t.Kind == types.StringKind || t.IsDatetime() }, types.String)
	readable = fn.OneOf(types.String, types.Date, types.Timestamp, types.TimestampNTZ)

	toDate = reader("to_date", types.Date, "Text read as a date, as by CAST or in a pattern.",
		fn.Examples{"to_date('04.07.2024', 'dd.MM.yyyy')": "2024-07-04"})
	toTimestamp = reader("to_timestamp", types.Timestamp, "Text read as a timestamp, as by CAST or in a pattern.",
		fn.Examples{"to_timestamp('7/4/2024 3:05 PM', 'M/d/yyyy h:mm a')": "2024-07-04 15:05:00"})
)

// unixSeconds takes a TIMESTAMP_NTZ to be in UTC.
func unixSeconds(s *fn.Site) plan.Expr {
	if s.Type(0).Kind == types.TimestampNTZKind {
		s.Env.Zone = time.UTC
	}
	return s.Call("unix_seconds", read(s, types.Timestamp))
}

func reader(name string, t *types.Type, doc string, examples fn.Examples) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.Any, fn.Optional(types.String)),
		Prepare: func(s *fn.Site) error {
			countsSeconds := t.Kind == types.TimestampKind && s.Type(0).IsNumeric()
			if !countsSeconds || len(s.Args) == 2 {
				s.Require(0, readable)
			}
			return nil
		},
		Rewrite: func(s *fn.Site) plan.Expr { return read(s, t) },
	}
}

// read converts the first argument to t: by the second, a pattern, if there is one and the first is text.
func read(s *fn.Site, t *types.Type) plan.Expr {
	if len(s.Args) == 1 || s.Type(0).Kind != types.StringKind {
		return s.Convert(s.Args[0], t)
	}

	// A faulty pattern is an error even where faulty text is not.
	check := func(pattern string) error {
		_, err := parseCompiler(s.Env, t)(pattern)
		return err
	}
	if pattern, ok := fn.LiteralText(s.Args[1]); ok {
		s.Fail(check(pattern))
	} else {
		s.Validate(1, "pattern", check)
	}

	parsed := t
	if t.Kind == types.DateKind {
		parsed = types.Timestamp
	}
	def := &fn.Def{Name: "gettimestamp", Args: fn.Args(fn.Any, fn.Any), Result: fn.Returns(parsed), Impl: parsing}
	return s.Convert(s.CallDef(def, s.Args...), t)
}

// parseCompiler returns what compiles the patterns for reading values of a type. Spark 2 had no TIMESTAMP_NTZ.
func parseCompiler(env plan.Env, t *types.Type) func(string) (*datetime.Pattern, error) {
	if env.LegacyTime && t.Kind != types.TimestampNTZKind {
		return datetime.Legacy{Now: env.Now}.CompileParse
	}
	return datetime.CompileParse
}

var parsing = fn.PerCall(func(c *plan.Call) fn.Impl {
	compile := parseCompiler(c.Env, c.T)
	return fn.Compiled(1, compile, func(p *datetime.Pattern, text string) (instant int64, err error) {
		var ok bool
		if c.T.Kind == types.TimestampKind {
			instant, ok = p.Parse(text, c.Env.Zone)
		} else {
			instant, _, ok = p.ParseLocal(text)
		}
		switch {
		case ok:
			return instant, nil
		case c.Env.Mode != plan.ANSI:
			return 0, fn.ErrNull // and no message is made for each dirty row
		default:
			return 0, sqlerr.New("CANNOT_PARSE_TIMESTAMP", "'%s' does not fit the pattern '%s'.", text, p).
				WithHint("Use try_to_timestamp to get NULL for such values.")
		}
	}).NullUnlessANSI()
})

// writing formats counts of a unit since 1970.
func writing(unit int64) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		var scratch fn.Scratch
		compile := datetime.CompileFormat
		if c.Env.LegacyTime {
			compile = datetime.Legacy{}.CompileFormat
		}
		return fn.Compiled(1, compile, func(p *datetime.Pattern, count int64) (string, error) {
			instant, _ := checked.Mul(count, unit)
			return scratch.Text(p.Append(scratch.Empty(), instant, c.Env.Zone)), nil
		}).Total()
	})
}
