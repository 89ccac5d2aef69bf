package variant

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/types"
)

var offsetPattern, _ = datetime.CompileFormat("xxx")

// JSON spells v as JSON, with timestamps in the given zone.
func (v Value) JSON(zone *time.Location) string { return string(v.AppendJSON(nil, zone)) }

// AppendJSON appends what JSON returns.
func (v Value) AppendJSON(b []byte, zone *time.Location) []byte {
	if !v.IsObject() && !v.IsArray() {
		return v.appendScalar(b, zone)
	}

	brackets := "[]"
	if v.IsObject() {
		brackets = "{}"
	}

	b = append(b, brackets[0])
	l, keys := v.layout(), v.dictionary()
	for i := range l.count {
		if i > 0 {
			b = append(b, ',')
		}
		if v.IsObject() {
			b = append(json.AppendString(b, keys.key(l.keyID(v.data, i))), ':')
		}
		b = v.member(l, i).AppendJSON(b, zone)
	}
	return append(b, brackets[1])
}

func (v Value) appendScalar(b []byte, zone *time.Location) []byte {
	if text, ok := v.Text(); ok {
		return json.AppendString(b, text)
	}
	if n, ok := v.Integer(); ok {
		return strconv.AppendInt(b, n, 10)
	}
	switch value, t := v.Scalar(); t.Kind {
	case types.NullKind:
		return append(b, "null"...)
	case types.FloatKind:
		return json.AppendFloat(b, value.(float32))
	case types.DoubleKind:
		return json.AppendDouble(b, value.(float64))
	case types.DecimalKind:
		return decimal.Append(b, value.(decimal.Int128), t.Scale)
	case types.BinaryKind:
		return json.AppendString(b, base64.StdEncoding.EncodeToString([]byte(value.(string))))
	case types.DateKind:
		return json.AppendString(b, datetime.FormatDate(value.(int32)))
	case types.TimestampKind:
		instant := value.(int64)
		return json.AppendString(b, datetime.FormatTimestamp(instant, zone)+offsetPattern.Format(instant, zone))
	case types.TimestampNTZKind:
		return json.AppendString(b, datetime.FormatLocal(value.(int64)))
	default:
		return fmt.Append(b, value)
	}
}
