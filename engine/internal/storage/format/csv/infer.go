package csv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/sqlerr"
)

// inference is what reading the whole of a file has shown about it.
type inference struct {
	grid.Inference
	decisions []decision // for each of its columns
	dialect   codec.Dialect
	quoting   quoting
	framing   lines.Framing
	repeat    string // the header, if it cannot be a row: reports have it on every page
}

func (s *inference) isRow(record string, fields []codec.Field) bool {
	switch {
	case s.quoting == exact:
		return true
	case extent(fields) > 0:
		return record != s.repeat
	default:
		return s.quoting == asNeeded && slices.ContainsFunc(fields, func(f codec.Field) bool { return f.Quoted })
	}
}

// extent returns how many fields there are, up to the last that is not empty.
func extent(fields []codec.Field) int {
	for len(fields) > 0 && fields[len(fields)-1].Text == "" {
		fields = fields[:len(fields)-1]
	}
	return len(fields)
}

func texts(fields []codec.Field) []string {
	return slice.Map(fields, func(f codec.Field) string { return strings.Clone(f.Text) })
}

func (d *Detecting) inferFile(f format.File) (*inference, error) {
	f, err := f.LoadIfSmall(d.job.Context) // its start is read once for each separator
	if err != nil {
		return nil, err
	}
	o, err := d.sniff(f)
	if err != nil || len(o.records) == 0 {
		return &inference{dialect: o.dialect, framing: d.framing}, err
	}
	s := d.newInference(o)
	s.Notes = o.layout.Notes(o.rows, d.given.layout, f.Path)
	first := o.records[o.layout.Start]
	rows := o.rows[o.layout.Start:]
	header := make([]string, len(first.fields))
	if s.Header {
		header = slice.Map(texts(first.fields), d.unguard)
		rows = grid.WithoutRepeats(rows[1:], rows[0])
	}
	spansLines := slices.ContainsFunc(o.records, func(r record) bool { return lines.LineEnd(r.text) >= 0 })
	all, err := d.measureFile(f, s, len(header), spansLines)
	if err != nil {
		return nil, err
	}
	for i, name := range grid.ColumnNames(header) {
		// A spreadsheet saves the empty columns beside its table too.
		if all.columns[i].filled || header[i] != "" || s.quoting == exact || !s.Header && d.given.layout.Schema != nil {
			s.Columns = append(s.Columns, grid.Column{Name: name, Position: i})
		}
	}
	d.decideColumns(s, all.columns, rows)
	if all.firstShort != nil {
		text := fmt.Sprintf("%s has fewer values than the table has columns; the rest are NULL.", all.firstShort)
		s.Notes = append(s.Notes, grid.Note{Topic: "short", Text: text})
	}
	last, _ := s.dialect.Fields(string(all.last), nil)
	s.Notes = append(s.Notes, grid.TotalNotes(texts(last), f.Path)...)
	return s, nil
}

// newInference returns how the rows of a file are told apart.
func (d *Detecting) newInference(o sample) *inference {
	first := o.records[o.layout.Start]
	s := &inference{dialect: o.dialect, quoting: o.quoting, framing: d.framingFor(o.dialect)}
	s.Header = o.layout.Header
	s.framing.Skip = first.before
	if s.Header {
		s.framing.Skip++
	}
	if s.Header && (o.layout.Proven || len(first.fields) > 1) {
		s.repeat = strings.Clone(first.text)
	}
	if s.quoting == exact { // a row of NULLs looks blank
		isIgnored := s.framing.Ignore
		s.framing.Ignore = func(record string) bool {
			return isIgnored(record) && record != strings.Repeat(o.dialect.Separator, len(first.fields)-1)
		}
	}
	return s
}

// excerptBytes is how much of a long record or value is kept for messages. Every section keeps its own.
const excerptBytes = 512

// sectionStats is what the rows in a section of a file show.
type sectionStats struct {
	columns    []*columnStats
	firstShort *lines.Place
	last       []byte // the start of the last row
}

// measureFile checks every record. Workers share the lines, unless quotes are known or found to hold line breaks.
func (d *Detecting) measureFile(f format.File, s *inference, width int, spansLines bool) (all sectionStats, err error) {
	read := func(c *lines.Cursor) (sectionStats, error) { return d.measureSection(c, s, width) }
	var sections []sectionStats
	if !spansLines {
		byLine := s.framing
		byLine.End = nil
		sections, err = lines.ReadSections(d.job, &byLine, f, read)
		if err == nil {
			s.framing = byLine
		}
	}
	if spansLines || errors.Is(err, errStrayQuote) {
		sections, err = lines.ReadSections(d.job, &s.framing, f, read)
	}
	if err != nil {
		return all, err
	}
	all = sections[0]
	for _, later := range sections[1:] {
		for c, e := range later.columns {
			all.columns[c].merge(e)
		}
		all.firstShort = cmp.Or(all.firstShort, later.firstShort)
		if later.last != nil {
			all.last = later.last
		}
	}
	return all, nil
}

var errStrayQuote = errors.New("a line does not hold whole fields")

func malformed(at lines.Place, problem string, args ...any) *sqlerr.Error {
	return sqlerr.New("MALFORMED_CSV_RECORD", "%s %s.", at, fmt.Sprintf(problem, args...))
}

func (d *Detecting) measureSection(at *lines.Cursor, s *inference, width int) (t sectionStats, err error) {
	for range width {
		t.columns = append(t.columns, newColumnStats(d.notations, d.Env.Zone))
	}
	at.Lend()
	var fields []codec.Field
	for at.Next() {
		var regular bool
		fields, regular = s.dialect.Fields(at.Record, fields[:0])
		switch {
		case !regular && at.IsByLine():
			return t, errStrayQuote
		case !regular:
			return t, malformed(at.Place, "has a quote that is not closed, or text after one").
				WithHint(`If quotes are written \", use read_files(path, escape => '\\'); ` +
					`if they mean nothing, quote => ''.`)
		case d.given.singleLines && !at.IsByLine() && lines.LineEnd(at.Record) >= 0:
			return t, malformed(at.Place, "has a line break inside quotes").
				WithHint("Leave out the option multiLine => false.")
		case !s.isRow(at.Record, fields):
			continue
		case extent(fields) > width:
			return t, malformed(at.Place, "has %d values, and the table has %d columns", extent(fields), width).
				WithHint("Put quotes around a value that has %q in it. "+
					"Or name the separator, or the lines above the table: "+
					"read_files(path, sep => ';', skipRows => 1).", s.dialect.Separator)
		case len(fields) < width && t.firstShort == nil:
			t.firstShort = new(at.Place)
		}
		t.last = append(t.last[:0], at.Record[:min(len(at.Record), excerptBytes)]...)
		for c, field := range fields[:extent(fields)] {
			e := t.columns[c]
			switch {
			case !d.hasValue(field):
			case field.Quoted && s.quoting == exact:
				e.declareText()
			case !e.observeFamiliar(field.Text):
				e.observe(field.Text)
			}
		}
	}
	return t, nil
}
