package xlsx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/sqlerr"
)

// cell is a stored value. Its Text is as CAST takes it, whatever the format shows.
type cell struct {
	grid.Cell
	padded string // a whole number as its format shows it, if that adds zeros
	isText bool   // it is stored as text, though it may be empty
}

type row struct {
	line  int
	cells []cell
}

// storedCell is the element c of a sheet.
type storedCell struct {
	reference, kind string
	style           int
	value           string
	hasValue        bool
	hasFormula      bool
}

// rowReader steps through the rows of a sheet.
type rowReader struct {
	*book
	sheet sheet
	xml   tokenizer
	line  int
	width int // of the last row
}

func (b *book) rows(s sheet) (*rowReader, error) {
	content, err := b.openPart(s.part)
	if err != nil {
		return nil, b.damaged(err)
	}
	return &rowReader{book: b, sheet: s, xml: tokenizer{content: content}}, nil
}

// next returns the next row that is stored, or io.EOF.
func (r *rowReader) next() (row, error) {
	found, err := r.read()
	if err != nil && !errors.Is(err, io.EOF) {
		return found, r.damaged(err)
	}
	return found, err
}

func (r *rowReader) read() (found row, err error) {
	found.cells = make([]cell, 0, r.width)
	for err == nil {
		err = r.xml.next()
		switch kind, name := r.xml.kind, r.xml.name; {
		case err != nil:
		case kind == startToken && name == "c":
			found.cells, err = r.readCell(found.cells)
		case kind == startToken && name == "row":
			r.line++
			if number := r.xml.attribute("r"); number != "" {
				r.line, err = strconv.Atoi(number)
			}
			found.line = r.line
		case kind == endToken && name == "row":
			r.width = len(found.cells)
			return found, nil
		}
	}
	return found, err
}

// readCell adds a cell to those before it in its row.
func (r *rowReader) readCell(cells []cell) ([]cell, error) {
	stored, err := r.readStored()
	if err != nil {
		return nil, err
	}
	column := len(cells) + 1
	if stored.reference != "" {
		column = columnNumber(stored.reference)
	}
	if column <= len(cells) || column > maxColumns {
		return nil, fmt.Errorf("the cells of row %d are out of order", r.line)
	}
	c, err := r.interpret(stored)
	return append(append(cells, make([]cell, column-1-len(cells))...), c), err
}

func (r *rowReader) readStored() (storedCell, error) {
	stored := storedCell{reference: r.xml.attribute("r"), kind: r.xml.attribute("t")}
	if style := r.xml.attribute("s"); style != "" {
		stored.style, _ = strconv.Atoi(style) // without one, it is the first
	}
	for {
		found, err := r.xml.nextChild()
		switch {
		case !found:
			return stored, err
		case r.xml.name == "v":
			stored.value, err = r.xml.readText()
			stored.hasValue = stored.value != "" || stored.kind == "str"
		case r.xml.name == "is":
			stored.value, err = r.xml.readRichText()
			stored.hasValue = true
		default:
			stored.hasFormula = stored.hasFormula || r.xml.name == "f"
			_, err = r.xml.readText()
		}
		if err != nil {
			return stored, err
		}
	}
}

func (r *rowReader) interpret(stored storedCell) (cell, error) {
	switch {
	case stored.hasFormula && (!stored.hasValue || r.uncomputed && stored.value == "0"):
		return cell{}, sqlerr.New("FAILED_READ_FILE.NO_HINT",
			"The cell %s of the sheet '%s' in %s has a formula, and no result is stored for it.",
			stored.reference, r.sheet.name, r.file.Path).
			WithHint("Open the workbook in a spreadsheet program and save it, which computes it.")
	case !stored.hasValue, stored.kind == "str" && stored.value == "": // which is how a formula shows nothing
		return cell{}, nil
	}
	switch stored.kind {
	case "s":
		at, err := strconv.Atoi(stored.value)
		if err != nil || at < 0 || at >= len(r.strings) {
			return cell{}, fmt.Errorf("the text of the cell %s is missing", stored.reference)
		}
		return textCell(r.strings[at]), nil
	case "str":
		return textCell(unescape(stored.value)), nil
	case "inlineStr", "e":
		return textCell(stored.value), nil
	case "b":
		isTrue := stored.value == "1" || stored.value == "true"
		return cell{Cell: grid.Cell{Text: strconv.FormatBool(isTrue), Kind: grid.Boolean}}, nil
	case "d":
		return isoCell(stored.value), nil
	default:
		return r.numberCell(stored)
	}
}

