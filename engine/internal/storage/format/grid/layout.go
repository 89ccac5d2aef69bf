package grid

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Options are those of read_files that settle a layout.
type Options struct {
	Header string // TRUE, FALSE, or empty if it is to be found
	// Skip is how many lines stand above the table, or -1 if that is to be found.
	Skip int
	// Schema is the columns, if they are listed.
	Schema []types.Field
}

// OptionsOf reads the options header and skipRows.
func OptionsOf(o *codec.Options, schema []types.Field) Options {
	options := Options{Header: o.Choice("header", "", "TRUE", "FALSE"), Skip: -1, Schema: schema}
	if written, given := o.Lookup("skipRows"); given {
		var err error
		options.Skip, err = strconv.Atoi(written)
		if err != nil || options.Skip < 0 {
			o.Refuse("skipRows", written, "a number of lines")
		}
	}
	return options
}

// Layout is where a table lies among some rows.
type Layout struct {
	Start  int // the position of its first row, which may be the header
	Header bool
	// Proven is set if the header is unlike the rows below it, and not merely assumed.
	Proven bool
}

// Find returns the layout of a table's first rows. Place names a line for a message.
func Find(rows []Row, o Options, place func(line int) string) (Layout, error) {
	start, err := o.start(rows, place)
	if err != nil || start == len(rows) || o.Header == "FALSE" {
		return Layout{Start: start}, err
	}
	first := rows[start]
	found := roleOf(first, WithoutRepeats(rows[start+1:], first))
	switch {
	case o.Header == "TRUE", o.namesAColumn(first):
		return Layout{start, true, found == proven}, nil
	case o.Schema != nil && found != proven: // as in Spark, listed columns need no header
		return Layout{Start: start}, nil
	case found == unclear:
		return Layout{}, unclearAt(place(first.Line), "may be the header or a row", first).
			WithHint("Say which: read_files(path, header => true) or header => false.")
	default:
		return Layout{start, found != data, found == proven}, nil
	}
}

func (o Options) namesAColumn(row Row) bool {
	return slices.ContainsFunc(o.Schema, func(column types.Field) bool {
		return slices.ContainsFunc(row.Cells, func(c Cell) bool { return strings.EqualFold(c.Text, column.Name) })
	})
}

// WithoutRepeats leaves out the header, which a report has on every page.
func WithoutRepeats(rows []Row, header Row) []Row {
	others := slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return slices.Equal(row.Cells, header.Cells) })
	if len(others) == 0 {
		return rows
	}
	return others
}

// start returns the position of the first row that is no title.
func (o Options) start(rows []Row, place func(line int) string) (int, error) {
	if o.Skip >= 0 || len(rows) < 2 {
		return 0, nil // the reader has left out the lines to skip
	}
	start := firstFull(rows)
	if start == 0 && o.Header == "" && headsGroups(rows) {
		start = 1
	}
	if start == 0 {
		return 0, nil
	}
	first, above := rows[start], rows[:start]
	found := roleOf(first, WithoutRepeats(rows[start+1:], first))
	switch {
	case areTitles(above, rows[start:], found):
		return start, nil
	case found < assumed && (start == 1 || above[0].filled() > 1): // a row like the others, if a wider one
		return 0, nil
	default:
		problem := "may start the table, or be a title above line " + strconv.Itoa(first.Line)
		return 0, unclearAt(place(rows[0].Line), problem, rows[0]).
			WithHint("Say how many lines stand above the table: read_files(path, skipRows => %d), or skipRows => 0.",
				first.Line-1)
	}
}

// firstFull returns the position of the first row that is about as full as most.
func firstFull(rows []Row) int {
	extent := commonest(rows, Row.extent)
	filled := commonest(rows, Row.filled)
	return max(0, slices.IndexFunc(rows, func(row Row) bool {
		return row.extent() >= extent && row.filled() >= min(2, filled) || 4*row.filled() >= 3*filled
	}))
}

// headsGroups reports whether the second row is a header too, and the first has fewer names, or stands apart.
func headsGroups(rows []Row) bool {
	if roleOf(rows[1], rows[2:]) != proven {
		return false
	}
	if rows[0].filled() == 1 && rows[1].filled() == 1 {
		return standsApart(rows[0], rows[1:])
	}
	unnamedIndex := rows[0].Cell(0).Kind == Empty && rows[0].distinct() == rows[1].distinct()-1
	return rows[0].distinct() < rows[1].distinct() && !unnamedIndex
}

// areTitles reports whether the rows above a table, whose first row has some role, can be nothing else.
func areTitles(above, table []Row, first role) bool {
	width := table[0].extent()
	several, padded := 0, true
	for _, row := range above {
		if row.filled() > 1 {
			several++
		}
		padded = padded && len(row.Cells) >= width
	}
	apart := standsApart(above[len(above)-1], table)
	switch first {
	case proven: // two rows of several cells might be a table of their own
		return several == 0 || several == 1 && (apart || !padded)
	case assumed:
		isPhrase := strings.Contains(above[0].String(), " ") // and so no lone name of a column
		return several == 0 && (apart || padded && isPhrase && table[0].filled() > 2)
	default:
		return false
	}
}

// standsApart reports whether an empty row lies between a title and a table, and none after the table's first.
func standsApart(title Row, table []Row) bool {
	return table[0].Line > title.Line+1 && (len(table) == 1 || table[1].Line == table[0].Line+1)
}

func unclearAt(place, problem string, row Row) *sqlerr.Error {
	return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s %s: %.80q.", place, problem, row)
}

// Notes returns what the user is to be told about a layout that was found in a file.
func (l Layout) Notes(rows []Row, o Options, path string) (notes []Note) {
	if l.Start > 0 {
		text := fmt.Sprintf("What stands above the table in %s was passed over: %.60q.", path, rows[0])
		notes = append(notes, Note{"title", text})
	}
	if !l.Header && o.Header == "" && o.Schema == nil && len(rows) > 0 {
		text := fmt.Sprintf("The first line of %s looks like a row. "+
			"If it is a header, use read_files(path, header => true).", path)
		notes = append(notes, Note{"header", text})
	}
	return notes
}
