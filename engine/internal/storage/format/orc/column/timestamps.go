package column

import (
	"errors"
	"fmt"
	"math"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/types"
)

// timestamps are seconds since meta.Epoch in the writer's zone, and nanoseconds.
type timestamps struct {
	flat
	seconds, nanos stream.Integers[int64]

	isHybrid       bool
	reader, writer datetime.LegacyZone
	epoch          int64 // in seconds
}

func newTimestamps(f flat, c Conventions) *timestamps {
	d := &timestamps{flat: f, isHybrid: c.IsHybrid, reader: c.Zone}
	if f.node.Stored.Kind == meta.Instant {
		d.reader = datetime.LegacyZoneOf(time.UTC)
	}
	return d
}

func (d *timestamps) open(s *Stripe) ([]stream.Seeker, error) {
	d.writer = d.reader
	if s.zone != "" && d.node.Stored.Kind != meta.Instant {
		zone, err := datetime.LoadZone(s.zone)
		if err != nil {
			return nil, fmt.Errorf("it was written in the time zone %q, which is unknown", s.zone)
		}
		d.writer = datetime.LegacyZoneOf(zone)
	}
	d.epoch = datetime.FromLocal(meta.Epoch*datetime.Second, d.writer.Location) / datetime.Second
	openIntegers(&d.seconds, s, d.node, meta.Data, signed)
	openIntegers(&d.nanos, s, d.node, meta.Secondary, unsigned)
	return []stream.Seeker{&d.seconds, &d.nanos}, nil
}

// nanoFactors is by the lowest three bits of the nanoseconds, which count the zeros that were dropped from them.
var nanoFactors = [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

var errTimestamp = errors.New("it has a timestamp that is out of range")

func (d *timestamps) read(n int, rows []int32) (*vec.Vector, error) {
	values, err := d.seconds.Next(n)
	if err != nil {
		return nil, err
	}
	fractions, err := d.nanos.Next(n)
	if err != nil {
		return nil, err
	}
	values, fractions = keep(values, rows), keep(fractions, rows)

	const farthest = math.MaxInt64/datetime.Second - 1
	isAsWritten := d.writer == d.reader && d.t.Kind == types.TimestampKind
	for i, stored := range values {
		seconds := stored + d.epoch
		nanos := fractions[i] >> 3 * nanoFactors[fractions[i]&7]
		if seconds > farthest || seconds < -farthest || nanos >= 1e9 || nanos <= -1e9 {
			return nil, errTimestamp
		}
		if seconds < 0 && nanos >= 1e6 { // Java's writer rounds its milliseconds to seconds towards zero
			seconds--
		}
		values[i] = seconds*datetime.Second + datetime.FloorDiv(nanos, 1000)
		if !isAsWritten || values[i] < datetime.ZonesStart {
			values[i] = d.asShown(values[i])
		}
	}
	return d.view(stream.BytesOf(values), nil), nil
}

// asShown returns what the writer's clock showed at an instant: as it is, or as an instant of the reader's zone.
func (d *timestamps) asShown(instant int64) int64 {
	local := instant + d.writer.Offset(instant)
	if d.t.Kind == types.TimestampNTZKind {
		return datetime.LegacyZone{Location: time.UTC}.Rebase(local, d.isHybrid)
	}
	roughly := local - d.reader.Offset(instant)
	return d.reader.Rebase(local-d.reader.Offset(roughly), d.isHybrid)
}

func (d *timestamps) skip(n int) error {
	if err := d.seconds.Skip(n); err != nil {
		return err
	}
	return d.nanos.Skip(n)
}

func (d *timestamps) close() {
	d.seconds.Close()
	d.nanos.Close()
}
