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

// Julian years are counted from March, so that each fourth ends with the leap day. Both calendars agree on 200-03-01.
const march200, fourYears = -646420, 4*365 + 1

// RebaseDate returns the date that has the same year, month and day as one of the hybrid calendar.
func RebaseDate(hybrid int32) int32 {
	if hybrid >= GregorianStart {
		return hybrid
	}
	days := int64(hybrid) - march200
	years := FloorDiv(4*days+3, fourYears)
	dayOfYear := days - FloorDiv(years*fourYears, 4)
	march := time.Date(200+int(years), time.March, 1, 0, 0, 0, 0, time.UTC)
	return int32(FloorDiv(march.UnixMicro(), Day) + dayOfYear)
}

// HybridDate is the inverse of RebaseDate. The ten days that the hybrid calendar skips become the one after them.
func HybridDate(date int32) int32 {
	if date >= GregorianStart {
		return date
	}
	year, month, day := Civil(date)
	years, months := int64(year-200), int64(month-3)
	if months < 0 {
		years--
		months += 12
	}
	dayOfYear := (153*months+2)/5 + int64(day-1)
	return int32(min(march200+FloorDiv(years*fourYears, 4)+dayOfYear, int64(GregorianStart)))
}

// LegacyZone is a zone as old Java knows it.
type LegacyZone struct {
	*time.Location
	standard int64
}

// LegacyZoneOf returns that of a zone.
func LegacyZoneOf(zone *time.Location) LegacyZone {
	// Spark's tables for this were made in 2020, and summer time is never below the standard.
	standard := int64(math.MaxInt64)
	for month := time.January; month <= time.December; month++ {
		standard = min(standard, Offset(time.Date(2020, month, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), zone))
	}
	return LegacyZone{zone, standard}
}

// Offset returns how far ahead of UTC old Java takes the zone to be at an instant.
func (z LegacyZone) Offset(legacy int64) int64 {
	if legacy < ZonesStart {
		return z.standard
	}
	return Offset(legacy, z.Location)
}

// Rebase returns the instant that shows the same date and time as one of old Java's.
// Unless isHybrid, its days are already counted as today's calendar does.
func (z LegacyZone) Rebase(legacy int64, isHybrid bool) int64 {
	if legacy >= ZonesStart {
		return legacy
	}
	date, clock := Split(legacy + z.standard)
	if isHybrid {
		date = RebaseDate(date)
	}
	return FromLocalPreferring(int64(date)*Day+clock, z.Location, z.standard)
}

// Legacy is the inverse of Rebase.
func (z LegacyZone) Legacy(instant int64, isHybrid bool) int64 {
	if instant >= ZonesStart {
		return instant
	}
	date, clock := Split(ToLocal(instant, z.Location))
	if isHybrid {
		date = HybridDate(date)
	}
	return int64(date)*Day + clock - z.standard
}

// TimestampRebaser returns what RebaseDate is for the instants that were written in a zone.
func TimestampRebaser(zone *time.Location) func(hybrid int64) int64 {
	legacy := LegacyZoneOf(zone)
	return func(hybrid int64) int64 { return legacy.Rebase(hybrid, true) }
}

// FromInt96 reads Impala's timestamp of twelve bytes: the nanosecond of the day, then the Julian day number.
func FromInt96(stored []byte) int64 {
	const epoch = 2440588
	nanos := int64(binary.LittleEndian.Uint64(stored))
	day := int64(int32(binary.LittleEndian.Uint32(stored[8:])))
	return (day-epoch)*Day + nanos/1000
}
