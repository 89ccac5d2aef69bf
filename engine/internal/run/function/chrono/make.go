package chrono

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var makers = []*fn.Def{
	{
		Name:     "make_date",
		Doc:      "The date of a year, month and day.",
		Examples: fn.Examples{"make_date(2024, 2, 29)": "2024-02-29"},
		Args:     fn.Args(types.Int, types.Int, types.Int),
		Result:   fn.Returns(types.Date),
		Impl:     fn.Checked3(makeDate).NullUnlessANSI(),
	},
	makeTimestamp, makeLTZ, makeNTZ, makeInterval,
	makeTimestamp.Trying("try_make_timestamp", "make_timestamp, with NULL for fields out of range.",
		fn.Examples{"try_make_timestamp(2023, 2, 29, 0, 0, 0)": "NULL"}),
	makeLTZ.Trying("try_make_timestamp_ltz", "make_timestamp_ltz, with NULL for fields out of range.",
		fn.Examples{"try_make_timestamp_ltz(2024, 1, 1, 24, 0, 0)": "NULL"}),
	makeNTZ.Trying("try_make_timestamp_ntz", "make_timestamp_ntz, with NULL for fields out of range.",
		fn.Examples{"try_make_timestamp_ntz(2024, 1, 1, 0, 60, 0)": "NULL"}),
	makeInterval.Trying("try_make_interval", "make_interval, with NULL on overflow.",
		fn.Examples{"try_make_interval(2000000000)": "NULL"}),
	{
		Name:     "make_ym_interval",
		Doc:      "The interval of so many years and months.",
		Examples: fn.Examples{"make_ym_interval(1, 14)": "2-2"},
		Args:     fn.Args(count, count),
		Result:   fn.Returns(types.YearMonth),
		Impl: fn.Checked2(func(years, months int32) (int32, error) {
			total, fits := checked.Narrow[int32](12*int64(years) + int64(months))
			if !fits {
				return 0, datetime.ErrIntervalOverflow
			}
			return total, nil
		}).Total(),
	},
	{
		Name:     "make_dt_interval",
		Doc:      "The interval of so many days, hours, minutes and seconds.",
		Examples: fn.Examples{"make_dt_interval(1, 25, 0, 1.5)": "2 01:00:01.500000000"},
		Args:     fn.Args(count, count, count, secondCount),
		Result:   fn.Returns(types.DayTime),
		Impl: fromFields(func(f fieldsAt) (int64, error) {
			clock, clockFits := f.duration(1)
			micros, fits := checked.MulAdd(int64(f.count(0)), datetime.Day, clock)
			if !clockFits || !fits {
				return 0, datetime.ErrIntervalOverflow
			}
			return micros, nil
		}).Total(),
	},
}

var (
	count       = fn.Default(types.Int, fn.Int(0))
	secondCount = fn.Default(types.Decimal(18, 6), plan.Lit(decimal.Int128{}, types.Decimal(18, 6)))
)

var makeInterval = &fn.Def{
	Name:     "make_interval",
	Doc:      "The calendar interval of so many years, months, weeks, days, hours, minutes and seconds.",
	Examples: fn.Examples{"make_interval(0, 14, 1, 2)": "1 years 2 months 9 days"},
	Args:     fn.Args(count, count, count, count, count, count, secondCount),
	Result:   fn.Returns(types.CalendarInterval),
	Impl: fromFields(func(f fieldsAt) (datetime.Interval, error) {
		months, monthsFit := checked.MulAdd(f.count(0), 12, f.count(1))
		days, daysFit := checked.MulAdd(f.count(2), 7, f.count(3))
		micros, microsFit := f.duration(4)
		if !monthsFit || !daysFit || !microsFit {
			return datetime.Interval{}, sqlerr.New("ARITHMETIC_OVERFLOW", "The interval is out of range.")
		}
		return datetime.Interval{Months: months, Days: days, Micros: micros}, nil
	}).NullUnlessANSI(),
}

// fieldsAt is one row of a maker's arguments.
type fieldsAt struct {
	args []*vec.Vector
	row  int
}

func fromFields[R any](f func(fieldsAt) (R, error)) fn.Impl {
	return fn.CheckedRows(func(in fn.Input) func(int) (R, error) {
		return func(row int) (R, error) { return f(fieldsAt{in.Args, row}) }
	})
}