func textCell(text string) cell {
	c := cell{Cell: grid.Cell{Text: text, Kind: grid.Word}, isText: true}
	switch {
	case strings.TrimSpace(text) == "":
		c.Kind = grid.Empty
	case grid.IsNullMarker(text):
		c.Kind = grid.NullMarker
	}
	return c
}

func isoCell(text string) cell {
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05"} {
		if moment, err := time.Parse(layout, strings.TrimSuffix(text, "Z")); err == nil {
			return momentCell(moment)
		}
	}
	return textCell(text)
}

func momentCell(moment time.Time) cell {
	text := strings.TrimSuffix(datetime.FormatLocal(moment.UnixMicro()), " 00:00:00")
	return cell{Cell: grid.Cell{Text: text, Kind: grid.Datetime}}
}

var (
	epoch1900 = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	epoch1904 = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
)

const (
	day = 24 * time.Hour
	// lastDay is the count of days past which a sheet shows no date.
	lastDay = 2_958_466
)

func (r *rowReader) numberCell(stored storedCell) (cell, error) {
	text := strings.TrimSpace(stored.value)
	var format style
	if 0 <= stored.style && stored.style < len(r.styles) {
		format = r.styles[stored.style]
	}
	if format == (style{}) && isPlainNumber(text) {
		return cell{Cell: grid.Cell{Text: text, Kind: grid.Number}}, nil
	}

	number, err := strconv.ParseFloat(text, 64)
	if _, ok := codec.DigitsOf(text); err != nil || !ok {
		return cell{}, fmt.Errorf("the number in the cell %s is %.40q", stored.reference, text)
	}
	isDays := math.Abs(number) < lastDay
	switch {
	case format.moment && isDays:
		return momentCell(r.moment(number, r.resolution(text))), nil
	case format.clock && isDays:
		return textCell(spellClock(number)), nil
	case strings.ContainsAny(text, ".eE"): // the digits past those that tell a double apart are noise
		text = spellNumber(number)
	}
	c := cell{Cell: grid.Cell{Text: text, Kind: grid.Number}}
	if zeros := format.digits - len(text); zeros > 0 && !strings.ContainsAny(text, "-.E") {
		c.padded = strings.Repeat("0", zeros) + text
	}
	return c, nil
}

// isPlainNumber reports whether text is whole, or so short that spellNumber would give it back.
func isPlainNumber(text string) bool {
	unscaled, scale, ok := decimal.ParsePlain(text)
	isShort := len(text) <= codec.DoubleDigits && scale < 9 && unscaled%10 != 0
	return ok && (scale == 0 || isShort && !codec.HasLeadingZero(strings.TrimPrefix(text, "-")))
}

func spellNumber(number float64) string {
	if size := math.Abs(number); size >= 1e15 || 0 < size && size < 1e-9 {
		return strconv.FormatFloat(number, 'E', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// resolution returns how finely a count of days is meant.
// A sheet keeps milliseconds, but an export spells enough digits for more.
func (r *rowReader) resolution(days string) time.Duration {
	if r.sheet.exported > 0 && len(days) > codec.DoubleDigits+len(".") {
		return time.Microsecond
	}
	return time.Millisecond
}

func (b *book) moment(days float64, resolution time.Duration) time.Time {
	if b.epoch.Equal(epoch1900) && 1 <= days && days < 60 { // Excel counts a 29 February 1900
		days++
	}
	return afterDays(b.epoch, days, resolution)
}

func afterDays(epoch time.Time, days float64, resolution time.Duration) time.Time {
	whole := math.Floor(days)
	midnight := time.UnixMicro(epoch.UnixMicro() + int64(whole)*datetime.Day).UTC()
	return midnight.Add(time.Duration((days - whole) * float64(day)).Round(resolution))
}

func spellClock(days float64) string {
	millis := int64(math.Round(math.Abs(days) * float64(day.Milliseconds())))
	sign := ""
	if days < 0 {
		sign = "-"
	}
	hours := millis / time.Hour.Milliseconds()
	return fmt.Sprintf("%s%d%s", sign, hours, time.UnixMilli(millis).UTC().Format(":04:05.999"))
}
