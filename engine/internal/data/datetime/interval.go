package datetime

import (
	"fmt"
	"strconv"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Interval is a value of the calendar interval type, whose three parts never convert to each other.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// ErrIntervalOverflow reports an interval beyond what its type holds.
var ErrIntervalOverflow = sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "The interval is out of range.")

// UnitLength returns a year or month in months, and any other unit in microseconds.
func UnitLength(u types.Unit) int64 {
	return [...]int64{
		types.Year: 12, types.Month: 1,
		types.Day: Day, types.Hour: Hour, types.Minute: Minute, types.Second: Second,
	}[u]
}

// separatorBefore returns what stands before a unit's digits in '1-2' or '1 02:03:04'.
func separatorBefore(u types.Unit) byte {
	return [...]byte{types.Month: '-', types.Hour: ' ', types.Minute: ':', types.Second: ':'}[u]
}

// TruncateInterval drops from months or microseconds whatever is finer than the type t keeps.
func TruncateInterval(value int64, t *types.Type) int64 {
	if t.To == types.Second {
		return value
	}
	return value - value%UnitLength(t.To)
}

// FormatInterval spells months or microseconds as a literal of type t: INTERVAL '1 02' DAY TO HOUR.
func FormatInterval(value int64, t *types.Type) string {
	b := []byte("INTERVAL '")
	rest := uint64(value)
	if value < 0 {
		b = append(b, '-')
		rest = -rest
	}

	for u := t.From; u <= t.To; u++ {
		if u > t.From {
			b = append(b, separatorBefore(u))
		}
		length := uint64(UnitLength(u))
		width := 1
		if u > types.Day {
			width = 2
		}
		b = appendPadded(b, int64(rest/length), width)
		rest %= length
	}
	if t.To == types.Second {
		b = appendFraction(b, int64(rest))
	}

	return string(b) + "'" + strings.TrimPrefix(t.SQL(), "INTERVAL")
}

// FormatIntervalPlain spells months as 1-2, or microseconds as 1 02:03:04.000000000.
func FormatIntervalPlain(value int64, t *types.Type) string {
	sign := ""
	n := uint64(value)
	if value < 0 {
		sign = "-"
		n = -n
	}
	if t.Kind == types.YearMonthKind {
		return fmt.Sprintf("%s%d-%d", sign, n/12, n%12)
	}
	clock := int64(n % uint64(Day))
	return fmt.Sprintf("%s%d %02d:%02d:%02d.%06d000",
		sign, n/uint64(Day), clock/Hour, clock/Minute%60, clock/Second%60, clock%Second)
}

// String spells i as 1 years 2 days 3.5 seconds.
func (i Interval) String() string {
	var parts []string
	add := func(n int64, unit string) {
		if n != 0 {
			parts = append(parts, strconv.FormatInt(n, 10)+unit)
		}
	}

	add(int64(i.Months/12), " years")
	add(int64(i.Months%12), " months")
	add(int64(i.Days), " days")
	add(i.Micros/Hour, " hours")
	add(i.Micros%Hour/Minute, " minutes")

	if micros := i.Micros % Minute; micros != 0 || parts == nil {
		var b []byte
		if micros < 0 {
			b = append(b, '-')
			micros = -micros
		}
		parts = append(parts, string(appendFraction(appendPadded(b, micros/Second, 1), micros%Second))+" seconds")
	}
	return strings.Join(parts, " ")
}
