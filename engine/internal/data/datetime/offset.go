package datetime

import (
	"sync/atomic"
	"time"
	"unsafe"
)

// Package time searches a zone's transitions at each call, and past the last one it parses the zone's rule again.
// So time is cut into blocks of about 13 days, and what is found for one is kept.

// block is a zone's offsets during the instants that share their leading bits.
type block struct {
	zone          *time.Location
	number        int64
	change        int64 // the first instant of after
	before, after int64
	irregular     bool // it may hold more than one change
}

const blockBits = 40

// knownBlocks has room for 280 years of one zone. A block takes the place of any other with its slot.
var knownBlocks [1 << 13]atomic.Pointer[block]

// Offset returns how far zone's clocks are ahead of UTC at an instant, in microseconds.
func Offset(instant int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	return cachedOffset(instant, zone)
}

func cachedOffset(instant int64, zone *time.Location) int64 {
	const scatter = 0x9e3779b97f4a7c15
	number := instant >> blockBits
	firstSlot := uint64(uintptr(unsafe.Pointer(zone))) * scatter >> 32
	slot := &knownBlocks[(firstSlot+uint64(number))%uint64(len(knownBlocks))]
	b := slot.Load()
	if b == nil || b.zone != zone || b.number != number {
		b = newBlock(number, zone)
		slot.Store(b)
	}

	switch {
	case b.irregular:
		return lookUpOffset(instant, zone)
	case instant < b.change:
		return b.before
	default:
		return b.after
	}
}

func lookUpOffset(instant int64, zone *time.Location) int64 {
	_, seconds := time.UnixMicro(instant).In(zone).Zone()
	return int64(seconds) * Second
}

func newBlock(number int64, zone *time.Location) *block {
	first := number << blockBits
	last := first | (1<<blockBits - 1)
	b := &block{zone: zone, number: number, before: lookUpOffset(first, zone), after: lookUpOffset(last, zone)}
	isPastBlock := func(end time.Time) bool { return end.IsZero() || end.After(time.UnixMicro(last)) }

	_, change := time.UnixMicro(first).In(zone).ZoneBounds()
	if !isPastBlock(change) {
		_, next := change.ZoneBounds()
		b.change = change.UnixMicro()
		b.irregular = !isPastBlock(next)
	}
	return b
}
