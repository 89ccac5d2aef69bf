// Package datetime is the calendar, zones and text of dates, timestamps and intervals.
//
// A date is days since 1970-01-01 in the proleptic Gregorian calendar. An instant is
// microseconds since that day began in UTC. A local time, as in TIMESTAMP_NTZ, counts
// microseconds in the same way on a wall clock.
package datetime

import (
	"time"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/sqlerr"
)

// Lengths of time in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// The calendar repeats every era of 400 years. Counting years from March puts leap days last.
const (
	daysPerEra        = 146097
	daysFromMarchZero = 719468
)

// ErrOverflow reports a date or timestamp beyond what its type holds.
var ErrOverflow = sqlerr.New("DATETIME_OVERFLOW", "The date or timestamp is out of range.")

// InRange turns the outcome of checked arithmetic on dates or timestamps into a value or ErrOverflow.
func InRange[T any](x T, fits bool) (T, error) {
	if !fits {
		return x, ErrOverflow
	}
	return x, nil
}

// FloorDiv divides by a positive y, rounding down.
func FloorDiv(x, y int64) int64 {
	if x%y < 0 {
		return x/y - 1
	}
	return x / y
}

// FloorMod returns x modulo a positive y, in [0, y).
func FloorMod(x, y int64) int64 {
	rest := x % y
	return rest + y&(rest>>63)
}

// Civil returns the year, month and day of a date.
func Civil(date int32) (year, month, day int) {
	days := int64(date) + daysFromMarchZero
	era := FloorDiv(days, daysPerEra)
	quarterDays := 4*uint32(days-era*daysPerEra) + 3
	century := quarterDays / daysPerEra
	quarterDays = quarterDays%daysPerEra | 3
	dayOfYear := quarterDays % 1461 / 4
	fromMarch := (5*dayOfYear + 2) / 153
	year = int(era)*400 + int(century*100+quarterDays/1461)
	day = int(dayOfYear-(153*fromMarch+2)/5) + 1
	if fromMarch >= 10 {
		return year + 1, int(fromMarch) - 9, day
	}
	return year, int(fromMarch) + 3, day
}

// Date returns the date of a year, month and day, and whether there is such a DATE.
func Date(year, month, day int) (int32, bool) {
	if month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month) {
		return 0, false
	}
	y := int64(year)
	fromMarch := int64(month+9) % 12
	if month <= 2 {
		y--
	}
	centuries := FloorDiv(y, 100)
	leapDays := y>>2 - centuries + centuries>>2
	return checked.Narrow[int32](365*y + leapDays + (153*fromMarch+2)/5 + int64(day) - 1 - daysFromMarchZero)
}

// DaysInMonth returns the length of a month.
func DaysInMonth(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int(monthLengths[month-1])
}

var monthLengths = [...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// Weekday returns the day of the week of a date.
func Weekday(date int32) time.Weekday {
	return time.Weekday(FloorMod(int64(date)+int64(time.Thursday), 7))
}

// DayOfYear returns a date's position in its year, from 1.
func DayOfYear(date int32) int { return utcMidnight(date).YearDay() }

// ISOWeek returns the ISO 8601 year and week of a date.
func ISOWeek(date int32) (year, week int) { return utcMidnight(date).ISOWeek() }

func utcMidnight(date int32) time.Time { return time.Unix(int64(date)*(Day/Second), 0).UTC() }

// AddMonths moves a date by whole months, stopping at the end of a shorter month.
func AddMonths(date int32, months int64) (int32, bool) {
	if months == 0 {
		return date, true
	}
	year, month, day := Civil(date)
	months += int64(year)*12 + int64(month) - 1
	year = int(FloorDiv(months, 12))
	month = int(FloorMod(months, 12)) + 1
	return Date(year, month, min(day, DaysInMonth(year, month)))
}

// Split returns the date of a local time, and the time since its midnight.
func Split(local int64) (date int32, clock int64) {
	return int32(FloorDiv(local, Day)), FloorMod(local, Day)
}

// Join is the inverse of Split, and reports whether the local time is in range.
func Join(date int32, clock int64) (int64, bool) {
	if date < 0 {
		// The earliest local time is later than its own midnight.
		return checked.MulAdd(int64(date)+1, Day, clock-Day)
	}
	return checked.MulAdd(int64(date), Day, clock)
}

// Clock returns the time since midnight, and whether a clock can show it.
func Clock(hour, minute, second, micros int) (int64, bool) {
	valid := uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
	return int64(hour)*Hour + int64(minute)*Minute + int64(second)*Second + int64(micros), valid
}

// AddInterval moves an instant by months and days on zone's wall clock, then by elapsed time.
func AddInterval(instant int64, by Interval, zone *time.Location) (int64, bool) {
	if by.Months != 0 || by.Days != 0 {
		offset := Offset(instant, zone)
		date, clock := Split(instant + offset)
		date, monthsFit := AddMonths(date, int64(by.Months))
		date, daysFit := checked.Add(date, by.Days)
		local, fits := Join(date, clock)
		if !monthsFit || !daysFit || !fits {
			return 0, false
		}
		instant = FromLocalPreferring(local, zone, offset)
	}
	return checked.Add(instant, by.Micros)
}

// HasNanoseconds reports whether a count of nanoseconds is not one of whole microseconds.
func HasNanoseconds(nanos int64) bool { return nanos%1000 != 0 }
