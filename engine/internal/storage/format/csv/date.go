package csv

import (
	"regexp"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
)

var (
	timeOfDay    = regexp.MustCompile(`,? \d{1,2}:\d\d.*$`)
	clockLayouts = []string{"15:04", "15:04:05", "3:04 PM", "3:04:05 PM", "3:04PM", "3:04:05PM"}
)

func readISO(text string) (value, bool) {
	if !startsAsISO(text) || losesNanoseconds(text) {
		return value{}, false
	}
	_, ok := datetime.ParseTimestamp(text, time.UTC)
	return value{plain: text, confidence: certain}, ok
}

// startsAsISO reports whether text is a whole date, alone or before hours and minutes. A cast takes much more.
func startsAsISO(text string) bool {
	unsigned := strings.TrimLeft(text, "+-")
	year := codec.LeadingDigits(unsigned)
	rest := unsigned[year:]
	if year < 4 || year > 4 && unsigned == text || len(rest) < len("-12-31") || rest[0] != '-' || rest[3] != '-' {
		return false
	}
	return len(rest) == len("-12-31") || strings.Contains(rest, ":")
}

func losesNanoseconds(text string) bool {
	_, fraction, _ := strings.Cut(text, ".")
	return len(strings.TrimRight(fraction[:codec.LeadingDigits(fraction)], "0")) > 6
}

// dates reads dates in any of some layouts, each perhaps followed by a time of day.
func dates(layouts ...string) func(string) (value, bool) {
	return func(text string) (value, bool) {
		if len(text) < len("1/2/06") || !strings.ContainsAny(text, "/.- ") { // a failure to parse is slow
			return value{}, false
		}
		clock := ""
		if strings.Contains(text, ":") {
			clock = timeOfDay.FindString(text)
		}
		date, ok := parseAny(strings.TrimSuffix(text, clock), layouts)
		if !ok {
			return value{}, false
		}
		v := value{plain: date.Format(time.DateOnly), confidence: certain}
		if clock == "" {
			return v, true
		}
		at, ok := parseAny(strings.ToUpper(strings.TrimLeft(clock, ", ")), clockLayouts)
		v.plain += at.Format(" 15:04:05.999999")
		return v, ok && !losesNanoseconds(clock)
	}
}

func parseAny(text string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if (codec.LeadingDigits(layout) > 0) != (codec.LeadingDigits(text) > 0) {
			continue // it cannot fit, and a failure to parse is slow
		}
		parsed, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		// Excel takes the years 30 to 68 for the last century's, and POSIX for this one's.
		twoDigits := strings.Contains(layout, "06") && !strings.Contains(layout, "2006")
		return parsed, !twoDigits || parsed.Year() < 2030
	}
	return time.Time{}, false
}
