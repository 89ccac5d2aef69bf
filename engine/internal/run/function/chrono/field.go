// Package chrono holds the functions of dates, timestamps and intervals.
package chrono

import (
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(fields, clocks, calendars, truncations, makers, conversions, epochs, zones, windows)

var anyTimestamp = fn.OneOf(types.Timestamp, types.TimestampNTZ)

var fields = []*fn.Def{
	year, quarter, month, weekOfYear, day, dayOfWeek, dayOfYear, hour, minute,
	dateField("weekday", "The day of the week of a date, from 0 for Monday.", "0", func(date int32) int {
		return isoWeekday(date) - 1
	}),
	clockField("second", "The whole seconds of a timestamp's minute.", "59", func(clock int64) int32 {
		return int32(clock / datetime.Second % 60)
	}),
	{
		Name:     "dayname",
		Doc:      "The first three letters of a date's weekday.",
		Examples: fn.Examples{"dayname('2024-07-04')": "Thu"},
		Args:     fn.Args(types.Date),
		Result:   fn.Returns(types.String),
		Impl:     fn.Row1(func(date int32) string { return datetime.Weekday(date).String()[:3] }),
	},
	{
		Name:     "monthname",
		Doc:      "The first three letters of a date's month.",
		Examples: fn.Examples{"monthname('2024-07-04')": "Jul"},
		Args:     fn.Args(types.Date),
		Result:   fn.Returns(types.String),
		Impl:     fn.Row1(func(date int32) string { return time.Month(monthOf(date)).String()[:3] }),
	},
	{
		Name:    "extract",
		Aliases: []string{"date_part", "datepart"},
		Doc: "A field of a date, timestamp or interval: " +
			"YEAR, YEAROFWEEK, QUARTER, MONTH, WEEK, DAY, DOW, DOW_ISO, DOY, HOUR, MINUTE or SECOND.",
		Examples: fn.Examples{
			"extract(QUARTER FROM DATE'2024-07-04')":                "3",
			"date_part('second', TIMESTAMP'2024-07-04 10:20:30.5')": "30.500000",
		},
		Args:    fn.Args(fn.Any, fn.Any),
		Rewrite: extract,
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			if c.Name == "date_part" || style == plan.PlanStyle {
				return fn.Named(c.Name)(c, args, style)
			}
			return c.Name + "(" + args[0] + " FROM " + args[1] + ")"
		},
	},
}

var (
	year = dateField("year", "The year of a date.", "2024", func(date int32) int {
		year, _, _ := datetime.Civil(date)
		return year
	})
	quarter = dateField("quarter", "The quarter of a date, from 1 to 4.", "4", func(date int32) int {
		return (monthOf(date) + 2) / 3
	})
	month      = dateField("month", "The month of a date, from 1 to 12.", "12", monthOf)
	weekOfYear = dateField("weekofyear", "The ISO 8601 week of a date.", "1", func(date int32) int {
		_, week := datetime.ISOWeek(date)
		return week
	})
	day       = dateField("day", "The day of the month of a date.", "30", dayOf, "dayofmonth")
	dayOfWeek = dateField("dayofweek", "The day of the week of a date, from 1 for Sunday.", "2", func(date int32) int {
		return int(datetime.Weekday(date)) + 1
	})
	dayOfYear = dateField("dayofyear", "The day of the year of a date, from 1.", "365", datetime.DayOfYear)
	hour      = clockField("hour", "The hour of a timestamp, from 0 to 23.", "21", func(clock int64) int32 {
		return int32(hoursOf(clock))
	})
	minute = clockField("minute", "The minute of a timestamp's hour.", "5", func(clock int64) int32 {
		return int32(minutesOf(clock))
	})
)

func monthOf(date int32) int {
	_, month, _ := datetime.Civil(date)
	return month
}

func dayOf(date int32) int {
	_, _, day := datetime.Civil(date)
	return day
}

func isoWeekday(date int32) int { return int(datetime.Weekday(date)+6)%7 + 1 }

// dateField describes a field of a date; example is its value on 30 December 2024.
func dateField(name, doc, example string, of func(date int32) int, aliases ...string) *fn.Def {
	return &fn.Def{
		Name:     name,
		Aliases:  aliases,
		Doc:      doc,
		Examples: fn.Examples{name + "(DATE'2024-12-30')": example},
		Args:     fn.Args(types.Date),
		Result:   fn.Returns(types.Int),
		Impl:     fn.Row1(func(date int32) int32 { return int32(of(date)) }),
	}
}

// clockField describes a field of the time of day; example is its value at 21:05:59.5.
func clockField(name, doc, example string, of func(sinceMidnight int64) int32) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: fn.Examples{name + "('2024-12-30 21:05:59.5')": example},
		Args:     fn.Args(anyTimestamp),
		Result:   fn.Returns(types.Int),
		Impl:     onClock(of),
	}
}

