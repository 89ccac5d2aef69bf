package stats

import (
	stdjson "encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// File is the statistics of one data file. What they lack, or spell in a way that we cannot read, is unknown.
type File struct{ rows, least, greatest, nulls json.Value }

// Parse reads statistics. They are valid until the scanner is used again.
func Parse(scanner *json.Scanner, text string) File {
	whole, _, ok := scanner.Scan(text)
	if !ok {
		whole = json.Missing
	}
	return File{whole.Field("numRecords"), whole.Field("minValues"), whole.Field("maxValues"), whole.Field("nullCount")}
}

// Rows returns how many the file has, those in its deletion vector too.
func (f File) Rows() (rows int64, isKnown bool) { return countOf(f.rows) }

func countOf(v json.Value) (count int64, isKnown bool) {
	if v.Kind() != json.Integer {
		return 0, false
	}
	count, err := strconv.ParseInt(v.Text(), 10, 64)
	return count, err == nil
}

// Summarize returns what is known of a column, or of a field of the STRUCT that f describes.
func (f File) Summarize(column types.Field, stored format.StoredField) source.Summary {
	name := column.Name
	if stored.Name != "" {
		name = stored.Name
	}
	own := File{f.rows, f.least.Field(name), f.greatest.Field(name), f.nulls.Field(name)}
	t := column.Type
	if t.Kind == types.StructKind {
		return source.Summary{Field: func(name string) source.Summary {
			at := types.FindField(t.Fields, name)
			s := own.Summarize(t.Fields[at], stored.Part(at))
			s.NoNull = false // some writers do not count the rows in which a struct around it is NULL
			return s
		}}
	}

	s := source.Summary{Type: t}
	// Writers disagree on what to count of arrays and maps.
	if nulls, isCounted := countOf(own.nulls); isCounted && !t.IsNested() {
		rows, hasRows := f.Rows()
		s.NoNull = nulls == 0
		s.OnlyNull = hasRows && nulls == rows
	}
	if hasBounds(t) {
		s.Min = bound(own.least, t, -1)
		s.Max = bound(own.greatest, t, 1)
	}
	return s
}

var boundEnv = plan.Env{Mode: plan.Try, ANSI: true, Zone: time.UTC}

// bound returns a value beyond which no row lies, in the direction of a sign. Writers round their bounds,
// so it is moved outward by as much as they may have.
func bound(v json.Value, t *types.Type, sign int64) any {
	if kind := v.Kind(); kind != json.String && kind != json.Integer && kind != json.Float {
		return nil
	}
	text := v.Text()
	if t.Kind == types.StringKind {
		return textBound(text, sign)
	}
	value, _ := cast.Value(text, types.String, t, boundEnv) // which gives NULL for an error
	switch value := value.(type) {
	case float32, float64:
		return floatBound(value, sign)
	case decimal.Int128:
		return decimalBound(value, t, sign)
	case int64:
		if t.IsDatetime() {
			return value + sign*timeSlack(text, sign).Microseconds()
		}
	}
	return value
}

// textBound allows for a string that was cut short, and for bytes that were replaced to make it UTF-8.
func textBound(text string, sign int64) string {
	prefix, _, _ := strings.Cut(text, string(utf8.RuneError))
	if sign > 0 {
		return prefix + "\xff"
	}
	return strings.Clone(prefix)
}

func floatBound(value any, sign int64) any {
	double, isDouble := value.(float64)
	single, _ := value.(float32)
	switch {
	case sign > 0: // some writers leave out NaN, which Spark puts above all numbers
		return nil
	case math.IsNaN(double) || math.IsNaN(float64(single)):
		return nil
	case isDouble: // it may have been written for a FLOAT, before the column was widened
		return min(double, float64(float32(double)))
	default:
		return single
	}
}

// exactDigits is how many survive the DOUBLE through which some writers pass a DECIMAL.
const exactDigits = 15

func decimalBound(value decimal.Int128, t *types.Type, sign int64) any {
	if t.Precision <= exactDigits {
		return value
	}
	near := decimal.Float64(value, t.Scale)
	widened, fits := decimal.FromFloat(near+float64(sign)*math.Abs(near)*math.Pow10(-exactDigits), t)
	if !fits {
		return nil
	}
	return widened
}

// timeSlack allows for microseconds that were cut off, and for the seconds of a zone's offset.
func timeSlack(text string, sign int64) time.Duration {
	_, clock, _ := strings.Cut(text, "T")
	switch {
	case strings.ContainsAny(clock, "+-"):
		return time.Minute
	case sign > 0:
		return time.Millisecond
	default:
		return 0
	}
}

// Loosened returns the statistics of a file of so many rows, once a deletion vector hides some of them.
func Loosened(text string, rows int64) (string, error) {
	var parts map[string]stdjson.RawMessage
	if stdjson.Unmarshal([]byte(text), &parts) != nil || parts == nil {
		parts = map[string]stdjson.RawMessage{}
	}
	parts["numRecords"] = strconv.AppendInt(nil, rows, 10)
	parts["tightBounds"] = []byte("false")
	loosened, err := stdjson.Marshal(parts)
	return string(loosened), err
}
