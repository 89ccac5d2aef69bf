// Package grid finds the table in the first rows of a CSV file or a sheet: where it starts, and whether it has
// a header. A wrong guess would lose a row or count one too many, so where two layouts are plausible it names
// the row and stops.
package grid

import (
	"slices"
	"strconv"
	"strings"
)

// Rows is how many of the first rows are enough to tell a layout.
const Rows = 200

// Kind is the sort of value in a cell.
type Kind uint8

// A NullMarker stands for no value, as N/A does. A Word is any text that is nothing else.
const (
	Empty Kind = iota
	NullMarker
	Word
	Number
	Datetime
	Boolean
)

var nullMarkers = []string{"NULL", "NA", "N/A", "#N/A", "NONE", "-", `\N`}

// IsNullMarker reports whether text is a usual mark for no value. It is NULL only in a column that is not text.
func IsNullMarker(text string) bool {
	return len(text) <= len("#N/A") && slices.Contains(nullMarkers, strings.ToUpper(text))
}

// Cell is one value, as the file spells it.
type Cell struct {
	Text string
	Kind Kind
}

// Row is a row that has some value.
type Row struct {
	Line  int // counted from 1
	Cells []Cell
}

// Cell returns the cell in a column, which is empty beyond the row's end.
func (r Row) Cell(column int) Cell {
	if column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// extent returns how many cells there are, up to the last that is not empty.
func (r Row) extent() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].Kind == Empty {
		n--
	}
	return n
}

// values returns the texts of the cells that are not empty.
func (r Row) values() (texts []string) {
	for _, c := range r.Cells {
		if c.Kind != Empty {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

func (r Row) filled() int { return len(r.values()) }

func (r Row) distinct() int { return len(slices.Compact(slices.Sorted(slices.Values(r.values())))) }

func (r Row) String() string { return strings.Join(r.values(), ", ") }

// kindOf returns the kind that all values in a column share, or else Word. It is Empty if there are none.
func kindOf(rows []Row, column int) Kind {
	shared := Empty
	for _, row := range rows {
		kind := row.Cell(column).Kind
		switch {
		case kind == Empty || kind == NullMarker:
		case shared == Empty:
			shared = kind
		case kind != shared:
			return Word
		}
	}
	return shared
}

// commonest returns what measure gives for the most rows. Of those that tie, it is the greatest.
func commonest(rows []Row, measure func(Row) int) (usual int) {
	counts := map[int]int{}
	for _, row := range rows {
		n := measure(row)
		counts[n]++
		if counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

// ColumnNames numbers the columns that a header leaves blank or repeats, as Spark does.
func ColumnNames(header []string) []string {
	uses := map[string]int{}
	for _, text := range header {
		uses[strings.ToLower(text)]++
	}
	names := make([]string, len(header))
	for i, text := range header {
		switch {
		case text == "":
			names[i] = "_c" + strconv.Itoa(i)
		case uses[strings.ToLower(text)] > 1:
			names[i] = text + strconv.Itoa(i)
		default:
			names[i] = text
		}
	}
	return names
}
