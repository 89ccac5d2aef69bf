package csv

import (
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/format/grid"
)

// notation is one way in which people spell the values of a column.
type notation struct {
	kind grid.Kind
	// read reports whether text is in this notation.
	read func(text string) (value, bool)
	// option chooses this notation, for a column that can be read in another way too.
	option string
	given  bool // by a pattern, and so preferred to any other
}

// value is what a notation makes of a field.
type value struct {
	plain      string // as CAST would take it
	currency   string
	confidence confidence
}

// confidence is how surely a value shows its column to be in a notation, and not a code or a list that happens to fit.
type confidence uint8

const (
	possible confidence = iota // 101,102,103 or 192.168.100.200
	likely                     // 1,234,567
	certain                    // 1,234.5
)

var (
	booleans     = &notation{kind: grid.Boolean, read: readBoolean}
	plainNumbers = &notation{kind: grid.Number, read: readPlainNumber, option: "decimal => '.'"}
	pointNumbers = &notation{kind: grid.Number, read: groupedNumbers(",", "."), option: "decimal => '.'"}
	commaNumbers = &notation{kind: grid.Number, read: groupedNumbers(".", ","), option: "decimal => ','"}
	isoDates     = &notation{kind: grid.Datetime, read: readISO}

	dayFirst = &notation{
		kind:   grid.Datetime,
		read:   dates("2/1/2006", "2.1.2006", "2-1-2006", "2/1/06"),
		option: "dayFirst => true",
	}
	monthFirst = &notation{
		kind:   grid.Datetime,
		read:   dates("1/2/2006", "1-2-2006", "1/2/06"),
		option: "dayFirst => false",
	}
	yearFirst  = &notation{kind: grid.Datetime, read: dates("06/01/02"), option: "dateFormat => 'yy/MM/dd'"}
	otherDates = &notation{kind: grid.Datetime, read: dates(
		"2006/1/2", "2006.01.02", "2006-1-2",
		"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
		"Mon, 2 Jan 2006", "Monday, January 2, 2006",
	)}
)

// allNotations is in order of preference.
var allNotations = []*notation{
	booleans,
	plainNumbers, pointNumbers, commaNumbers,
	isoDates, dayFirst, monthFirst, yearFirst, otherDates,
}

// rivals are the notations that one file seldom mixes.
var rivals = map[*notation]*notation{
	pointNumbers: commaNumbers,
	commaNumbers: pointNumbers,
	dayFirst:     monthFirst,
	monthFirst:   dayFirst,
}

func readBoolean(text string) (value, bool) {
	return value{plain: text, confidence: certain}, strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// maxNotationBytes is more than any date or grouped number takes.
const maxNotationBytes = 1 << 10

var code = regexp.MustCompile(`^\+?\d+$`)

// kindOf returns what a field looks like on its own.
// A code such as 007 looks like a number, though it is not read as one.
func kindOf(text string, notations []*notation) grid.Kind {
	switch {
	case text == "":
		return grid.Empty
	case grid.IsNullMarker(text):
		return grid.NullMarker
	case len(text) > maxNotationBytes, !strings.ContainsAny(text, "0123456789"): // which spares most text the patterns
		notations = []*notation{booleans, plainNumbers}
	case code.MatchString(text):
		return grid.Number
	}
	at := slices.IndexFunc(notations, func(n *notation) bool {
		_, ok := n.read(text)
		return ok
	})
	if at < 0 {
		return grid.Word
	}
	return notations[at].kind
}
