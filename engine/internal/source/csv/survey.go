package csv

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/internal/source/lines"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// survey is what reading the whole of a file has shown about it.
type survey struct {
	dialect codec.Dialect
	framing lines.Framing
	header  string // its text, which exports repeat on every page
	columns []column
	notes   []note
}

// note is something that the user is to be told, once for all the files of a table.
type note struct{ topic, text string }

func (s *survey) note(topic, format string, args ...any) {
	s.notes = append(s.notes, note{topic, fmt.Sprintf(format, args...)})
}

type column struct {
	name     string
	position int
	t        *types.Type
	notation *notation // nil for text
	filled   bool
}

func (s *survey) isRow(record string, fields []codec.Field) bool {
	return extent(fields) > 0 && record != s.header
}

// extent returns how many fields there are, up to the last that is not empty.
func extent(fields []codec.Field) int {
	for len(fields) > 0 && fields[len(fields)-1].Text == "" {
		fields = fields[:len(fields)-1]
	}
	return len(fields)
}

func (d *Detecting) survey(f files.File) (*survey, error) {
	o, err := d.findDialect(f)
	if err != nil || len(o.records) == 0 {
		return &survey{dialect: o.dialect, framing: d.framing}, err
	}
	start := o.start()
	if d.given.header != "FALSE" && d.groupsColumns(o.records[start:]) {
		start++
	}
	s := &survey{dialect: o.dialect, framing: d.framingFor(o.dialect), header: strings.Clone(o.texts[start])}
	if above := slices.IndexFunc(o.records[:start], func(record []codec.Field) bool { return extent(record) > 0 }); above >= 0 {
		s.note("title", "What stands above the table in %s was passed over: %.60q.", f.Path, o.texts[above])
	}
	first := o.records[start]
	hasHeader := d.given.header == "TRUE" || d.given.header == "" && !d.looksLikeRow(first, o.records[start+1:])
	if s.framing.Skip = start + 1; !hasHeader {
		s.framing.Skip, s.header = start, ""
		if d.given.header == "" {
			s.note("header", "The first line of %s looks like a row. If it is a header, use read_files(path, header => true).", f.Path)
		}
	}
	all, err := d.tallyFile(f, s, len(first), slices.ContainsFunc(o.texts, func(text string) bool { return lines.LineEnd(text) >= 0 }))
	if err != nil {
		return nil, err
	}
	first = append(first, make([]codec.Field, len(all.columns)-len(first))...)
	for i, name := range columnNames(first, hasHeader) {
		s.columns = append(s.columns, column{name: strings.Clone(name), position: i, filled: all.columns[i].filled})
	}
	d.conclude(s, all.columns, o.records[s.framing.Skip:])
	if all.firstShort != nil && !d.isSheet {
		s.note("short", "%s has fewer values than the table has columns; the rest are NULL.", all.firstShort)
	}
	if last, _ := s.dialect.Fields(string(all.last), nil); isTotal(last) {
		s.note("total", "The last row of %s looks like a total, and is read like the others: %.60q. Leave it out with WHERE.", f.Path, all.last)
	}
	// A spreadsheet saves the empty columns beside its table too.
	s.columns = slices.DeleteFunc(s.columns, func(c column) bool { return !c.filled && first[c.position].Text == "" })
	return s, nil
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub-? ?)?(totals?|sum):?$`)

func isTotal(record []codec.Field) bool {
	label := slices.IndexFunc(record, func(f codec.Field) bool { return f.Text != "" })
	return label >= 0 && totalLabel.MatchString(record[label].Text)
}

// tally is what the rows in a section of a file show.
type tally struct {
	columns    []*evidence
	firstShort *lines.Place
	last       []byte
}

// tallyFile checks every record. Workers share the lines, unless quotes are known or found to hold line breaks.
func (d *Detecting) tallyFile(f files.File, s *survey, width int, breaksLines bool) (all tally, err error) {
	notations := d.notations()
	study := func(c *lines.Cursor) (tally, error) { return d.tallySection(c, s, width, notations) }
	var sections []tally
	if !breaksLines {
		byLine := s.framing
		byLine.End = nil
		if sections, err = lines.Survey(d.job, &byLine, f, study); err == nil {
			s.framing = byLine
		}
	}
	if breaksLines || errors.Is(err, errStrayQuote) {
		sections, err = lines.Survey(d.job, &s.framing, f, study)
	}
	if err != nil {
		return all, err
	}
	all = sections[0]
	for _, later := range sections[1:] {
		for c, e := range later.columns {
			all.columns[c].merge(e)
		}
		if all.firstShort = cmp.Or(all.firstShort, later.firstShort); later.last != nil {
			all.last = later.last
		}
	}
	return all, nil
}

var errStrayQuote = errors.New("a line does not hold whole fields")

func malformed(at lines.Place, problem string, args ...any) *sqlerr.Error {
	return sqlerr.New("MALFORMED_CSV_RECORD", "%s %s.", at, fmt.Sprintf(problem, args...))
}

func (d *Detecting) tallySection(at *lines.Cursor, s *survey, width int, notations []*notation) (t tally, err error) {
	widen := func(width int) {
		for len(t.columns) < width {
			t.columns = append(t.columns, newEvidence(notations))
		}
	}
	widen(width)
	at.Lend()
	var fields []codec.Field
	for at.Next() {
		var regular bool
		switch fields, regular = s.dialect.Fields(at.Record, fields[:0]); {
		case !regular && at.IsByLine():
			return t, errStrayQuote
		case !regular:
			return t, malformed(at.Place, "has a quote that is not closed, or text after one").
				WithHint(`If quotes are written \", use read_files(path, escape => '\\'); if they mean nothing, quote => ''.`)
		case !s.isRow(at.Record, fields):
			continue
		case d.isSheet:
			widen(extent(fields))
		case extent(fields) > width:
			return t, malformed(at.Place, "has %d values, and the table has %d columns", extent(fields), width).
				WithHint("Put quotes around a value that has %q in it, or name the separator: read_files(path, sep => ';').", s.dialect.Separator)
		case len(fields) < width && t.firstShort == nil:
			t.firstShort = new(at.Place)
		}
		t.last = append(t.last[:0], at.Record...)
		for c, value := range fields[:extent(fields)] {
			if e := t.columns[c]; !e.isFamiliar(value.Text) && d.hasValue(value) {
				e.weigh(value.Text)
			}
		}
	}
	return t, nil
}

