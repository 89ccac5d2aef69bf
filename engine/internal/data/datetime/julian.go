package datetime

import (
	"encoding/binary"
	"math"
	"time"
)

// Spark 2 and Hive counted time as old Java does: by the Julian calendar until October 1582, and with a
// zone's modern standard offset until 1900.
// To rebase such a count is to keep the date and time that it was meant to show.
const (
	// GregorianStart is 1582-10-15. No later date needs rebasing.
	GregorianStart int32 = -141427
	// ZonesStart is 1900-01-01T00:00Z. No later instant needs rebasing.
	ZonesStart = -25567 * Day
)

// RebaseDate returns the date that has the same year, month and day as one of the hybrid calendar.
func RebaseDate(hybrid int32) int32 {
	if hybrid >= GregorianStart {
		return hybrid
	}
	// Years are counted from March, so that each fourth ends with the leap day. Both calendars agree on 200-03-01.
	const march200, fourYears = -646420, 4*365 + 1
	days := int64(hybrid) - march200
	years := FloorDiv(4*days+3, fourYears)
	dayOfYear := days - FloorDiv(years*fourYears, 4)
	march := time.Date(200+int(years), time.March, 1, 0, 0, 0, 0, time.UTC)
	return int32(FloorDiv(march.UnixMicro(), Day) + dayOfYear)
}

// TimestampRebaser returns what does the same for the instants that were written in a zone.
func TimestampRebaser(zone *time.Location) func(hybrid int64) int64 {
	// Spark's tables for this were made in 2020, and summer time is never below the standard.
	standard := int64(math.MaxInt64)
	for month := time.January; month <= time.December; month++ {
		standard = min(standard, Offset(time.Date(2020, month, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), zone))
	}
	return func(hybrid int64) int64 {
		if hybrid >= ZonesStart {
			return hybrid
		}
		date, clock := Split(hybrid + standard)
		return FromLocalPreferring(int64(RebaseDate(date))*Day+clock, zone, standard)
	}
}

// FromInt96 reads Impala's timestamp of twelve bytes: the nanosecond of the day, then the Julian day number.
func FromInt96(stored []byte) int64 {
	const epoch = 2440588
	nanos := int64(binary.LittleEndian.Uint64(stored))
	day := int64(int32(binary.LittleEndian.Uint32(stored[8:])))
	return (day-epoch)*Day + nanos/1000
}
