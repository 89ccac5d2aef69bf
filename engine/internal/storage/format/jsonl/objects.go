package jsonl

import (
	"strings"

	"matchbook/engine/internal/storage/format/lines"
)

// between is what may stand between the objects of a file, which are alone or in arrays.
const between = "[], \t\r\n"

// objectEnd is the End of a framing whose records are objects, each with what stands before it.
// It lets an array of any length be read a piece at a time.
func objectEnd(text string) int {
	start := len(text) - len(strings.TrimLeft(text, between))
	if start < len(text) && text[start] != '{' {
		if end := lines.LineEnd(text[start:]); end >= 0 {
			return start + end
		}
		return -1
	}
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
	object = strings.TrimLeft(record, between)
	return record[:len(record)-len(object)], object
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