func (f fieldsAt) count(arg int) int32  { return vec.Values[int32](f.args[arg])[f.row] }
func (f fieldsAt) micros(arg int) int64 { return int64(f.args[arg].Decimal(f.row).Lo) }

// duration adds the hours, minutes and seconds that begin at an argument.
func (f fieldsAt) duration(first int) (int64, bool) {
	minutes := 60*int64(f.count(first)) + int64(f.count(first+1))
	return checked.MulAdd(minutes, datetime.Minute, f.micros(first+2))
}

func fieldsOutOfRange(format string, args ...any) error {
	return sqlerr.New("DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION", format, args...)
}

func makeDate(year, month, day int32) (int32, error) {
	date, ok := datetime.Date(int(year), int(month), int(day))
	if !ok {
		return 0, fieldsOutOfRange("There is no date with year %d, month %d and day %d.", year, month, day)
	}
	return date, nil
}

var (
	makeTimestamp = timestampMaker("make_timestamp", types.Timestamp,
		"The timestamp of a year, month, day, hour, minute and second, in the session's time zone or a given one.",
		fn.Examples{"make_timestamp(2024, 7, 4, 9, 30, 15.5, 'Asia/Tokyo')": "2024-07-04 00:30:15.5"})
	makeLTZ = timestampMaker("make_timestamp_ltz", types.Timestamp, "Another name for make_timestamp.",
		fn.Examples{"make_timestamp_ltz(2024, 7, 4, 9, 30, 0)": "2024-07-04 09:30:00"})
	makeNTZ = timestampMaker("make_timestamp_ntz", types.TimestampNTZ,
		"The TIMESTAMP_NTZ of a year, month, day, hour, minute and second.",
		fn.Examples{"make_timestamp_ntz(2024, 7, 4, 9, 30, 60)": "2024-07-04 09:31:00"})
)

// noTime stands for the TIME type, of which only NULL can be written.
var noTime = fn.Exactly("TIME", fn.IsKind(types.NullKind), nil)

func timestampMaker(name string, t *types.Type, doc string, examples fn.Examples) *fn.Def {
	byFields := fn.Args(types.Int, types.Int, types.Int, types.Int, types.Int, types.Decimal(16, 6))
	byDate := fn.Args(types.Date, noTime)
	if t.Kind == types.TimestampKind {
		byFields = append(byFields, fn.Optional(types.String))
		byDate = fn.Args(types.Date, fn.Optional(noTime), fn.Optional(types.String))
	}
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.Repeated(fn.Any)),
		Result:   fn.Returns(t),
		Prepare: func(s *fn.Site) error {
			if len(s.Args) <= len(byDate) {
				s.Apply(byDate)
			} else {
				s.Apply(byFields)
			}
			if len(s.Args) == 7 {
				s.Validate(6, "zone", func(name string) error {
					_, err := datetime.LoadZone(name)
					return err
				})
			}
			return nil
		},
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			zone := c.Env.ZoneOf(t)
			return fromFields(func(f fieldsAt) (int64, error) { return assemble(f, zone) }).NullUnlessANSI()
		}),
	}
}

func assemble(f fieldsAt, zone *time.Location) (int64, error) {
	if len(f.args) == 1 {
		return datetime.InRange(datetime.Midnight(f.count(0), zone))
	}

	date, err := makeDate(f.count(0), f.count(1), f.count(2))
	if err == nil && len(f.args) == 7 {
		zone, err = datetime.LoadZone(f.args[6].Str(f.row))
	}
	if err != nil {
		return 0, err
	}

	micros := f.micros(5)
	clock, valid := datetime.Clock(int(f.count(3)), int(f.count(4)), 0, 0)
	switch {
	case micros > datetime.Minute && micros < datetime.Minute+datetime.Second:
		return 0, sqlerr.New("INVALID_FRACTION_OF_SECOND",
			"The second 60 stands for the next minute, and takes no fraction.")
	case !valid || micros < 0 || micros > datetime.Minute:
		return 0, fieldsOutOfRange("No clock shows %d:%d:%s.",
			f.count(3), f.count(4), decimal.Format(decimal.FromInt64(micros), 6))
	}

	local, fits := datetime.Join(date, clock+micros)
	return datetime.InRange(datetime.FromLocal(local, zone), fits)
}
