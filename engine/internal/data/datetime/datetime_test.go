package datetime

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"matchbook/engine/types"
)

func TestCalendarAgreesWithTheStandardLibrary(t *testing.T) {
	for date := int32(-1_000_000); date < 1_000_000; date += 7 {
		year, month, day := Civil(date)
		y, m, d := utcMidnight(date).Date()
		if back, ok := Date(year, month, day); year != y || month != int(m) || day != d || !ok || back != date {
			t.Fatalf("day %d is %d-%d-%d and back %d; want %d-%d-%d", date, year, month, day, back, y, m, d)
		}
	}
}

func TestTimesAreSpelledAndReadAsByTheStandardLibrary(t *testing.T) {
	oslo, _ := LoadZone("Europe/Oslo")
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		unit := int64(math.Pow10(r.IntN(7)))
		instant := (r.Int64N(3_000_000*Day) - 700_000*Day) / unit * unit
		for _, zone := range []*time.Location{time.UTC, time.FixedZone("", 0), oslo} {
			want := time.UnixMicro(instant).In(zone)
			text := FormatTimestamp(instant, zone)
			if text != want.Format("2006-01-02 15:04:05.999999") {
				t.Fatalf("%v is spelled %s", want, text)
			}
			// A time that the clocks show twice is read as the earlier.
			back, ok := ParseTimestamp(text, zone)
			if !ok || back > instant || FormatTimestamp(back, zone) != text {
				t.Fatalf("%s in %v is read as %d, %t; want %d", text, zone, back, ok, instant)
			}
			date, ok := ParseDate(text)
			if !ok || date != DateOf(instant, zone) || FormatDate(date) != want.Format(time.DateOnly) {
				t.Fatalf("%s is read as the date %s, %t", text, FormatDate(date), ok)
			}
		}
	}
}

func TestTimestampsAreReadInTheirZone(t *testing.T) {
	oslo, _ := LoadZone("Europe/Oslo")
	for text, want := range map[string]string{
		"2024":                           "2023-12-31 23:00:00",
		" 2024-7-1T9:5:3.25 ":            "2024-07-01 07:05:03.25",
		"2024-07-01 09:00:00 UTC-3":      "2024-07-01 12:00:00",
		"2024-03-31 02:30:00":            "2024-03-31 01:30:00", // skipped by the clocks
		"2024-10-27 02:30:00":            "2024-10-27 00:30:00", // shown twice
		"2023-02-29":                     "",
		"2024-07-01 09:00:00 Mars/Gusev": "",
	} {
		got := ""
		if instant, ok := ParseTimestamp(text, oslo); ok {
			got = FormatTimestamp(instant, time.UTC)
		}
		if got != want {
			t.Errorf("%q is %q in UTC; want %q", text, got, want)
		}
	}
}

func TestPatternsReadWhatTheyWrite(t *testing.T) {
	zone, _ := LoadZone("America/New_York")
	instant, _ := ParseTimestamp("2024-07-04 15:06:07.089", zone)
	for pattern, want := range map[string]string{
		"yyyyMMddHHmmssSSSxx":                   "20240704150607089-0400",
		"d MMMM yy, h:mm:ss.SSS a z":            "4 July 24, 3:06:07.089 PM EDT",
		"yyyy-DDD'T'HH:mm[:ss[.SSSSSS]]XXX":     "2024-186T15:06:07.089000-04:00",
		"G y/M/d k 'o''clock' m s SSS O '('VV)": "AD 2024/7/4 15 o'clock 6 7 089 GMT-4 (America/New_York)",
	} {
		p, err := CompileParse(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Format(instant, zone); got != want {
			t.Errorf("%s writes %q; want %q", pattern, got, want)
		}
		if got, ok := p.Parse(want, time.UTC); !ok || got != instant {
			t.Errorf("%s reads %q as %d, %v; want %d", pattern, want, got, ok, instant)
		}
	}
}

func TestIntervalsReadWhatTheyWrite(t *testing.T) {
	for literal, typ := range map[string]*types.Type{
		"INTERVAL '-3-11' YEAR TO MONTH":                      types.YearMonth,
		"INTERVAL '100:05' HOUR TO MINUTE":                    types.Interval(types.Hour, types.Minute),
		"INTERVAL '-106751991 04:00:54.775808' DAY TO SECOND": types.DayTime,
	} {
		if value, err := ParseQualifiedInterval(literal, typ); err != nil || FormatInterval(value, typ) != literal {
			t.Errorf("%s comes back as %s, %v", literal, FormatInterval(value, typ), err)
		}
	}
	const text = "1 years 2 months -3 days -0.5 seconds"
	if i, err := ParseInterval(text); err != nil || i.String() != text {
		t.Errorf("%s comes back as %s, %v", text, i, err)
	}
}
