package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

type writer struct {
	archive *zip.Writer
	sheet   io.Writer
	columns []types.Field
	env     plan.Env
	rows    int
	row     bytes.Buffer
}

// NewWriter starts an .xlsx file of one sheet, under a header. Text stays text, and is never a formula.
func (x *Format) NewWriter(to io.Writer, columns []types.Field) (_ format.Writer, err error) {
	if len(columns) > maxColumns {
		return nil, tooLarge("A sheet holds at most %d columns.", maxColumns)
	}
	w := &writer{archive: zip.NewWriter(to), columns: columns, env: x.env}
	w.archive.RegisterCompressor(zip.Deflate, deflate)
	for _, part := range fixedParts {
		if _, err := w.beginPart(part.name, part.content); err != nil {
			return nil, err
		}
	}

	w.sheet, err = w.beginPart("xl/worksheets/sheet1.xml", fmt.Sprintf(startOfSheet, len(columns)))
	if err != nil {
		return nil, err
	}
	names := make([]any, len(columns))
	for c, column := range columns {
		names[c] = column.Name
	}
	return w, w.addRow(names, func(int) *types.Type { return types.String })
}

func deflate(to io.Writer) (io.WriteCloser, error) {
	return flate.NewWriter(to, flate.DefaultCompression)
}

func tooLarge(limit string, args ...any) error {
	return sqlerr.New("EXCEED_LIMIT_LENGTH", limit, args...).WithHint("Export to .csv or .parquet.")
}

func (w *writer) beginPart(name, start string) (io.Writer, error) {
	part, err := w.archive.Create(name)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(part, start)
	return part, err
}

func (w *writer) Write(b *vec.Batch) error {
	for i := range b.Len {
		if err := w.addRow(b.Row(i), func(c int) *types.Type { return w.columns[c].Type }); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) addRow(values []any, typeOf func(column int) *types.Type) error {
	w.rows++
	if w.rows > maxRows {
		return tooLarge("A sheet holds at most %d rows.", maxRows)
	}
	w.row.Reset()
	fmt.Fprintf(&w.row, `<row r="%d">`, w.rows)
	for c, value := range values {
		if value == nil {
			continue
		}
		fmt.Fprintf(&w.row, `<c r="%s%d" `, columnName(c+1), w.rows)
		if err := w.addValue(value, typeOf(c), w.columns[c].Name); err != nil {
			return err
		}
		w.row.WriteString("</c>")
	}
	w.row.WriteString("</row>\n")
	_, err := w.row.WriteTo(w.sheet)
	return err
}

var signAndPoint = strings.NewReplacer("-", "", ".", "")

// addValue goes on with a cell: as a spreadsheet's own number, date or truth value if it can hold it exactly,
// and otherwise as text.
func (w *writer) addValue(value any, t *types.Type, column string) error {
	text := cast.Text(value, t, w.env)
	switch {
	case t.Kind == types.BooleanKind:
		fmt.Fprintf(&w.row, `t="b"><v>%d</v>`, vec.Bit(text == "true"))
		return nil
	case t.IsNumeric():
		digits := strings.Trim(signAndPoint.Replace(text), "0")
		n, _ := strconv.ParseFloat(text, 64) // a cast has spelled it
		if !math.IsNaN(n) && !math.IsInf(n, 0) && (t.IsFloating() || len(digits) <= codec.DoubleDigits) {
			w.addNumber(text, plainStyle)
			return nil
		}
	case t.Kind == types.TimestampKind && w.isRepeatedHour(cast.Integer(value)):
		text = time.UnixMicro(cast.Integer(value)).In(w.env.Zone).Format(time.DateTime + ".999999-07:00:00")
	case t.IsDatetime():
		clock, err := time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text)
		if days, exact := spellDays(clock); err == nil && exact {
			w.addMoment(days, t)
			return nil
		}
	}
	return w.addText(text, column)
}

// isRepeatedHour reports whether the clocks showed the time of an instant once before,
// so that only its offset tells it apart.
func (w *writer) isRepeatedHour(instant int64) bool {
	return datetime.FromLocal(datetime.ToLocal(instant, w.env.Zone), w.env.Zone) != instant
}

func (w *writer) addNumber(text string, style int) {
	fmt.Fprintf(&w.row, `s="%d"><v>%s</v>`, style, text)
}

func (w *writer) addMoment(days string, t *types.Type) {
	if t.Kind == types.DateKind {
		w.addNumber(days, dateStyle)
	} else {
		w.addNumber(days, timestampStyle)
	}
}

// spellDays returns a time as a count of days, and reports whether it is read back the same.
// A double has the digits for microseconds until 2079.
func spellDays(clock time.Time) (text string, exact bool) {
	date, micros := datetime.Split(clock.UnixMicro() - epoch1900.UnixMicro())
	days := float64(date) + float64(micros)/float64(datetime.Day)
	if clock.Year() <= 1900 {
		return "", false
	}
	if micros%datetime.Millisecond == 0 {
		text = strconv.FormatFloat(days, 'g', codec.DoubleDigits, 64)
		days, _ = strconv.ParseFloat(text, 64) // it was just spelled
		return text, afterDays(epoch1900, days, time.Millisecond).Equal(clock)
	}
	return strconv.FormatFloat(days, 'f', 14, 64), afterDays(epoch1900, days, time.Microsecond).Equal(clock)
}

func (w *writer) addText(text, column string) error {
	if !utf8.ValidString(text) {
		return format.NotText(column)
	}
	if len(text) > maxCharacters && len(utf16.Encode([]rune(text))) > maxCharacters {
		return tooLarge("A value of `%s` is longer than the %d characters that a cell holds.", column, maxCharacters)
	}
	w.row.WriteString(`t="inlineStr"><is><t xml:space="preserve">`)
	_ = xml.EscapeText(&w.row, []byte(escape(text))) // a buffer takes anything
	w.row.WriteString("</t></is>")
	return nil
}

func (w *writer) Close() error {
	if _, err := io.WriteString(w.sheet, endOfSheet); err != nil {
		return err
	}
	workbook := fmt.Sprintf(workbookOfResult, columnName(len(w.columns)), w.rows)
	if _, err := w.beginPart("xl/workbook.xml", workbook); err != nil {
		return err
	}
	return w.archive.Close()
}
