package xlsx

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"matchbook/engine/internal/cast"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/plan"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

type workbook struct {
	to      io.Writer
	file    *excelize.File
	sheet   *excelize.StreamWriter
	columns []types.Field
	styles  []int
	env     plan.Env
	rows    int
}

// NewWriter starts an .xlsx file of one sheet, under a header. Text stays text, and is never a formula.
func NewWriter(to io.Writer, columns []types.Field, env plan.Env) (_ files.Writer, err error) {
	w := &workbook{to: to, file: excelize.NewFile(), columns: columns, styles: make([]int, len(columns)), env: env}
	if w.sheet, err = w.file.NewStreamWriter(w.file.GetSheetName(0)); err != nil {
		return nil, err
	}
	header := make([]any, len(columns))
	for c, column := range columns {
		if header[c] = column.Name; column.Type.IsDatetime() {
			format := "yyyy-mm-dd hh:mm:ss"
			if column.Type.Kind == types.DateKind {
				format = "yyyy-mm-dd"
			}
			if w.styles[c], err = w.file.NewStyle(&excelize.Style{CustomNumFmt: &format}); err != nil {
				return nil, err
			}
		}
	}
	return w, errors.Join(w.sheet.SetColWidth(1, len(columns), 20), w.addRow(header))
}

func (w *workbook) addRow(cells []any) error {
	if w.rows++; w.rows > excelize.TotalRows {
		return sqlerr.New("EXCEED_LIMIT_LENGTH", "A sheet holds at most %d rows.", excelize.TotalRows).WithHint("Export to .csv or .parquet.")
	}
	return w.sheet.SetRow("A"+strconv.Itoa(w.rows), cells)
}

func (w *workbook) Write(b *vec.Batch) error {
	for i := range b.Len {
		row := b.Row(i)
		for c, value := range row {
			if value == nil {
				continue
			}
			text := cast.Text(value, w.columns[c].Type, w.env)
			if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
				return sqlerr.New("EXCEED_LIMIT_LENGTH", "A value of `%s` is longer than the %d characters that a cell holds.", w.columns[c].Name, excelize.TotalCellChars)
			}
			row[c] = excelize.Cell{StyleID: w.styles[c], Value: cellValue(text, w.columns[c].Type)}
		}
		if err := w.addRow(row); err != nil {
			return err
		}
	}
	return nil
}

// cellValue returns a value as a spreadsheet's own number, date or truth value if it can hold it exactly, and otherwise as text.
func cellValue(text string, t *types.Type) any {
	switch {
	case t.Kind == types.BooleanKind:
		return text == "true"
	case t.IsNumeric():
		digits := strings.Trim(strings.NewReplacer("-", "", ".", "").Replace(text), "0")
		if n, err := strconv.ParseFloat(text, 64); err == nil && n-n == 0 && (t.IsFloating() || len(digits) <= exactDigits) {
			return n
		}
	case t.IsDatetime():
		if clock, err := time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text); err == nil && clock.Year() > 1900 {
			return clock
		}
	}
	return text
}

func (w *workbook) Close() error {
	return errors.Join(w.sheet.Flush(), w.file.Write(w.to), w.file.Close())
}
