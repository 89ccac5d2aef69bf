package variant

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/types"
)

// FromJSON returns a document as a stored variant.
func FromJSON(document json.Value) (string, error) {
	var b Builder
	data, err := b.fromJSON(document)
	return b.Finish(data), err
}

func (b *Builder) fromJSON(v json.Value) (Data, error) {
	members := make([]Data, len(v.Elems))
	for i, elem := range v.Elems {
		var err error
		members[i], err = b.fromJSON(elem)
		if err != nil {
			return nil, err
		}
	}
	switch v.Kind {
	case json.Object:
		return b.Object(v.Keys, members)
	case json.Array:
		return Array(members), nil
	case json.String:
		return Scalar(v.Text, types.String), nil
	case json.Boolean:
		return Scalar(v.Text == "true", types.Boolean), nil
	case json.Null:
		return Scalar(nil, types.Null), nil
	default:
		return number(v.Text), nil
	}
}

// number keeps a numeral exact where it can, and makes it a DOUBLE where it cannot.
func number(text string) Data {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Scalar(n, types.Long)
	}
	if n, ok := decimal.ParseNumber(text); ok && !strings.ContainsAny(text, "eE") {
		if x, t, ok := n.Exact(); ok {
			return Scalar(x, t)
		}
	}
	f, _ := strconv.ParseFloat(text, 64)
	return Scalar(f, types.Double)
}

var offsetPattern, _ = datetime.CompileFormat("xxx")

// JSON spells v as JSON, with timestamps in the given zone.
func (v Value) JSON(zone *time.Location) string { return string(v.appendJSON(nil, zone)) }

func (v Value) appendJSON(b []byte, zone *time.Location) []byte {
	if !v.IsObject() && !v.IsArray() {
		return v.appendScalar(b, zone)
	}

	brackets := "[]"
	if v.IsObject() {
		brackets = "{}"
	}

	b = append(b, brackets[0])
	for i := range v.Len() {
		if i > 0 {
			b = append(b, ',')
		}
		if v.IsObject() {
			b = append(json.AppendString(b, v.Key(i)), ':')
		}
		b = v.Member(i).appendJSON(b, zone)
	}
	return append(b, brackets[1])
}

func (v Value) appendScalar(b []byte, zone *time.Location) []byte {
	switch value, t := v.Scalar(); t.Kind {
	case types.NullKind:
		return append(b, "null"...)
	case types.FloatKind:
		return json.AppendFloat(b, float64(value.(float32)), spell.Float(value.(float32)))
	case types.DoubleKind:
		return json.AppendFloat(b, value.(float64), spell.Double(value.(float64)))
	case types.DecimalKind:
		return append(b, decimal.Format(value.(decimal.Int128), t.Scale)...)
	case types.StringKind:
		return json.AppendString(b, value.(string))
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
