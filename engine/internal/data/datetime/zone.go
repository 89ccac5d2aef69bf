package datetime

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a zone database

	"matchbook/engine/sqlerr"
)

const maxOffset = 18 * Hour

// shortZones are the three-letter names that Java accepts.
var shortZones = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "IET": "America/Indiana/Indianapolis",
	"ECT": "Europe/Paris", //nolint:misspell // Java's name for Paris time
	"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
	"EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
}

var (
	offsetZone = regexp.MustCompile(`^(UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?)$`)
	regionZone = regexp.MustCompile(`^[A-Z][\w/+-]+$`)

	loadedZones sync.Map // of *time.Location, by name
	offsetZones sync.Map // of *time.Location, by offset
)

// LoadZone finds a zone by its region (Europe/Oslo), offset (+01:00, UTC+1) or short name (PST).
func LoadZone(name string) (*time.Location, error) {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name) // which may lie in a vector
	zone := findZone(name)
	if zone == nil {
		return nil, sqlerr.New("INVALID_TIMEZONE", "%q is not a time zone.", name).
			WithHint("Use a region such as 'Europe/Oslo', or an offset within 18 hours such as '+01:00'.")
	}
	loadedZones.Store(name, zone)
	return zone, nil
}

// SystemZoneName returns the name of the machine's zone, which the time package only calls "Local".
var SystemZoneName = sync.OnceValue(func() string {
	link, _ := os.Readlink("/etc/localtime")
	_, linked, _ := strings.Cut(link, "zoneinfo/")
	for _, name := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), linked} {
		if _, err := LoadZone(name); name != "" && err == nil {
			return name
		}
	}
	return "UTC"
})

// SystemZone returns the machine's zone. Java's libraries use this, not the zone of Spark's session.
func SystemZone() *time.Location {
	zone, _ := LoadZone(SystemZoneName()) // which has been tried
	return zone
}

func findZone(name string) *time.Location {
	if long, ok := shortZones[name]; ok {
		name = long
	}
	if name == "Z" || name == "UT" {
		return time.FixedZone(name, 0)
	}

	if m := offsetZone.FindStringSubmatch(name); m != nil {
		hours, _ := strconv.Atoi(m[3] + m[6])
		minutes, _ := strconv.Atoi(m[4] + m[7])
		seconds, _ := strconv.Atoi(m[5] + m[8])
		offset, ok := Clock(hours, minutes, seconds, 0)
		if !ok || offset > maxOffset {
			return nil
		}
		if m[2] == "-" {
			offset = -offset
		}
		return fixedZone(m[1], offset)
	}

	if name == "Local" || !regionZone.MatchString(name) {
		return nil
	}
	zone, _ := time.LoadLocation(name)
	return zone
}

// offsetOnlyZone is fixedZone without a prefix, for text in which each row has an offset.
func offsetOnlyZone(offset int64) *time.Location {
	zone, ok := offsetZones.Load(offset)
	if !ok {
		zone, _ = offsetZones.LoadOrStore(offset, fixedZone("", offset))
	}
	return zone.(*time.Location)
}

// fixedZone names a constant offset as Java does.
func fixedZone(prefix string, offset int64) *time.Location {
	name := prefix
	if offset != 0 {
		name = string(appendOffset([]byte(prefix), offset, 5))
	} else if prefix == "" {
		name = "Z"
	}
	return time.FixedZone(name, int(offset/Second))
}

// ToLocal returns what zone's clocks show at an instant.
func ToLocal(instant int64, zone *time.Location) int64 { return instant + Offset(instant, zone) }

// FromLocal returns the instant at which zone's clocks first show local.
// A time that the clocks skipped moves later by the length of the gap.
func FromLocal(local int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return local
	}
	before, after := Offset(local-Day, zone), Offset(local+Day, zone)
	if before != after && Offset(local-before, zone) != before && Offset(local-after, zone) == after {
		return local - after
	}
	return local - before
}

// FromLocalPreferring is FromLocal, but keeps to the given offset when the clocks show local twice.
func FromLocalPreferring(local int64, zone *time.Location, offset int64) int64 {
	if Offset(local-offset, zone) == offset {
		return local - offset
	}
	return FromLocal(local, zone)
}

// DateOf returns the date in zone at an instant.
func DateOf(instant int64, zone *time.Location) int32 {
	return int32(FloorDiv(ToLocal(instant, zone), Day))
}

// Midnight returns the instant at which a date begins in zone, and whether it is in range.
func Midnight(date int32, zone *time.Location) (int64, bool) {
	local, ok := Join(date, 0)
	return FromLocal(local, zone), ok
}

// zoneNames are the English names of common abbreviations, each with the offset it has there.
var zoneNames = []struct {
	short, long string
	offset      int64
}{
	{"UTC", "Coordinated Universal Time", 0}, {"GMT", "Greenwich Mean Time", 0},
	{"PST", "Pacific Standard Time", -8 * Hour}, {"PDT", "Pacific Daylight Time", -7 * Hour},
	{"MST", "Mountain Standard Time", -7 * Hour}, {"MDT", "Mountain Daylight Time", -6 * Hour},
	{"CST", "Central Standard Time", -6 * Hour}, {"CDT", "Central Daylight Time", -5 * Hour},
	{"EST", "Eastern Standard Time", -5 * Hour}, {"EDT", "Eastern Daylight Time", -4 * Hour},
	{"AKST", "Alaska Standard Time", -9 * Hour}, {"AKDT", "Alaska Daylight Time", -8 * Hour},
	{"WET", "Western European Standard Time", 0}, {"WEST", "Western European Summer Time", Hour},
	{"CET", "Central European Standard Time", Hour}, {"CEST", "Central European Summer Time", 2 * Hour},
	{"EET", "Eastern European Standard Time", 2 * Hour}, {"EEST", "Eastern European Summer Time", 3 * Hour},
	{"BST", "British Summer Time", Hour}, {"MSK", "Moscow Standard Time", 3 * Hour},
	{"IST", "India Standard Time", 5*Hour + 30*Minute}, {"CST", "China Standard Time", 8 * Hour},
	{"JST", "Japan Standard Time", 9 * Hour}, {"KST", "Korean Standard Time", 9 * Hour},
	{"AEST", "Australian Eastern Standard Time", 10 * Hour}, {"AEDT", "Australian Eastern Daylight Time", 11 * Hour},
}

// zoneName returns zone's abbreviation at an instant, or its long name where one is known.
func zoneName(instant int64, zone *time.Location, long bool) string {
	short, seconds := time.UnixMicro(instant).In(zone).Zone()
	if short == "LMT" {
		// Java has no name for local mean time, and uses that of the zone's standard time.
		short, seconds = time.Unix(0, 0).In(zone).Zone()
	}
	offset := int64(seconds) * Second
	if long {
		for _, name := range zoneNames {
			if name.short == short && name.offset == offset {
				return name.long
			}
		}
	}
	if short != zone.String() && (long || strings.ContainsAny(short, "+-")) {
		return string(appendOffset([]byte("GMT"), offset, 5))
	}
	return short
}
