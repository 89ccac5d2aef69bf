package stats

import (
	"encoding/json"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

type object = map[string]any

// JSON returns the statistics as the log spells them.
func (c *Collector) JSON() (string, error) {
	least, greatest, nulls := object{}, object{}, object{}
	for _, l := range c.leaves {
		put(nulls, l.names, l.nulls)
		put(least, l.names, spell(l.least, l.t, false))
		put(greatest, l.names, spell(l.greatest, l.t, true))
	}
	text, err := json.Marshal(struct {
		Rows     int64  `json:"numRecords"`
		Least    object `json:"minValues"`
		Greatest object `json:"maxValues"`
		Nulls    object `json:"nullCount"`
	}{c.rows, least, greatest, nulls})
	return string(text), err
}

// put sets the value at a path, unless it is nil.
func put(into object, path []string, value any) {
	if value == nil {
		return
	}
	last := len(path) - 1
	for _, name := range path[:last] {
		if into[name] == nil {
			into[name] = object{}
		}
		into = into[name].(object)
	}
	into[path[last]] = value
}

// spell returns a bound as a value for JSON, or nil if readers might not agree on it.
func spell(bound any, t *types.Type, isUpper bool) any {
	switch value := bound.(type) {
	case nil:
		return nil
	case string:
		return spellText(value, isUpper)
	case decimal.Int128:
		return json.Number(decimal.Format(value, t.Scale))
	case float32:
		return spellFloat(float64(value))
	case float64:
		return spellFloat(value)
	}
	switch count := cast.Integer(bound); t.Kind {
	case types.DateKind:
		return spellTime(time.Unix(count*24*60*60, 0), time.DateOnly)
	case types.TimestampKind:
		return spellTime(time.UnixMicro(count), "2006-01-02T15:04:05.000Z")
	case types.TimestampNTZKind:
		return spellTime(time.UnixMicro(count), "2006-01-02T15:04:05.000")
	default:
		return count
	}
}

func spellFloat(value float64) any {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return json.Number(strconv.FormatFloat(value, 'g', -1, 64))
}

func spellTime(moment time.Time, layout string) any {
	if year := moment.UTC().Year(); year < 1 || year > 9999 {
		return nil
	}
	return moment.UTC().Format(layout)
}

// prefixLength is how many characters of a string its bounds keep.
const prefixLength = 32

func spellText(text string, isUpper bool) any {
	if !utf8.ValidString(text) {
		return nil
	}
	characters := 0
	for at, character := range text {
		characters++
		switch {
		case characters <= prefixLength:
		case !isUpper:
			return text[:at]
		case character < utf8.MaxRune:
			return text[:at] + string(utf8.MaxRune)
		}
	}
	return text
}

// FromStruct returns as JSON the boxed statistics that a checkpoint has as a STRUCT of the type t.
func FromStruct(value any, t *types.Type) string {
	spelled := spellStruct(value, t)
	if spelled == nil {
		return ""
	}
	text, _ := json.Marshal(spelled) // which is made of what JSON has
	return string(text)
}

func spellStruct(value any, t *types.Type) any {
	switch {
	case value == nil:
		return nil
	case t.Kind == types.BooleanKind || t.Kind == types.StringKind:
		return value
	case hasBounds(t):
		return spell(value, t, false)
	case t.Kind != types.StructKind:
		return nil
	}
	fields := object{}
	for i, field := range t.Fields {
		put(fields, []string{field.Name}, spellStruct(value.([]any)[i], field.Type))
	}
	return fields
}
