package jsonl

import (
	"math/bits"
	"strings"

	"matchbook/engine/internal/data/bytescan"
	"matchbook/engine/internal/storage/format/lines"
)

// between is what may stand between the objects of a file, which are alone or in arrays.
const between = "[], \t\r\n"

// objectEnd is the End of a framing whose records are objects, each with what stands before it.
// It lets an array of any length be read a piece at a time.
func objectEnd(text string) int {
	start := countBetween(text)
	if start < len(text) && text[start] != '{' {
		if end := lines.LineEnd(text[start:]); end >= 0 {
			return start + end
		}
		return -1
	}
	if end, isPlain := plainObjectEnd(text, start); isPlain {
		return end
	}
	return anyObjectEnd(text, start)
}

func countBetween(text string) (n int) {
	for n < len(text) && text[n] != '{' && strings.IndexByte(between, text[n]) >= 0 {
		n++
	}
	return n
}

// plainObjectEnd looks only at the braces, a block at a time. It declines an object with escapes or single quotes.
func plainObjectEnd(text string, start int) (end int, isPlain bool) {
	depth := 0
	var quoted uint64 // a bit for each byte of the block that is in a string
	for at := start; at < len(text); at += bytescan.BlockBytes {
		startsQuoted := uint64(int64(quoted) >> 63)
		quoted = parities(bytescan.One('"').Matches(text, at)) ^ startsQuoted
		marks := bytescan.Four('{', '}', '\'', '\\').Matches(text, at)
		for ; marks != 0; marks &= marks - 1 {
			i := bits.TrailingZeros64(marks)
			switch c := text[at+i]; {
			case quoted>>i&1 != 0 && c != '\\':
			case c == '{':
				depth++
			case c != '}':
				return 0, false
			case depth == 1:
				return at + i + 1, true
			default:
				depth--
			}
		}
	}
	return -1, true
}

// parities sets each bit at or below which an odd number are set.
func parities(x uint64) uint64 {
	for shift := 1; shift < 64; shift *= 2 {
		x ^= x << shift
	}
	return x
}

func anyObjectEnd(text string, start int) int {
	depth, quote := 0, byte(0)
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// cutObject divides a record that objectEnd framed. The last of a file may have no object.
func cutObject(record string) (before, object string) {
	start := countBetween(record)
	return record[:start], record[start:]
}

// outline follows what stands between the objects of a file.
type outline struct {
	inArray bool
	// sketch is the start of the file, with o for each object and its comma: [o] for one proper array.
	sketch []byte
}

// follow reports whether the brackets in before pair up as they should.
func (o *outline) follow(before string, hasObject bool) bool {
	for _, c := range []byte(before) {
		if c == '[' || c == ']' {
			if o.inArray == (c == '[') {
				return false
			}
			o.inArray = c == '['
		}
		if c > ' ' {
			o.note(c)
		}
	}
	if hasObject {
		o.note('o')
	}
	return true
}

func (o *outline) note(c byte) {
	switch {
	case c == 'o' && string(o.sketch) == "[o,":
		o.sketch = o.sketch[:2]
	case len(o.sketch) <= len("[o]"):
		o.sketch = append(o.sketch, c)
	}
}

func (o *outline) isOneArray() bool { return string(o.sketch) == "[o]" }
