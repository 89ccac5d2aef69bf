package chrono

import (
	"math"
	"strings"
	"time"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var calendars = []*fn.Def{
	{
		Name:     "date_add",
		Aliases:  []string{"dateadd"},
		Doc:      "A date so many days later.",
		Examples: fn.Examples{"date_add('2024-02-27', 3)": "2024-03-01"},
		Args:     fn.Args(types.Date, fn.Any),
		Prepare:  requireDays,
		Result:   fn.Returns(types.Date),
		Spelling: fn.Named("date_add"),
		Impl:     fn.Row2(func(date, days int32) int32 { return date + days }),
	},
	{
		Name:     "date_sub",
		Doc:      "A date so many days earlier.",
		Examples: fn.Examples{"date_sub('2024-03-01', 1)": "2024-02-29"},
		Args:     fn.Args(types.Date, fn.Any),
		Prepare:  requireDays,
		Result:   fn.Returns(types.Date),
		Impl:     fn.Row2(func(date, days int32) int32 { return date - days }),
	},
	{
		Name:     "datediff",
		Aliases:  []string{"date_diff"},
		Doc:      "The days from the second date to the first.",
		Examples: fn.Examples{"datediff('2025-01-01', '2024-01-01')": "366"},
		Args:     fn.Args(types.Date, types.Date),
		Result:   fn.Returns(types.Int),
		Impl:     fn.Row2(func(end, start int32) int32 { return end - start }),
	},
	{
		Name:     "add_months",
		Doc:      "A date so many months later, or the last day of that month if it is shorter.",
		Examples: fn.Examples{"add_months('2024-03-31', -1)": "2024-02-29"},
		Args:     fn.Args(types.Date, types.Int),
		Result:   fn.Returns(types.Date),
		Impl: fn.Checked2(func(date, months int32) (int32, error) {
			return datetime.InRange(datetime.AddMonths(date, int64(months)))
		}).Total(),
	},
	{
		Name:     "last_day",
		Doc:      "The last day of a date's month.",
		Examples: fn.Examples{"last_day('2023-02-10')": "2023-02-28"},
		Args:     fn.Args(types.Date),
		Result:   fn.Returns(types.Date),
		Impl:     fn.Row1(lastDay),
	},
	{
		Name: "next_day",
		Doc: "The first date after the given one that falls on a weekday, " +
			"named in full or by two or three letters.",
		Examples: fn.Examples{"next_day('2024-07-04', 'Monday')": "2024-07-08"},
		Args:     fn.Args(types.Date, types.String),
		Result:   fn.Returns(types.Date),
		Impl:     fn.Compiled(1, weekdayNamed, nextDay).NullUnlessANSI(),
	},
	{
		Name: "months_between",
		Doc: "The months from the second timestamp to the first. A part of a month counts in 31sts, to 8 places " +
			"unless the last argument is false.",
		Examples: fn.Examples{
			"months_between('2024-04-30', '2024-02-29')": "2.0",
			"months_between('2024-02-16', '2024-01-01')": "1.48387097",
		},
		Args:   fn.Args(types.Timestamp, types.Timestamp, fn.Default(types.Boolean, plan.True)),
		Result: fn.Returns(types.Double),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return fn.Row3(func(end, start int64, rounded bool) float64 {
				months := monthsBetween(end, start, c.Env.Zone)
				if rounded {
					return math.Floor(months*1e8+0.5) / 1e8
				}
				return months
			})
		}),
	},
	{
		Name:     "timestampadd",
		Doc:      "A timestamp moved by so many of a unit, from MICROSECOND to YEAR.",
		Examples: fn.Examples{"timestampadd(HOUR, 30, TIMESTAMP'2024-07-04 20:00:00')": "2024-07-06 02:00:00"},
		Args:     fn.Args(fn.Constant(types.String), types.Long, anyTimestamp),
		Prepare:  requireUnit,
		Result:   fn.SameAs(2),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			zone := c.Env.ZoneOf(c.T)
			u := unitOf(c)
			return fn.Checked3(func(_ string, n, instant int64) (int64, error) {
				return datetime.InRange(u.add(instant, n, zone))
			}).Total()
		}),
	},
	{
		Name:     "timestampdiff",
		Doc:      "How many whole units, from MICROSECOND to YEAR, pass from the first timestamp to the second.",
		Examples: fn.Examples{"timestampdiff(MONTH, DATE'2024-01-31', DATE'2024-04-30')": "2"},
		Args:     fn.Args(fn.Constant(types.String), types.Timestamp, types.Timestamp),
		Prepare:  requireUnit,
		Result:   fn.Returns(types.Long),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			u := unitOf(c)
			return fn.Row3(func(_ string, start, end int64) int64 {
				return u.between(datetime.ToLocal(start, c.Env.Zone), datetime.ToLocal(end, c.Env.Zone))
			})
		}),
	},
}