func onClock[R any](f func(sinceMidnight int64) R) fn.Impl {
	return fn.PerCall(func(c *plan.Call) fn.Impl {
		zone := c.Env.ZoneOf(c.Args[0].Type())
		return fn.Row1(func(instant int64) R {
			return f(datetime.FloorMod(datetime.ToLocal(instant, zone), datetime.Day))
		})
	})
}

var fieldSynonyms = map[string][]string{
	"year": {"y", "years", "yr", "yrs"}, "quarter": {"qtr"}, "month": {"mon", "mons", "months"}, "week": {"w", "weeks"},
	"day": {"d", "days"}, "dayofweek": {"dow"}, "dayofweek_iso": {"dow_iso"}, "hour": {"h", "hours", "hr", "hrs"},
	"minute": {"m", "min", "mins", "minutes"}, "second": {"s", "sec", "seconds", "secs"},
}

var secondsType = types.Decimal(8, 6)

func secondsOf(micros int64) decimal.Int128 { return decimal.FromInt64(micros % datetime.Minute) }

func part(name string, from any, to *types.Type, impl fn.Impl) *fn.Def {
	return &fn.Def{Name: name, Args: fn.Args(from), Result: fn.Returns(to), Impl: impl}
}

var datetimeFields = map[string]*fn.Def{
	"year": year, "quarter": quarter, "month": month, "week": weekOfYear,
	"day": day, "dayofweek": dayOfWeek, "doy": dayOfYear,
	"hour": hour, "minute": minute, "second": part("secondwithfraction", anyTimestamp, secondsType, onClock(secondsOf)),
	"dayofweek_iso": dateField("dayofweek_iso", "", "", isoWeekday),
	"yearofweek": dateField("yearofweek", "", "", func(date int32) int {
		year, _ := datetime.ISOWeek(date)
		return year
	}),
}

var intervalFields = map[types.Kind]map[string]*fn.Def{
	types.YearMonthKind: {
		"year": part("extractansiintervalyears", fn.Any, types.Int,
			fn.Row1(func(months int32) int32 { return months / 12 })),
		"month": part("extractansiintervalmonths", fn.Any, types.Byte,
			fn.Row1(func(months int32) int8 { return int8(months % 12) })),
	},
	types.DayTimeKind: {
		"day": part("extractansiintervaldays", fn.Any, types.Int,
			fn.Row1(func(micros int64) int32 { return int32(micros / datetime.Day) })),
		"hour":   part("extractansiintervalhours", fn.Any, types.Byte, fn.Row1(hoursOf)),
		"minute": part("extractansiintervalminutes", fn.Any, types.Byte, fn.Row1(minutesOf)),
		"second": part("extractansiintervalseconds", fn.Any, secondsType, fn.Row1(secondsOf)),
	},
	types.CalendarIntervalKind: {
		"year": part("extractintervalyears", fn.Any, types.Int,
			fn.Row1(func(i datetime.Interval) int32 { return i.Months / 12 })),
		"month": part("extractintervalmonths", fn.Any, types.Byte,
			fn.Row1(func(i datetime.Interval) int8 { return int8(i.Months % 12) })),
		"day": part("extractintervaldays", fn.Any, types.Int,
			fn.Row1(func(i datetime.Interval) int32 { return i.Days + int32(i.Micros/datetime.Day) })),
		"hour": part("extractintervalhours", fn.Any, types.Byte,
			fn.Row1(func(i datetime.Interval) int8 { return hoursOf(i.Micros) })),
		"minute": part("extractintervalminutes", fn.Any, types.Byte,
			fn.Row1(func(i datetime.Interval) int8 { return minutesOf(i.Micros) })),
		"second": part("extractintervalseconds", fn.Any, secondsType,
			fn.Row1(func(i datetime.Interval) decimal.Int128 { return secondsOf(i.Micros) })),
	},
}

func hoursOf(micros int64) int8   { return int8(micros / datetime.Hour % 24) }
func minutesOf(micros int64) int8 { return int8(micros / datetime.Minute % 60) }

func extract(s *fn.Site) plan.Expr {
	if kind := s.Type(0).Kind; !plan.Foldable(s.Args[0]) || kind != types.StringKind && kind != types.NullKind {
		s.Fail(sqlerr.New("NON_FOLDABLE_ARGUMENT", "The field of `%s` must be a constant string.", s.Name))
	}
	written, ok := s.Value(0).(string)
	if !ok {
		return plan.Lit(nil, types.Double)
	}

	name := strings.ToLower(written)
	source := s.Type(1)
	available := datetimeFields
	for canonical, synonyms := range fieldSynonyms {
		if slices.Contains(synonyms, name) {
			name = canonical
		}
	}

	if source.IsInterval() {
		available = intervalFields[source.Kind]
	}
	spanned := source.Kind != types.YearMonthKind && source.Kind != types.DayTimeKind
	for u := source.From; u <= source.To; u++ {
		spanned = spanned || u.String() == name
	}

	if available[name] == nil || !spanned {
		s.Fail(sqlerr.New("INVALID_EXTRACT_FIELD", "%s has no field `%s`.", source.SQL(), written))
		return nil
	}
	return s.CallDef(available[name], s.Args[1])
}
