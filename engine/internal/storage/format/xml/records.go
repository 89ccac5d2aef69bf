package xml

import (
	"strings"

	"matchbook/engine/internal/storage/format/lines"
)

// rowTag divides a file into records. Each is a row's element, with whatever comes before it.
// It only looks for tags, so a row that is not well-formed spoils no other.
type rowTag string

// find returns where the first row starts and ends. Either is -1 if the text stops before it.
func (name rowTag) find(text string) (start, end int) {
	start, depth := -1, 0
	for at := 0; ; {
		opening := strings.IndexByte(text[at:], '<')
		if opening < 0 {
			return start, -1
		}
		at += opening
		opens, closes := name.follows(text[at:], "<"), name.follows(text[at:], "</")
		if opens && depth == 0 {
			start = at
		}
		size := markupSize(text[at:], opens)
		if size < 0 {
			return start, -1
		}
		at += size

		switch {
		case opens && text[at-2] != '/':
			depth++
		case closes && depth > 0:
			depth--
		}
		if start >= 0 && depth == 0 {
			return start, at
		}
	}
}

// follows reports whether text starts with a bracket and then the whole name.
func (name rowTag) follows(text, bracket string) bool {
	rest, hasBracket := strings.CutPrefix(text, bracket)
	rest, hasName := strings.CutPrefix(rest, string(name))
	return hasBracket && hasName && rest != "" && strings.IndexByte(" \t\r\n/>", rest[0]) >= 0
}

// opaque are the starts and ends of what may hold brackets that are no tags.
var opaque = [][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}

// markupSize returns how much to pass over at a bracket, or -1 if the text stops before that ends.
func markupSize(text string, opensRow bool) int {
	for _, marks := range opaque {
		if inner, isOpaque := strings.CutPrefix(text, marks[0]); isOpaque {
			if end := strings.Index(inner, marks[1]); end >= 0 {
				return len(marks[0]) + end + len(marks[1])
			}
			return -1
		}
	}
	var quote byte
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '<' && !opensRow: // the bracket was a stray one
			return i
		case c == quote:
			quote = 0
		case quote != 0:
		case opensRow && (c == '"' || c == '\''):
			quote = c
		case c == '>':
			return i + 1
		}
	}
	return -1
}

// end is the End of a lines.Framing.
func (name rowTag) end(text string) int {
	_, end := name.find(text)
	return end
}

// isAbsent picks what follows the last row.
func (name rowTag) isAbsent(record string) bool {
	start, _ := name.find(record)
	return start < 0
}

// trim leaves only the row in a cursor's record.
func (name rowTag) trim(c *lines.Cursor) {
	start, _ := name.find(c.Record)
	c.Place = c.Place.Below(strings.Count(c.Record[:start], "\n"))
	c.Record = c.Record[start:]
}
