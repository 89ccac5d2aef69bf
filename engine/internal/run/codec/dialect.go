package codec

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"matchbook/engine/internal/data/bytescan"
)

// Dialect is how a record divides into fields.
type Dialect struct {
	Separator     string
	Quote, Escape byte // 0 for none
	TrimLeft      bool
	TrimRight     bool
	Empty         string // what a pair of quotes with nothing between them is read as
	BareQuotes    bool   // a quote inside a field is no reason to write it in quotes
	Comment       byte   // starts a line that readers pass over; 0 for none
	Break         string // what ends a record, if not a line break
}

// Field is one field of a record, without its quotes.
type Field struct {
	Text   string
	Quoted bool
}

const blanks = " \t\u00a0"

// Fields appends the fields of a record to into. It reports whether every quote was where the dialect expects one.
func (d *Dialect) Fields(record string, into []Field) (_ []Field, regular bool) {
	return d.Leading(record, into, math.MaxInt)
}

// Leading is Fields, but stops once into has the most that are wanted.
func (d *Dialect) Leading(record string, into []Field, most int) (_ []Field, regular bool) {
	regular = true
	for more := true; more; {
		into, record, more = d.plainFields(record, into, most)
		if !more || len(into) == most {
			break
		}
		f, rest, fine, another := d.field(record)
		into = append(into, f)
		record = rest
		regular = regular && fine
		more = another
	}
	return into, regular
}

// plainFields appends the first fields that lie between two separators as they are, or in a pair of quotes.
// It returns what follows them, and whether that is another field.
func (d *Dialect) plainFields(record string, into []Field, most int) (_ []Field, rest string, more bool) {
	if len(d.Separator) > 1 {
		return into, record, true
	}

	separator := bytescan.One(d.Separator[0])
	trims := d.TrimLeft || d.TrimRight
	start := 0
	for at := 0; at <= len(record); at += bytescan.BlockBytes {
		ends := separator.Matches(record, at) | 1<<uint(len(record)-at)
		for ; ends != 0; ends &= ends - 1 {
			end := at + bits.TrailingZeros64(ends)
			f := Field{Text: record[start:end]}
			switch {
			case len(into) == most:
				return into, record[start:], true
			case end == start:
			case record[start] == d.Quote && d.isPlainInQuotes(f.Text):
				f = Field{Text: record[start+1 : end-1], Quoted: true}
			case record[start] == d.Quote, trims && (mayBeBlank(record[start]) || mayBeBlank(record[end-1])):
				return into, record[start:], true
			}
			into = append(into, f)
			start = end + 1
		}
	}
	return into, "", false
}

// isPlainInQuotes reports whether text, which starts with a quote, ends with one and has neither more nor an escape.
func (d *Dialect) isPlainInQuotes(text string) bool {
	closing := 1 + d.indexInQuotes(text[1:])
	return closing > 1 && closing == len(text)-1 && text[closing] == d.Quote && !mayBeBlank(d.Quote)
}

// indexInQuotes returns where the first quote or escape is in text, or else its length.
func (d *Dialect) indexInQuotes(text string) int { return bytescan.Two(d.Quote, d.Escape).Index(text) }

// mayBeBlank reports whether c is a byte of any of the blanks.
func mayBeBlank(c byte) bool { return c <= ' ' || c == 0xC2 || c == 0xA0 }

func (d *Dialect) trim(text string, side func(text, cutset string) string, edge int) string {
	if text == "" || !mayBeBlank(text[edge]) {
		return text
	}
	return side(text, strings.ReplaceAll(blanks, d.Separator, ""))
}

// field reads the first field of a record, however it is written.
func (d *Dialect) field(record string) (f Field, rest string, regular, more bool) {
	if d.TrimLeft {
		record = d.trim(record, strings.TrimLeft, 0)
	}

	searchFrom := 0
	if d.Quote != 0 && record != "" && record[0] == d.Quote {
		text, length, closed := d.unquote(record)
		afterQuote := d.trim(record[length:], strings.TrimLeft, 0)
		rest, more = strings.CutPrefix(afterQuote, d.Separator)
		if more || rest == "" {
			return Field{cmp.Or(text, d.Empty), true}, rest, closed, more
		}
		searchFrom = length // as in Spark, a stray quote makes plain text of the field, up to the next separator
	}

	tail, rest, more := strings.Cut(record[searchFrom:], d.Separator)
	f.Text = record[:searchFrom+len(tail)]
	if d.TrimRight {
		f.Text = d.trim(f.Text, strings.TrimRight, len(f.Text)-1)
	}
	return f, rest, searchFrom == 0, more
}

// unquote reads the quoted text that s starts with.
func (d *Dialect) unquote(s string) (text string, length int, closed bool) {
	var unescaped []byte
	from := 1
	for i := 1; i < len(s); i++ {
		i += d.indexInQuotes(s[i:])
		switch {
		case i == len(s):
		case s[i] == d.Escape && i+1 < len(s) && (s[i+1] == d.Quote || s[i+1] == d.Escape):
			unescaped = append(unescaped, s[from:i]...)
			i++
			from = i
		case s[i] == d.Quote:
			return string(unescaped) + s[from:i], i + 1, true
		}
	}
	return string(unescaped) + s[from:], len(s), false
}

// RecordEnd is the End of a framing in which a quoted field may hold line breaks.
func (d *Dialect) RecordEnd(data string) int {
	if d.Break == "" {
		if end := bytescan.Four('\n', '\r', d.Quote, d.Quote).Index(data); end < len(data) && data[end] != d.Quote {
			return end
		}
	}

	fieldStart := 0
	quoted := false
	for i := 0; i < len(data); i++ {
		if quoted {
			i += d.indexInQuotes(data[i : len(data)-1])
		}
		switch c := data[i]; {
		case quoted && c == d.Escape && i+1 < len(data) && (data[i+1] == d.Quote || data[i+1] == d.Escape):
			i++
		case quoted:
			quoted = c != d.Quote
		case d.Break == "" && (c == '\n' || c == '\r') || d.Break != "" && strings.HasPrefix(data[i:], d.Break):
			return i
		case c == d.Separator[0] && strings.HasPrefix(data[i:], d.Separator):
			fieldStart = i + len(d.Separator)
		case i == fieldStart && c == d.Quote:
			quoted = true
		case i == fieldStart && c == ' ' && d.TrimLeft:
			fieldStart++
		}
	}
	return -1
}
