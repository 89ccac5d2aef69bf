package xlsx

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// These are Excel's limits.
const (
	maxRows       = 1 << 20
	maxColumns    = 1 << 14
	maxCharacters = 1<<15 - 1
)

// columnName returns A for 1, and AA for 27.
func columnName(number int) string {
	if number == 0 {
		return ""
	}
	return columnName((number-1)/26) + string(rune('A'+(number-1)%26))
}

// columnNumber returns that of a cell such as AA5, or one past the limit.
func columnNumber(reference string) (number int) {
	for _, c := range []byte(reference) {
		if letter := c&^' ' - 'A'; letter < 26 { // in either case
			number = min(number*26+int(letter)+1, maxColumns+1)
		}
	}
	return number
}

var (
	// escapes are how a workbook spells the UTF-16 units that XML cannot hold.
	escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)
	// unfit is those, and the start of text that would be taken for an escape.
	unfit = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|_x[0-9A-Fa-f]{4}`)
)

func escape(text string) string {
	mayBeUnfit := func(r rune) bool { return r < ' ' || r >= 0xFFFE }
	if !strings.Contains(text, "_x") && !strings.ContainsFunc(text, mayBeUnfit) {
		return text
	}
	return unfit.ReplaceAllStringFunc(text, func(found string) string {
		characters := []rune(found)
		return fmt.Sprintf("_x%04X_%s", characters[0], string(characters[1:]))
	})
}

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for one := range slices.Chunk([]byte(run), len("_x0000_")) {
			unit, _ := strconv.ParseUint(string(one[2:6]), 16, 16) // the pattern has checked it
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
