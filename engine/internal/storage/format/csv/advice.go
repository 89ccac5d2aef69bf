package csv

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

// Spark's defaults damage some ordinary files. Format gives Spark's rows all the same, and names the option that helps.

func (f *Format) adviseOnQuotes(at *lines.Cursor) {
	doubling := f.Reading
	doubling.Escape = doubling.Quote
	if _, regular := doubling.Fields(at.Record, nil); regular {
		at.Advise("quotes", `%s doubles its quotes, which is read right only with the option escape '"'.`, at.Place)
	} else if f.framing.End == nil && doubling.RecordEnd(at.Record+"\n") < 0 {
		at.Advise("line breaks",
			"%s ends inside quotes. If a value has a line break, add the option multiLine true.", at.Place)
	}
}

func adviseOnZeros(at *lines.Cursor, text string) {
	at.Advise("zeros", "%s has %s, whose leading zeros are lost in a number. "+
		"To keep them, list the columns in place of the option inferSchema.", at.Place, text)
}

// headerSample is how many lines are looked at for a mere warning.
const headerSample = 10

var headers = format.NewMemo[bool]()

func (f *Format) adviseOnHeader(file format.File, columns []types.Field) error {
	// Spark and Matchbook give the files that they write such names, and a header only if told to.
	if f.headerChosen || strings.HasPrefix(filepath.Base(file.Path), "part-") {
		return nil
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	seems, err := headers.Get(file, fmt.Sprint(f.key, names), func() (bool, error) {
		var rows []grid.Row
		err := f.framing.Each(f.job, file, func(c *lines.Cursor) (bool, error) {
			fields, _ := f.Reading.Fields(c.Record, nil)
			cells := slice.Map(fields, func(field codec.Field) grid.Cell { return f.cellOf(field, allNotations) })
			rows = append(rows, grid.Row{Cells: cells})
			return len(rows) < headerSample, nil
		})
		return len(rows) > 1 && seemsHeader(rows, names), err
	})
	if seems {
		f.job.Advise("header",
			"The first line of %s is read as a row. If it names the columns, add the option header true.", file.Path)
	}
	return err
}

// seemsHeader reports whether the first row stands above other values than its own,
// or is words that name the columns or head unnamed ones.
func seemsHeader(rows []grid.Row, names []string) bool {
	layout, err := grid.Find(rows, grid.Options{}, strconv.Itoa)
	if err != nil || !layout.Header {
		return false
	}
	named := true
	for c, cell := range rows[0].Cells {
		named = named && c < len(names) && (strings.EqualFold(cell.Text, names[c]) || names[c] == fmt.Sprint("_c", c))
	}
	return layout.Proven || named
}
