package chrono

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var zones = []*fn.Def{
	{
		Name:     "from_utc_timestamp",
		Doc:      "A timestamp moved forward by a zone's offset, so that a time in UTC reads as the time there.",
		Examples: fn.Examples{"from_utc_timestamp('2024-07-04 12:00:00', 'Europe/Oslo')": "2024-07-04 14:00:00"},
		Args:     fn.Args(types.Timestamp, types.String),
		Result:   fn.Returns(types.Timestamp),
		Impl:     rezoning(datetime.ToLocal),
	},
	{
		Name:     "to_utc_timestamp",
		Doc:      "A timestamp moved back by a zone's offset, so that a time there reads as the time in UTC.",
		Examples: fn.Examples{"to_utc_timestamp('2024-01-04 12:00:00', 'Europe/Oslo')": "2024-01-04 11:00:00"},
		Args:     fn.Args(types.Timestamp, types.String),
		Result:   fn.Returns(types.Timestamp),
		Impl:     rezoning(datetime.FromLocal),
	},
	{
		Name: "convert_timezone",
		Doc: "What the second zone's clocks show when the first's, " +
			"by default the session's, show a TIMESTAMP_NTZ.",
		Examples: fn.Examples{
			"convert_timezone('Europe/Oslo', 'Asia/Tokyo', TIMESTAMP_NTZ'2024-07-04 12:00:00')": "2024-07-04 19:00:00",
		},
		Args:   fn.Args(fn.Any, fn.Any, fn.Optional(fn.Any)),
		Result: fn.Returns(types.TimestampNTZ),
		Prepare: func(s *fn.Site) error {
			if len(s.Args) == 2 {
				s.Args = append([]plan.Expr{s.Call("current_timezone")}, s.Args...)
			}
			s.Apply(fn.Args(types.String, types.String, types.TimestampNTZ))
			return nil
		},
		Impl: fn.PerCall(func(*plan.Call) fn.Impl {
			loadSource := fn.Memo(datetime.LoadZone)
			loadTarget := fn.Memo(datetime.LoadZone)
			return fn.Checked3(func(from, to string, local int64) (int64, error) {
				source, err := loadSource(from)
				if err != nil {
					return 0, err
				}
				target, err := loadTarget(to)
				if err != nil {
					return 0, err
				}
				return datetime.ToLocal(datetime.FromLocal(local, source), target), nil
			}).Total()
		}),
	},
}

func rezoning(shift func(int64, *time.Location) int64) fn.Impl {
	return fn.Compiled(1, datetime.LoadZone, func(zone *time.Location, timestamp int64) (int64, error) {
		return shift(timestamp, zone), nil
	}).Total()
}