// conclude gives each column its notation and type, and says why one that looks typed is not.
func (d *Detecting) conclude(s *survey, seen []*evidence, rows [][]codec.Field) {
	// Semicolons and decimal commas are the signs of a place where 1.234 may be a thousand.
	trusted := plainNumbers
	if s.dialect.Separator == ";" || refuted(seen, pointNumbers) {
		trusted = nil
	}
	d.settleByOtherColumns(s, seen)
	for i, e := range seen {
		c := &s.columns[i]
		var doubt string
		if c.notation, c.t, doubt = e.verdict(trusted); e.seen && len(e.fitting) == 0 {
			doubt = d.oddValue(rows, i, e.spoiler)
		}
		if doubt != "" {
			s.note("column "+c.name, "The column `%s` is left as text, because %s", c.name, doubt)
		} else if c.notation != nil && e.currencies != nil {
			s.note("column "+c.name, "The column `%s` is read as numbers, without its %s signs.", c.name, e.currencies[0])
		}
	}
}

func refuted(columns []*evidence, n *notation) bool {
	return slices.ContainsFunc(columns, func(e *evidence) bool { return e.refutes(n) })
}

// settleByOtherColumns reads a column that fits two notations in the one that the rest of the file keeps to.
func (d *Detecting) settleByOtherColumns(s *survey, seen []*evidence) {
	for _, n := range allNotations {
		// The numbers that a sheet stores are spelled with a point, whatever its text cells have.
		if rivals[n] == nil || !refuted(seen, n) || refuted(seen, rivals[n]) || d.isSheet && n == pointNumbers {
			continue
		}
		for i, e := range seen {
			if name := s.columns[i].name; e.ruleOut(n) {
				s.note("settled "+name, "The column `%s` can be read in two ways. Like the others, it is read with %s.", name, rivals[n].option)
			}
		}
	}
}

// oddValue names what made text of a column whose first rows are mostly not: a total, a unit, a slip.
// It has nothing to say of codes such as 01234, which are text by design.
func (d *Detecting) oddValue(rows [][]codec.Field, column int, spoiler string) string {
	var odd []string
	typed := 0
	for _, row := range rows {
		if column >= len(row) || !d.hasValue(row[column]) {
			continue
		}
		alone := newEvidence(d.notations())
		if alone.add(row[column].Text); len(alone.fitting) == 0 {
			odd = append(odd, row[column].Text)
		} else if alone.seen {
			typed++
		}
	}
	if example := append(odd, spoiler)[0]; typed > len(odd) && !isDigits(example) {
		return fmt.Sprintf("%.60q is unlike most of its values. Use try_cast to read the others.", example)
	}
	return ""
}
