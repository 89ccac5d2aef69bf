package codec

import (
	"encoding/base64"
	"strings"

	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// Writer returns what writes the values of a type as JSON. None may be NULL, though their parts may.
func (j JSON) Writer(t *types.Type) Appender { return j.writer(t, 0) }

// RowWriter returns what writes a row of flat columns as an object.
func (j JSON) RowWriter(schema []types.Field) RowAppender { return j.fieldsWriter(schema, 0) }

// writer is Writer for a value within so many objects.
func (j JSON) writer(t *types.Type, depth int) Appender {
	switch t.Kind {
	case types.StructKind:
		write := j.fieldsWriter(t.Fields, depth)
		return func(b []byte, v *vec.Vector, row int) []byte { return write(b, v.Kids, row) }
	case types.MapKind:
		return j.mapWriter(t, depth)
	case types.ArrayKind:
		return j.arrayWriter(t, depth)
	default:
		return j.scalarWriter(t)
	}
}

func appendOrNull(b []byte, write Appender, v *vec.Vector, row int) []byte {
	if v.IsNull(row) || v.Type.Kind == types.NullKind {
		return append(b, "null"...)
	}
	return write(b, v, row)
}

// spacing is the white space in an object or array, all of which is empty unless it is to be pretty.
type spacing struct{ gap, beforeKey, beforeBrace string }

func (j JSON) spacingAt(depth int) spacing {
	if !j.pretty {
		return spacing{}
	}
	newLine := "\n" + strings.Repeat("  ", depth)
	return spacing{gap: " ", beforeKey: newLine + "  ", beforeBrace: newLine}
}

func (s spacing) appendKey(b []byte, key string) []byte {
	b = json.AppendString(append(b, s.beforeKey...), key)
	if s.gap == "" {
		return append(b, ':')
	}
	return append(b, " : "...)
}

// closeObject ends one in which a comma follows every member.
func (s spacing) closeObject(b []byte) []byte {
	if last := len(b) - 1; b[last] == ',' {
		return append(append(b[:last], s.beforeBrace...), '}')
	}
	return append(append(b, s.gap...), '}')
}

func (j JSON) arrayWriter(t *types.Type, depth int) Appender {
	write := j.writer(t.Elem, depth)
	gap := j.spacingAt(depth).gap
	return func(b []byte, v *vec.Vector, row int) []byte {
		elements := vec.Values[vec.Span](v)[row]
		b = append(b, '[')
		for i := range int(elements.Len) {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendOrNull(append(b, gap...), write, v.Kids[0], int(elements.Off)+i)
		}
		return append(append(b, gap...), ']')
	}
}

func (j JSON) mapWriter(t *types.Type, depth int) Appender {
	write := j.writer(t.Elem, depth+1)
	space := j.spacingAt(depth)
	return func(b []byte, v *vec.Vector, row int) []byte {
		entries := vec.Values[vec.Span](v)[row]
		b = append(b, '{')
		for i := int(entries.Off); i < int(entries.Off+entries.Len); i++ {
			if t.Key.Kind == types.StringKind {
				b = space.appendKey(b, v.Kids[0].Str(i))
			} else {
				b = space.appendKey(b, j.keyText(v.Kids[0].Get(i), t.Key))
			}
			b = append(appendOrNull(b, write, v.Kids[1], i), ',')
		}
		return space.closeObject(b)
	}
}

func (j JSON) fieldsWriter(schema []types.Field, depth int) RowAppender {
	type field struct {
		key       []byte // with its colon
		write     Appender
		omitsNull bool
	}
	space := j.spacingAt(depth)
	fields := make([]field, len(schema))
	for i, f := range schema {
		fields[i] = field{
			key:       space.appendKey(nil, f.Name),
			write:     j.writer(f.Type, depth+1),
			omitsNull: j.ignoreNullFields || j.OmitsNullVariants && f.Type.Kind == types.VariantKind,
		}
	}

	return func(b []byte, columns []*vec.Vector, row int) []byte {
		b = append(b, '{')
		for i := range fields {
			switch f, v := &fields[i], columns[i]; {
			case !v.IsNull(row) && v.Type.Kind != types.NullKind:
				b = append(f.write(append(b, f.key...), v, row), ',')
			case !f.omitsNull:
				b = append(append(b, f.key...), "null,"...)
			}
		}
		return space.closeObject(b)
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

func (j JSON) scalarWriter(t *types.Type) Appender {
	switch {
	case t.Kind == types.StringKind:
		return func(b []byte, v *vec.Vector, row int) []byte { return json.AppendString(b, v.Str(row)) }
	case t.Kind == types.BinaryKind:
		return func(b []byte, v *vec.Vector, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(b, '"'), []byte(v.Str(row))), '"')
		}
	case t.Kind == types.FloatKind:
		return appenderOf(json.AppendFloat)
	case t.Kind == types.DoubleKind:
		return appenderOf(json.AppendDouble)
	case t.IsNumeric() || t.Kind == types.BooleanKind || t.Kind == types.VariantKind:
		return j.ScientificAppender(t)
	}

	appendText := j.Appender(t)
	var text []byte
	return func(b []byte, v *vec.Vector, row int) []byte {
		text = appendText(text[:0], v, row)
		return json.AppendString(b, vec.Borrow(text))
	}
}
