package codec

import (
	"encoding/base64"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// Writer appends a boxed value as JSON.
type Writer func(b []byte, value any) []byte

// Writer returns what writes the values of a type.
func (j JSON) Writer(t *types.Type) Writer { return j.writer(t, 0) }

// writer is Writer for a value within so many objects.
func (j JSON) writer(t *types.Type, depth int) Writer {
	var write Writer
	switch t.Kind {
	case types.StructKind, types.MapKind:
		write = j.objectWriter(t, depth)
	case types.ArrayKind:
		element := j.writer(t.Elem, depth)
		gap := j.ifPretty(" ")
		write = func(b []byte, value any) []byte {
			b = append(b, '[')
			for i, member := range value.([]any) {
				b = element(append(comma(b, i), gap...), member)
			}
			return append(append(b, gap...), ']')
		}
	default:
		write = j.scalarWriter(t)
	}
	return func(b []byte, value any) []byte {
		if value == nil {
			return append(b, "null"...)
		}
		return write(b, value)
	}
}

func (j JSON) ifPretty(spacing string) string {
	if j.pretty {
		return spacing
	}
	return ""
}

func comma(b []byte, position int) []byte {
	if position == 0 {
		return b
	}
	return append(b, ',')
}

func (j JSON) objectWriter(t *types.Type, depth int) Writer {
	newLine := j.ifPretty("\n" + strings.Repeat("  ", depth))
	gap := j.ifPretty(" ")
	beforeKey := newLine + gap + gap
	colon := gap + ":" + gap

	key := func(b []byte, position int, name string) []byte {
		return append(json.AppendString(append(comma(b, position), beforeKey...), name), colon...)
	}
	closing := func(b []byte, members int) []byte {
		if members == 0 {
			return append(append(b, gap...), '}')
		}
		return append(append(b, newLine...), '}')
	}

	if t.Kind == types.MapKind {
		write := j.writer(t.Elem, depth+1)
		return func(b []byte, value any) []byte {
			m := value.(vec.Map)
			b = append(b, '{')
			for i, k := range m.Keys {
				b = write(key(b, i, j.keyText(k, t.Key)), m.Values[i])
			}
			return closing(b, len(m.Keys))
		}
	}

	writers := make([]Writer, len(t.Fields))
	for i, f := range t.Fields {
		writers[i] = j.writer(f.Type, depth+1)
	}
	return func(b []byte, value any) []byte {
		b = append(b, '{')
		written := 0
		for i, field := range value.([]any) {
			omitsNull := j.ignoreNullFields || j.OmitsNullVariants && t.Fields[i].Type.Kind == types.VariantKind
			if field != nil || !omitsNull {
				b = writers[i](key(b, written, t.Fields[i].Name), field)
				written++
			}
		}
		return closing(b, written)
	}
}

// keyText spells a map's key as Spark does, which is as it is stored: a date is its number of days.
func (j JSON) keyText(key any, t *types.Type) string {
	switch key := key.(type) {
	case []any:
		members := make([]string, len(key))
		for i, member := range key {
			members[i] = j.keyText(member, cast.MemberType(t, i))
		}
		return "[" + strings.Join(members, ",") + "]"
	case int32, int64:
		t = types.Long
	}
	return cast.Text(key, t, j.Env)
}

func (j JSON) scalarWriter(t *types.Type) Writer {
	text := j.Speller(t)
	return func(b []byte, value any) []byte {
		switch x := value.(type) {
		case float32:
			return json.AppendFloat(b, float64(x), spell.Float(x))
		case float64:
			return json.AppendFloat(b, x, spell.Double(x))
		case decimal.Int128:
			return append(b, decimal.FormatScientific(x, t.Scale)...)
		}
		switch {
		case t.Kind == types.BinaryKind:
			return json.AppendString(b, base64.StdEncoding.EncodeToString([]byte(value.(string))))
		case t.IsIntegral() || t.Kind == types.BooleanKind || t.Kind == types.VariantKind:
			return append(b, text(value)...)
		default:
			return json.AppendString(b, text(value))
		}
	}
}
