package csv

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/internal/source/lines"
)

// opening is the first records of a file, as one dialect divides them.
type opening struct {
	dialect codec.Dialect
	texts   []string
	records [][]codec.Field
	width   int     // that most records have
	share   float64 // of the records that have it
}

const openingRecords = 200

func (d *Detecting) framingFor(dialect codec.Dialect) lines.Framing {
	framing := d.framing
	framing.End = dialect.RecordEnd
	return framing
}

func (d *Detecting) opening(f files.File, separator string) (o opening, err error) {
	o.dialect = codec.Dialect{Separator: separator, Quote: d.Reading.Quote, Escape: cmp.Or(d.given.escape, d.Reading.Quote), TrimLeft: true, TrimRight: true}
	widths := map[int]int{}
	err = d.framingFor(o.dialect).Each(d.job, f, func(c *lines.Cursor) (bool, error) {
		fields, regular := o.dialect.Fields(c.Record, nil)
		o.texts, o.records = append(o.texts, c.Record), append(o.records, fields)
		if regular {
			if widths[len(fields)]++; widths[len(fields)] >= widths[o.width] {
				o.width = len(fields)
			}
		}
		return len(o.records) < openingRecords, nil
	})
	o.share = float64(widths[o.width]) / float64(max(1, len(o.records)))
	return o, err
}

// findDialect picks the separator that gives the most records the same number of fields.
// A comma comes last, since it is the likeliest to be part of a value.
func (d *Detecting) findDialect(f files.File) (best opening, err error) {
	if d.given.separator != "" {
		return d.opening(f, d.given.separator)
	}
	var o opening
	for _, separator := range []string{"\t", ";", "|", ","} {
		if o, err = d.opening(f, separator); err != nil {
			return best, err
		}
		if o.width > 1 && o.share > best.share {
			best = o
		}
	}
	if best.records == nil {
		return o, nil
	}
	return best, nil
}

// start returns the position of the first record that is as wide as the table, and so is no title.
func (o opening) start() int {
	extents, usual := map[int]int{}, 0
	for _, record := range o.records {
		if n := extent(record); n > 0 {
			if extents[n]++; extents[n] >= extents[usual] {
				usual = n
			}
		}
	}
	return max(0, slices.IndexFunc(o.records, func(record []codec.Field) bool {
		return extent(record) >= usual || len(record) >= o.width && extent(record) > max(2, usual/2)
	}))
}

// looksLikeRow reports whether some columns hold no text, and first has a value of the same kind in each of them.
func (d *Detecting) looksLikeRow(first []codec.Field, rest [][]codec.Field) bool {
	alike := false
	for c, value := range first {
		if e := d.evidenceOf(c, rest); e.isTyped() && d.hasValue(value) {
			if e.add(value.Text); !e.isTyped() {
				return false
			}
			alike = true
		}
	}
	return alike
}

// groupsColumns reports whether the first of some records only heads groups of the columns that the second names:
// it has gaps or repeats, and the second is all words, above some column that holds none.
func (d *Detecting) groupsColumns(records [][]codec.Field) bool {
	if len(records) < 3 {
		return false
	}
	distinct := func(record []codec.Field) int {
		texts := map[string]bool{"": true}
		for _, f := range record {
			texts[f.Text] = true
		}
		return len(texts) - 1
	}
	names, aboveValues := records[1], false
	for c, name := range names {
		if isTyped(name.Text) || isAbsent(name.Text) {
			return false
		}
		aboveValues = aboveValues || d.hasValue(name) && d.evidenceOf(c, records[2:]).isTyped()
	}
	return aboveValues && distinct(records[0]) < distinct(names)
}
