package codec

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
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
	for more := true; more && len(into) < most; {
		into, record = d.plainFields(record, into, most)
		if len(into) == most {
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

// plainFields appends the first fields that have neither quotes nor blanks to trim, and returns what follows
// them. It finds the separators in eight bytes at once.
func (d *Dialect) plainFields(record string, into []Field, most int) (_ []Field, rest string) {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	if len(d.Separator) > 1 {
		return into, record
	}

	separators := uint64(d.Separator[0]) * ones
	start := 0
	for at := 0; at+8 <= len(record); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(record[at:at+8])) ^ separators
		for found := ^((word&lowBits + lowBits) | word | lowBits); found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8
			if len(into) == most {
				return into, record[start:]
			}
			if end > start && (record[start] == d.Quote || mayBeBlank(record[start]) || mayBeBlank(record[end-1])) {
				return into, record[start:]
			}
			into = append(into, Field{Text: record[start:end]})
			start = end + 1
		}
	}
	return into, record[start:]
}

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
		switch {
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
	fieldStart := 0
	quoted := false
	for i := 0; i < len(data); i++ {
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

// Spell writes a field, in quotes if it needs them or always is set.
func (d *Dialect) Spell(text string, always bool) string {
	quote, escape := string(d.Quote), string(d.Escape)
	if d.Quote == 0 || !always && !d.needsQuotes(text) {
		return text
	}
	return quote + strings.NewReplacer(quote, escape+quote, escape, escape+escape).Replace(text) + quote
}

func (d *Dialect) needsQuotes(text string) bool {
	if text == "" || d.Comment != 0 && text[0] == d.Comment {
		return true
	}
	if quoteAt := strings.IndexByte(text, d.Quote); quoteAt == 0 || quoteAt > 0 && !d.BareQuotes {
		return true
	}
	return strings.Contains(text, d.Separator) || strings.ContainsAny(text, "\r\n") ||
		d.Break != "" && strings.Contains(text, d.Break)
}

// Trim removes the spaces and control characters that the dialect ignores.
func (d *Dialect) Trim(text string) string {
	ignored := func(r rune) bool { return r <= ' ' }
	if d.TrimLeft {
		text = strings.TrimLeftFunc(text, ignored)
	}
	if d.TrimRight {
		text = strings.TrimRightFunc(text, ignored)
	}
	return text
}
