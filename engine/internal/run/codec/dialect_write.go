package codec

import (
	"strings"

	"matchbook/engine/internal/data/bytescan"
)

// Spell writes a field, in quotes if it needs them or always is set.
func (d *Dialect) Spell(text string, always bool) string {
	return string(d.AppendField(nil, text, always))
}

// AppendField appends what Spell returns.
func (d *Dialect) AppendField(b []byte, text string, always bool) []byte {
	if d.Quote == 0 || !always && !d.needsQuotes(text) {
		return append(b, text...)
	}
	b = append(b, d.Quote)
	for {
		n := d.indexInQuotes(text)
		b = append(b, text[:n]...)
		if n == len(text) {
			return append(b, d.Quote)
		}
		b = append(b, d.Escape, text[n])
		text = text[n+1:]
	}
}

func (d *Dialect) needsQuotes(text string) bool {
	switch {
	case text == "" || d.Comment != 0 && text[0] == d.Comment:
		return true
	case d.Break != "" && strings.Contains(text, d.Break):
		return true
	case bytescan.Four(d.Quote, d.Separator[0], '\r', '\n').Index(text) == len(text):
		return false
	}
	if quoteAt := strings.IndexByte(text, d.Quote); quoteAt == 0 || quoteAt > 0 && !d.BareQuotes {
		return true
	}
	return strings.Contains(text, d.Separator) || strings.ContainsAny(text, "\r\n")
}

// mayQuote reports whether a value that has no characters but some could need quotes.
func (d *Dialect) mayQuote(characters string) bool {
	return strings.ContainsAny(d.Separator+d.Break+string([]byte{d.Quote, d.Comment}), characters)
}

// Trim removes the spaces and control characters that the dialect ignores.
func (d *Dialect) Trim(text string) string {
	for d.TrimLeft && text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for d.TrimRight && text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}
