package xlsx

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/sqlerr"
)

// inference is what reading the whole of a sheet has shown about it.
type inference struct {
	grid.Inference
	sheet     sheet
	firstLine int
	repeat    []cell // the header, if it cannot be a row: reports have it on every page
	padded    []bool // for each column, whether it holds codes such as 00421
	rows      int
}

func (s *inference) isRow(r row) bool {
	switch {
	case r.line < s.firstLine:
		return false
	case r.line <= s.sheet.exported:
		return true
	default:
		return hasValues(r) && !slices.Equal(r.cells, s.repeat)
	}
}

func hasValues(r row) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.Kind != grid.Empty })
}

func (x *Format) inferFile(f format.File) (_ *inference, err error) {
	defer f.Recover(&err)
	b, err := openBook(x.job, f)
	if err != nil {
		return nil, err
	}
	defer b.close()
	s := new(inference)
	sample, err := x.chooseSheet(b, s)
	if err != nil || len(sample) == 0 {
		return s, err
	}
	header, err := x.findTable(s, sample, f)
	if err != nil {
		return nil, err
	}
	rows, err := b.rows(s.sheet)
	if err != nil {
		return nil, err
	}
	return s, x.inferColumns(s, rows, header)
}

// chooseSheet picks the one that the option names, or else the first that shows any value, and returns its first rows.
func (x *Format) chooseSheet(b *book, s *inference) ([]row, error) {
	candidates := slices.DeleteFunc(slices.Clone(b.sheets), func(one sheet) bool {
		return x.sheet == "" && one.hidden || x.sheet != "" && !strings.EqualFold(one.name, x.sheet)
	})
	names := func(sheets []sheet) []string { return slice.Map(sheets, func(one sheet) string { return one.name }) }
	if x.sheet != "" && len(candidates) == 0 {
		return nil, sqlerr.New("INVALID_OPTIONS.INVALID_VALUE",
			"%s has no sheet '%s'. Its sheets are %q.", b.file.Path, x.sheet, names(b.sheets))
	}
	for i, one := range candidates {
		sample, err := x.readSample(b, one)
		if err != nil {
			return nil, err
		}
		if len(sample) == 0 {
			continue
		}
		s.sheet = one
		if i+1 < len(candidates) {
			text := fmt.Sprintf("Of the sheets %q in %s, '%s' is read. Choose with read_files(path, sheet => '%s').",
				names(candidates), b.file.Path, one.name, candidates[i+1].name)
			s.Notes = append(s.Notes, grid.Note{Topic: "sheet", Text: text})
		}
		return sample, nil
	}
	return nil, nil
}

func (x *Format) readSample(b *book, s sheet) (sample []row, err error) {
	rows, err := b.rows(s)
	for err == nil && len(sample) < grid.Rows {
		var r row
		r, err = rows.next()
		if err == nil && r.line > x.layout.Skip && (hasValues(r) || r.line <= s.exported) {
			sample = append(sample, r)
		}
	}
	if errors.Is(err, io.EOF) {
		return sample, nil
	}
	return sample, err
}

// findTable sets where the rows start, and returns the header if there is one.
func (x *Format) findTable(s *inference, sample []row, f format.File) ([]cell, error) {
	layout := grid.Layout{Header: x.layout.Header != "FALSE"}
	if s.sheet.exported == 0 {
		rows := layoutRows(sample)
		place := func(line int) string {
			return fmt.Sprintf("Row %d of the sheet '%s' in %s", line, s.sheet.name, f.Path)
		}
		var err error
		layout, err = grid.Find(rows, x.layout, place)
		if err != nil {
			return nil, err
		}
		s.Notes = append(s.Notes, layout.Notes(rows, x.layout, f.Path)...)
	}
	first := sample[layout.Start]
	s.Header = layout.Header
	s.firstLine = first.line
	if !s.Header {
		return nil, nil
	}
	s.firstLine++
	if layout.Proven || len(first.cells) > 1 {
		s.repeat = first.cells
	}
	return first.cells, nil
}

// layoutRows returns rows that are all of one width, as those of a sheet are.
func layoutRows(sample []row) []grid.Row {
	widest := slices.MaxFunc(sample, func(a, b row) int { return len(a.cells) - len(b.cells) })
	return slice.Map(sample, func(r row) grid.Row {
		cells := make([]grid.Cell, len(widest.cells))
		for i, c := range r.cells {
			cells[i] = c.Cell
		}
		return grid.Row{Line: r.line, Cells: cells}
	})
}

// columnStats is what the cells of a column have shown.
type columnStats struct {
	needs          grid.Needs
	filled, padded bool
	typed, words   int
	word           string // the first
	nonFinite      bool   // it has text such as NaN, which is how a sheet holds those numbers
}

func (x *Format) inferColumns(s *inference, rows *rowReader, header []cell) error {
	stats := make([]columnStats, len(header))
	var last row
	for {
		r, err := rows.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if !s.isRow(r) {
			continue
		}
		s.rows++
		last = r
		stats = append(stats, make([]columnStats, max(0, len(r.cells)-len(stats)))...)
		for i, c := range r.cells {
			x.observe(&stats[i], c)
		}
	}
	names := make([]string, len(stats))
	for i, c := range header {
		names[i] = c.Text
		if s.sheet.exported == 0 {
			names[i] = strings.TrimSpace(c.Text)
		}
	}
	for i, name := range grid.ColumnNames(names) {
		if stats[i].filled || names[i] != "" || i < len(header) && s.sheet.exported > 0 {
			x.addColumn(s, grid.Column{Name: name, Position: i}, stats[i])
		}
	}

	lastTexts := slice.Map(last.cells, func(c cell) string { return c.Text })
	s.Notes = append(s.Notes, grid.TotalNotes(lastTexts, rows.file.Path)...)
	return nil
}

func (x *Format) observe(t *columnStats, c cell) {
	if c.Kind == grid.Empty || x.isNull(c) {
		return
	}
	t.filled = true
	switch {
	case c.Kind == grid.NullMarker:
	case c.Kind == grid.Word && codec.IsNonFinite(c.Text):
		t.nonFinite = true
	case c.Kind == grid.Word:
		t.needs.Merge(grid.Needs{Kind: grid.Word})
		if t.words == 0 {
			t.word = c.Text
		}
		t.words++
	default:
		needs, _ := grid.NeedsOf(c.Kind, c.Text, x.env.Zone) // the cell has been checked
		t.needs.Merge(needs)
		t.padded = t.padded || c.padded != ""
		t.typed++
	}
}

func (x *Format) addColumn(s *inference, c grid.Column, t columnStats) {
	// A format of zeros makes codes only of a column of whole numbers.
	padded := t.padded && !t.needs.Digits.IsFractional()
	c.Needs = t.needs
	switch {
	case padded, x.textOnly, t.nonFinite && t.needs.Kind != grid.Number:
		c.Needs = grid.Needs{Kind: grid.Word}
	case t.nonFinite:
		needs, _ := grid.NeedsOf(grid.Number, "NaN", x.env.Zone)
		c.Needs.Merge(needs)
	case t.words > 0 && t.typed >= t.words:
		reason := fmt.Sprintf("%.60q is stored as text, and other values are not. Use try_cast to read them.", t.word)
		s.Notes = append(s.Notes, grid.TextNote(c.Name, reason))
	}

	s.Columns = append(s.Columns, c)
	s.padded = append(s.padded, padded)
}
