package csv

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/sqlerr"
)

// separators are those that are tried. A comma comes last, since it is the likeliest to be part of a value.
var separators = []string{"\t", ";", "|", ","}

// noSeparator is that of a file of one column: no field has it outside quotes.
const noSeparator = "\n"

// leastSample is how many records are looked at, however long they are.
const leastSample = 8

// sample is the first records of a file that hold any value, as one dialect divides them.
type sample struct {
	dialect codec.Dialect
	records []record
	rows    []grid.Row // the same records
	quoting quoting
	layout  grid.Layout
}

type record struct {
	text    string
	fields  []codec.Field
	regular bool
	line    int
	before  int // how many records come before it, empty ones too
}

func (d *Detecting) framingFor(dialect codec.Dialect) lines.Framing {
	framing := d.framing
	framing.End = dialect.RecordEnd
	return framing
}

// separatorLine is how a file tells Excel its separator.
var separatorLine = regexp.MustCompile(`^sep=(.)$`)

// readSample reads the first records with a separator, which the options or the file may have named.
func (d *Detecting) readSample(f format.File, separator string, named bool) (sample, error) {
	o := sample{dialect: codec.Dialect{
		Separator: separator,
		Quote:     d.Reading.Quote,
		Escape:    cmp.Or(d.given.escape, d.Reading.Quote),
		TrimLeft:  d.given.trimLeft,
		TrimRight: d.given.trimRight,
	}}
	before, size := 0, 0
	err := d.framingFor(o.dialect).Each(d.job, f, func(c *lines.Cursor) (bool, error) {
		r := record{text: c.Record, line: c.Place.Line(), before: before}
		r.fields, r.regular = o.dialect.Fields(c.Record, nil)
		namesSeparator := r.line == 1 && c.Record == "sep="+separator && named
		if r.line > d.given.layout.Skip && extent(r.fields) > 0 && !namesSeparator {
			o.records = append(o.records, r)
			size += len(r.text)
		}
		before++
		return len(o.records) < leastSample || len(o.records) < grid.Rows && size < vec.BatchBytes, nil
	})
	return o, err
}

// evenness returns the share of the records that have the usual number of fields, if that is more than one.
// Quotes in the midst of a field count a little against it.
func (o sample) evenness() float64 {
	hasStrayQuote := func(f codec.Field) bool { return !f.Quoted && strings.IndexByte(f.Text, o.dialect.Quote) >= 0 }
	shares := map[int]float64{}
	usual := 0
	for _, r := range o.records {
		if !r.regular {
			continue
		}
		width := len(r.fields)
		shares[width]++
		if slices.ContainsFunc(r.fields, hasStrayQuote) {
			shares[width] -= 0.5 / grid.Rows
		}
		if shares[width] >= shares[usual] {
			usual = width
		}
	}
	if usual < 2 {
		return 0
	}
	return shares[usual] / float64(len(o.records))
}

// sniff finds the dialect and the layout of a file.
func (d *Detecting) sniff(f format.File) (sample, error) {
	o, named, err := d.findSeparator(f)
	if err != nil {
		return o, err
	}
	unclear := d.findLayout(&o, f)
	if named || len(o.records) == 0 || len(o.records[0].fields) > 1 || !o.isOneColumn(unclear) {
		return o, unclear
	}

	o, err = d.readSample(f, noSeparator, false)
	if err != nil {
		return o, err
	}
	return o, d.findLayout(&o, f)
}

// findSeparator picks the one that gives the most records the same number of fields,
// unless the options or the file name one.
func (d *Detecting) findSeparator(f format.File) (best sample, named bool, err error) {
	if d.given.separator != "" {
		best, err = d.readSample(f, d.given.separator, true)
		return best, true, err
	}
	var o sample
	rival := "" // a separator that does as well as the best
	for _, separator := range separators {
		o, err = d.readSample(f, separator, false)
		if err != nil || len(o.records) == 0 {
			return o, false, err
		}
		if match := separatorLine.FindStringSubmatch(o.records[0].text); match != nil {
			best, err = d.readSample(f, match[1], true)
			return best, true, err
		}
		evenness := o.evenness()
		switch {
		case evenness > best.evenness():
			best, rival = o, ""
		case evenness == 1 && best.dialect.Separator != "\t" && !isPunctuation(separator, o.records):
			rival = separator
		}
	}
	if rival != "" {
		return best, false, sqlerr.New("UNABLE_TO_INFER_SCHEMA",
			"Line %d of %s, like the others, divides at both %q and %q.",
			best.records[0].line, f.Path, best.dialect.Separator, rival).
			WithHint("Name the separator: read_files(path, sep => '%s').", rival)
	}
	if best.records == nil {
		return o, false, nil
	}
	return best, false, nil
}

var commaInValue = regexp.MustCompile(`, |\d,\d`)

// isPunctuation reports whether every comma in the first record is as in a phrase or a number.
func isPunctuation(separator string, records []record) bool {
	return separator == "," && !strings.Contains(commaInValue.ReplaceAllString(records[0].text, ""), ",")
}

// isOneColumn reports whether a first line without the separator heads values that have it,
// and is no title above a table.
func (o sample) isOneColumn(unclear error) bool {
	if unclear == nil && (o.layout.Start == 0 || o.layout.Proven) {
		return o.layout.Start == 0
	}
	isDivided := func(r record) bool { return len(r.fields) > 1 }
	first := slices.IndexFunc(o.records, isDivided)
	if first < 0 {
		return true
	}
	for i := first + 1; i < len(o.records); i++ {
		if isDivided(o.records[i]) && !isDivided(o.records[i-1]) {
			return true // some values have the separator, and some lack it
		}
	}
	// A name is one word. Commas separate more often than the others do, and a title starts with a capital.
	name := o.records[0].text
	return !strings.Contains(name, " ") && (o.dialect.Separator != "," || name == strings.ToLower(name))
}

func (f *Format) cellOf(field codec.Field, notations []*notation) grid.Cell {
	if field.Text != "" && !f.hasValue(field) {
		return grid.Cell{Text: field.Text, Kind: grid.NullMarker}
	}
	return grid.Cell{Text: field.Text, Kind: kindOf(field.Text, notations)}
}

// findLayout finds out what the quotes of a file mean, and where its table starts.
func (d *Detecting) findLayout(o *sample, f format.File) (err error) {
	notations := slices.Concat(d.notations, allNotations)
	for _, r := range o.records {
		cells := slice.Map(r.fields, func(field codec.Field) grid.Cell { return d.cellOf(field, notations) })
		o.rows = append(o.rows, grid.Row{Line: r.line, Cells: cells})
	}
	o.quoting = o.findQuoting()
	if o.quoting == exact && d.given.layout.Header == "FALSE" {
		o.quoting = asNeeded
	}
	if o.quoting == exact {
		o.layout = grid.Layout{Header: true, Proven: true}
		return nil
	}

	place := func(line int) string { return fmt.Sprintf("Line %d of %s", line, f.Path) }
	o.layout, err = grid.Find(o.rows, d.given.layout, place)
	return err
}
