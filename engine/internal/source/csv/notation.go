package csv

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/types"
)

// notation is one way in which people spell the values of a column.
type notation struct {
	// read returns a value as CAST would take it, with its narrowest type; that is nil if it is not in this notation.
	read func(text string) (plain string, t *types.Type)
	// option chooses this notation, for a column that also fits another with other values.
	option string
}

var (
	booleans     = &notation{read: readBoolean}
	plainNumbers = &notation{read: func(text string) (string, *types.Type) { return text, numberType(text) }, option: "decimal => '.'"}
	pointNumbers = &notation{read: groupedNumbers(",", "."), option: "decimal => '.'"}
	commaNumbers = &notation{read: groupedNumbers(".", ","), option: "decimal => ','"}
	isoDates     = &notation{read: readISO}
	dayFirst     = &notation{read: dates("2/1/2006", "2.1.2006", "2-1-2006", "2/1/06"), option: "dayFirst => true"}
	monthFirst   = &notation{read: dates("1/2/2006", "1-2-2006", "1/2/06"), option: "dayFirst => false"}
	yearFirst    = &notation{read: dates("06/01/02"), option: "dateFormat => 'yy/MM/dd'"}
	otherDates   = &notation{read: dates("2006/1/2", "2006.1.2", "2006-1-2", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006")}
)

// allNotations is in order of preference.
var allNotations = []*notation{booleans, plainNumbers, pointNumbers, commaNumbers, isoDates, dayFirst, monthFirst, yearFirst, otherDates}

// rivals are the notations that one file seldom mixes.
var rivals = map[*notation]*notation{pointNumbers: commaNumbers, commaNumbers: pointNumbers, dayFirst: monthFirst, monthFirst: dayFirst}

// isAbsent reports whether text is a usual mark for no value. It is NULL only in a column that is not text.
func isAbsent(text string) bool {
	return len(text) <= len("#N/A") && slices.Contains([]string{"NULL", "NA", "N/A", "#N/A", "NONE", "-", `\N`}, strings.ToUpper(text))
}

func readBoolean(text string) (string, *types.Type) {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return text, types.Boolean
	}
	return "", nil
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// numberType refuses what a number would change: 01234 is a code, and so is a run of digits too long for BIGINT.
func numberType(text string) *types.Type {
	unsigned := strings.TrimPrefix(text, "-")
	if codec.HasLeadingZero(unsigned) {
		return nil
	}
	if t := codec.ShortNumberType(text); t != nil {
		return t
	}
	if isDigits(unsigned) {
		switch n, err := strconv.ParseInt(text, 10, 64); {
		case err != nil:
			return nil
		case n == int64(int32(n)):
			return types.Int
		default:
			return types.Long
		}
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil || strings.ContainsAny(text, "xX_") || text[0] == '+' && isDigits(text[1:]) {
		return nil
	}
	return types.Double
}

var accountingNegative = regexp.MustCompile(`^(?:\((\d.*)\)|(\d.*)-)$`)

var price = regexp.MustCompile(`^(?:([-(]?)(\p{Sc})\p{Zs}*(.+)|(.+?)\p{Zs}*(\p{Sc}))$`)

// cutCurrency takes the sign, if there is one, from the front or the end of an amount of money.
func cutCurrency(text string) (amount, sign string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '$' || r > unicode.MaxASCII }) {
		return text, ""
	}
	parts := price.FindStringSubmatch(text)
	if parts == nil {
		return text, ""
	}
	return parts[1] + parts[3] + parts[4], parts[2] + parts[5]
}

// groupedNumbers reads numbers with the given decimal mark, whose thousands may be set apart, and amounts of money.
func groupedNumbers(group, mark string) func(string) (string, *types.Type) {
	groups := group + " '\u2019\u00a0\u202f"
	shape := regexp.MustCompile(`^[-\x{2212}]?(\d+|[1-9]\d{0,2}([` + groups + `]\d{3})+)([` + mark + `]\d+)?([eE][-+]?\d+)?$`)
	return func(text string) (string, *types.Type) {
		text, _ = cutCurrency(text)
		if t := codec.ShortNumberType(text); t != nil && (t != types.Double || mark == ".") {
			return text, numberType(text)
		}
		if amount := accountingNegative.FindStringSubmatch(text); amount != nil {
			text = "-" + amount[1] + amount[2]
		}
		if !shape.MatchString(text) {
			return "", nil
		}
		plain := strings.Map(func(r rune) rune {
			switch {
			case strings.ContainsRune(groups, r):
				return -1
			case r == ',':
				return '.'
			case r == '\u2212':
				return '-'
			default:
				return r
			}
		}, text)
		return plain, numberType(plain)
	}
}

func readISO(text string) (string, *types.Type) {
	const length = len(time.DateOnly)
	if len(text) < length || text[4] != '-' || text[7] != '-' {
		return "", nil
	}
	if _, ok := datetime.ParseTimestamp(text, time.UTC); !ok {
		return "", nil
	}
	if len(text) == length {
		return text, types.Date
	}
	return text, types.Timestamp
}

var timeOfDay = regexp.MustCompile(`,? \d{1,2}:\d\d.*$`)

// dates reads dates in any of some layouts, each perhaps followed by a time of day.
func dates(layouts ...string) func(string) (string, *types.Type) {
	return func(text string) (string, *types.Type) {
		clock := timeOfDay.FindString(text)
		date, ok := reformat(strings.TrimSuffix(text, clock), layouts, time.DateOnly)
		if !ok {
			return "", nil
		}
		if clock == "" {
			return date, types.Date
		}
		clock = strings.ToUpper(strings.TrimLeft(clock, ", "))
		if clock, ok = reformat(clock, []string{"15:04", "15:04:05", "3:04 PM", "3:04:05 PM", "3:04PM", "3:04:05PM"}, "15:04:05.999999"); !ok {
			return "", nil
		}
		return date + " " + clock, types.Timestamp
	}
}

func reformat(text string, layouts []string, wanted string) (string, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.Format(wanted), true
		}
	}
	return "", false
}