// requireDays takes what widens to INT, and strings: outside ANSI mode, only constants that spell an INT.
func requireDays(s *fn.Site) error {
	switch t := s.Type(1); {
	case t.Kind == types.StringKind && !s.Env.ANSI && plan.Foldable(s.Args[1]):
		if _, err := cast.Value(s.Value(1), t, types.Int, plan.Env{Mode: plan.ANSI}); err != nil {
			return sqlerr.New("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER",
				"The days of `%s` must be a whole number.", s.Name)
		}
	case t.Kind == types.StringKind && s.Env.ANSI:
	case !coerce.Lossless(t, types.Int):
		return s.WrongType(1, "INT, SMALLINT or TINYINT")
	}
	s.CastArg(1, types.Int)
	return nil
}

func lastDay(date int32) int32 {
	year, month, day := datetime.Civil(date)
	return date + int32(datetime.DaysInMonth(year, month)-day)
}

func weekdayNamed(name string) (time.Weekday, error) {
	for day := range time.Saturday + 1 {
		full := day.String()
		if strings.EqualFold(name, full) || strings.EqualFold(name, full[:3]) || strings.EqualFold(name, full[:2]) {
			return day, nil
		}
	}
	return 0, sqlerr.New("ILLEGAL_DAY_OF_WEEK", "'%s' is not a day of the week.", name)
}

func nextDay(day time.Weekday, date int32) (int32, error) {
	return date + 1 + int32(day-datetime.Weekday(date)+6)%7, nil
}

func monthNumber(date int32) int64 {
	year, month, _ := datetime.Civil(date)
	return int64(year)*12 + int64(month)
}

func monthsBetween(end, start int64, zone *time.Location) float64 {
	endDate := datetime.DateOf(end, zone)
	startDate := datetime.DateOf(start, zone)
	months := float64(monthNumber(endDate) - monthNumber(startDate))
	if dayOf(endDate) == dayOf(startDate) || endDate == lastDay(endDate) && startDate == lastDay(startDate) {
		return months
	}
	secondsIntoMonth := func(instant int64, date int32) int64 {
		midnight, _ := datetime.Midnight(date, zone)
		return (int64(dayOf(date))*datetime.Day + instant - midnight) / datetime.Second
	}
	seconds := secondsIntoMonth(end, endDate) - secondsIntoMonth(start, startDate)
	return months + float64(seconds)/float64(31*datetime.Day/datetime.Second)
}

// unit is a length of time that has exactly one part.
type unit datetime.Interval

var units = map[string]unit{
	"YEAR": {Months: 12}, "QUARTER": {Months: 3}, "MONTH": {Months: 1},
	"WEEK": {Days: 7}, "DAY": {Days: 1}, "DAYOFYEAR": {Days: 1},
	"HOUR": {Micros: datetime.Hour}, "MINUTE": {Micros: datetime.Minute}, "SECOND": {Micros: datetime.Second},
	"MILLISECOND": {Micros: datetime.Millisecond}, "MICROSECOND": {Micros: 1},
}

func requireUnit(s *fn.Site) error {
	if name, _ := s.Value(0).(string); units[strings.ToUpper(name)] == (unit{}) {
		return sqlerr.New("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"The first argument of `%s` must be a unit such as DAY.", s.Name)
	}
	return nil
}

// unitOf returns the unit that requireUnit has checked.
func unitOf(c *plan.Call) unit {
	name, _ := fn.LiteralText(c.Args[0])
	return units[strings.ToUpper(name)]
}

func (u unit) add(instant, n int64, zone *time.Location) (int64, bool) {
	if u.Micros != 0 {
		return checked.MulAdd(n, u.Micros, instant)
	}
	count, narrow := checked.Narrow[int32](n)
	months, monthsFit := checked.Mul(count, u.Months)
	days, daysFit := checked.Mul(count, u.Days)
	moved, ok := datetime.AddInterval(instant, datetime.Interval{Months: months, Days: days}, zone)
	return moved, narrow && monthsFit && daysFit && ok
}

// between counts whole units from one local time to another.
func (u unit) between(start, end int64) int64 {
	if u.Months == 0 {
		return (end - start) / (u.Micros + int64(u.Days)*datetime.Day)
	}
	startDate, startClock := datetime.Split(start)
	endDate, endClock := datetime.Split(end)
	if endDate > startDate && endClock < startClock {
		endDate--
	} else if endDate < startDate && endClock > startClock {
		endDate++
	}
	packed := func(date int32) int64 { return 32*monthNumber(date) + int64(dayOf(date)) }
	return (packed(endDate) - packed(startDate)) / 32 / int64(u.Months)
}
