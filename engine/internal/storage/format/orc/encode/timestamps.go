package encode

import (
	"cmp"
	"fmt"
	"iter"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/sqlerr"
)

// ORC cannot hold a fraction of the last second before 1970 in UTC: Java writes it a second late. But a stripe names
// the zone of its writer's clock, and readers keep what that showed. In another zone the same time is another instant.
var errWrongClock = sqlerr.New("TASK_WRITE_FAILED",
	"ORC cannot hold all of these timestamps together, as some lie within the last second of an hour in late 1969.")

// clocks yields the zones to try: the file's, and then some whose offsets never change.
func (f *File) clocks() iter.Seq[datetime.LegacyZone] {
	return func(yield func(datetime.LegacyZone) bool) {
		zone := f.Zone
		for hours := -14; yield(zone) && hours <= 12; hours++ {
			// The sign of such a name is the opposite of its offset's.
			zone = datetime.LegacyZoneOf(time.FixedZone(fmt.Sprintf("Etc/GMT%+d", hours), -hours*3600))
		}
	}
}

func (e *stripeEncoder) addTimestamps(c *column, instants []int64) {
	seconds, nanos := make([]int64, len(instants)), make([]int64, len(instants))
	shown := make([]int64, len(instants)) // in milliseconds
	epoch := datetime.FromLocal(meta.Epoch*datetime.Second, e.clock.Location) / datetime.Second
	for i, instant := range instants {
		local := datetime.ToLocal(instant, e.Zone.Location)
		shown[i] = datetime.FloorDiv(local, datetime.Millisecond)
		stored := e.Zone.Legacy(instant, false)
		isHeld := true
		if e.clock != e.Zone {
			stored = local - e.clock.Offset(local)
			isHeld = datetime.FromLocal(local, e.Zone.Location) == instant
		}

		second, micros := datetime.FloorDiv(stored, datetime.Second), datetime.FloorMod(stored, datetime.Second)
		if second < 0 && micros >= datetime.Millisecond { // readers take a second off
			second++
			isHeld = isHeld && second < 0
		}
		if !isHeld {
			e.err = cmp.Or(e.err, error(errWrongClock))
		}
		seconds[i] = second - epoch
		nanos[i] = withoutZeros(micros * 1000)
	}
	e.addIntegers(c, meta.Data, seconds, signed)
	e.addIntegers(c, meta.Secondary, nanos, unsigned)
	c.boundWords(shown)
}

// withoutZeros drops those at the end of whole microseconds' nanoseconds. Three bits then count all but one of them.
func withoutZeros(nanos int64) int64 {
	if nanos == 0 {
		return 0
	}
	digits, dropped := nanos/100, int64(1)
	for digits%10 == 0 && dropped < 7 {
		digits /= 10
		dropped++
	}
	return digits<<3 | dropped
}
