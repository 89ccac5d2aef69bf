package csv

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"matchbook/engine/internal/data/bytescan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/grid"
)

// quoting is what the writer of a file means by quotes.
type quoting uint8

const (
	// asNeeded is quotes around the values that need them, so "" is an empty string.
	asNeeded quoting = iota
	// habitual is quotes around all text or all values, which then say nothing.
	habitual
	// exact is how %export writes what would otherwise be misread. The first line is the header, with each name
	// in quotes. Every later line is a row, even an empty one. A column is text if any of its values is in quotes.
	exact
)

// needsQuotes reports whether text would be divided, trimmed or taken for NULL without them.
func needsQuotes(text string) bool {
	divides := separatorBytes.Index(text) < len(text) || framingBytes.Index(text) < len(text)
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	return text == "" || divides || isBlank(first) || isBlank(last)
}

var (
	separatorBytes = bytescan.Four('\t', ';', '|', ',')
	framingBytes   = bytescan.Four('"', '"', '\r', '\n')
)

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func allQuoted(fields []codec.Field) bool {
	return !slices.ContainsFunc(fields, func(f codec.Field) bool { return !f.Quoted })
}

func (o sample) findQuoting() quoting {
	if len(o.records) == 0 {
		return asNeeded
	}
	marked := map[int]bool{} // the columns that have had needless quotes
	for i, r := range o.records[1:] {
		for c, field := range r.fields {
			if !field.Quoted || needsQuotes(field.Text) {
				continue
			}
			if marked[c] || o.rows[i+1].Cells[c].Kind == grid.Word {
				return habitual
			}
			marked[c] = true
		}
	}
	first := o.records[0]
	widest := slices.MaxFunc(o.records, func(a, b record) int { return len(a.fields) - len(b.fields) })
	if first.line == 1 && allQuoted(first.fields) && len(first.fields) == len(widest.fields) {
		return exact
	}
	return asNeeded
}
