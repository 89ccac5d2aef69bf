package chrono

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var truncations = []*fn.Def{
	{
		Name:     "trunc",
		Doc:      "The first day of a date's 'year', 'quarter', 'month' or 'week'; NULL for another unit.",
		Examples: fn.Examples{"trunc('2024-08-15', 'quarter')": "2024-07-01"},
		Args:     fn.Args(types.Date, types.String),
		Result:   fn.Returns(types.Date),
		Impl: fn.Compiled(1, truncationUnit, func(u unit, date int32) (int32, error) {
			if u.Months == 0 && u.Days != 7 {
				return 0, fn.ErrNull
			}
			return u.firstDay(date), nil
		}).Safe(),
	},
	{
		Name:     "date_trunc",
		Doc:      "The start of a timestamp's unit, from 'microsecond' to 'year'; NULL for an unknown unit.",
		Examples: fn.Examples{"date_trunc('hour', '2024-08-15 09:41:07')": "2024-08-15 09:00:00"},
		Args:     fn.Args(types.String, types.Timestamp),
		Result:   fn.Returns(types.Timestamp),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			zone := c.Env.Zone
			return fn.Compiled(0, truncationUnit, func(u unit, instant int64) (int64, error) {
				if u.Micros == 0 {
					return datetime.InRange(datetime.Midnight(u.firstDay(datetime.DateOf(instant, zone)), zone))
				}
				offset := datetime.Offset(instant, zone)
				local := datetime.FloorDiv(instant+offset, u.Micros) * u.Micros
				return datetime.FromLocalPreferring(local, zone, offset), nil
			}).Safe()
		}),
	},
}

var truncationSynonyms = map[string]string{
	"YYYY": "YEAR", "YY": "YEAR", "MM": "MONTH", "MON": "MONTH", "DD": "DAY", "DAYOFYEAR": "",
}

func truncationUnit(name string) (unit, error) {
	name = strings.ToUpper(name)
	if canonical, ok := truncationSynonyms[name]; ok {
		name = canonical
	}
	if u, ok := units[name]; ok {
		return u, nil
	}
	return unit{}, fn.ErrNull
}

// firstDay returns the start of the day, week, month, quarter or year that holds a date.
func (u unit) firstDay(date int32) int32 {
	switch u.Days {
	case 1:
		return date
	case 7:
		return date - int32(isoWeekday(date)-1)
	}
	year, month, _ := datetime.Civil(date)
	first, _ := datetime.Date(year, month-(month-1)%int(u.Months), 1)
	return first
}
