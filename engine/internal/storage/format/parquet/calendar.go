package parquet

import (
	"slices"
	"time"

	pq "github.com/apache/arrow-go/v18/parquet"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// rebaseMode is what becomes of the dates and times that the two calendars count differently.
type rebaseMode string

const (
	corrected rebaseMode = "CORRECTED" // they are in today's calendar
	legacy    rebaseMode = "LEGACY"
	exception rebaseMode = "EXCEPTION"
)

// calendar is how a file counts old dates and times. Spark has a mode of its own for INT96.
type calendar struct {
	datetimes, int96 rebaseMode
	zone             *time.Location
}

func calendarOf(o *codec.Options, zone *time.Location) calendar {
	mode := func(key string) rebaseMode {
		return rebaseMode(o.Choice(key, string(corrected), string(legacy), string(exception)))
	}
	return calendar{datetimes: mode("datetimeRebaseMode"), int96: mode("int96RebaseMode"), zone: zone}
}

// calendar returns the one that Spark has recorded in the footer. The files of other writers have the assumed one.
func (ft *footer) calendar(assumed calendar) (calendar, error) {
	recorded := ft.metadata.KeyValueMetadata()
	c := assumed
	if version := recorded.FindValue("org.apache.spark.version"); version != nil {
		mode := func(correctedSince, legacyKey string) rebaseMode {
			if *version < correctedSince || slices.Contains(recorded.Keys(), legacyKey) {
				return legacy
			}
			return corrected
		}
		c.datetimes = mode("3.0.0", "org.apache.spark.legacyDateTime")
		c.int96 = mode("3.1.0", "org.apache.spark.legacyINT96")
	}
	name := recorded.FindValue("org.apache.spark.timeZone")
	if name == nil || c.datetimes != legacy && c.int96 != legacy {
		return c, nil
	}
	var err error
	c.zone, err = datetime.LoadZone(*name)
	return c, err
}

// rebaser amends the values of one column.
type rebaser struct {
	dates, timestamps rebaseMode
	timestamp         func(int64) int64
}

// rebaserFor returns nil for a column whose values are right as they are stored.
func (p *part) rebaserFor(column *storedColumn) *rebaser {
	r := &rebaser{dates: p.calendar.datetimes, timestamps: p.calendar.datetimes}
	if r.dates == corrected && p.calendar.int96 == corrected || column.node == nil {
		return nil
	}
	isRebased := func(t *types.Type) bool { return t.Kind == types.DateKind || t.Kind == types.TimestampKind }
	if !column.node.Type.Contains(isRebased) {
		return nil
	}

	for leaf := range column.node.Leaves() {
		if leaf.Leaf.PhysicalType() == pq.Types.Int96 {
			r.timestamps = p.calendar.int96
		}
	}
	r.timestamp = datetime.TimestampRebaser(p.calendar.zone)
	return r
}

// isAncient reports whether a boxed date or timestamp may need rebasing. An unknown one may.
func isAncient(value any) bool {
	switch count := value.(type) {
	case int32:
		return count < datetime.GregorianStart
	case int64:
		return count < datetime.ZonesStart
	default:
		return true
	}
}

func (r *rebaser) apply(v *vec.Vector) error {
	switch v.Type.Kind {
	case types.DateKind:
		return rebase(v, r.dates, datetime.GregorianStart, datetime.RebaseDate)
	case types.TimestampKind:
		return rebase(v, r.timestamps, datetime.ZonesStart, r.timestamp)
	}
	for _, kid := range v.Kids {
		if err := r.apply(kid); err != nil {
			return err
		}
	}
	return nil
}

func rebase[T int32 | int64](v *vec.Vector, mode rebaseMode, before T, convert func(T) T) error {
	counts := vec.Values[T](v)
	for row, count := range counts {
		switch {
		case mode == corrected || count >= before || v.IsNull(row):
		case mode == legacy:
			counts[row] = convert(count)
		default:
			return sqlerr.New("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME",
				"A Parquet file has a date before 1582-10-15 or a time before 1900, "+
					"and does not say in which calendar.").
				WithHint("Set the options datetimeRebaseMode and int96RebaseMode to LEGACY or CORRECTED.")
		}
	}
	return nil
}
