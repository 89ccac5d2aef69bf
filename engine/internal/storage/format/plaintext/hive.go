package plaintext

import (
	"bytes"
	"encoding/base64"
	"io"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Hive is STORED AS TEXTFILE, which is LazySimpleSerDe. Each level of nesting has a separator of its own.
type Hive struct {
	serDe
	separators   []byte
	escape       byte // 0 for none
	escapesLines bool
	null         string
	takesRest    bool // the last column has whatever follows the others
}

// HiveProperties are the keys of its options. Hive before 3.0 misspells one.
var HiveProperties = []string{
	"field.delim", "serialization.format", "collection.delim", "colelction.delim", "mapkey.delim", "escape.delim",
	"serialization.null.format", "serialization.escape.crlf", "serialization.last.column.takes.rest",
	"hive.lazysimple.extended_boolean_literal",
}

// NewHive returns the format that ROW FORMAT DELIMITED describes, under Hive's keys.
func NewHive(job format.Job, o *codec.Options, env plan.Env) *Hive {
	h := &Hive{
		serDe:        newSerDe(job, o, env),
		separators:   []byte{1, 2, 3, 4, 5, 6, 7, 8},
		escape:       character(o, 0, "escape.delim"),
		escapesLines: o.Flag(false, "serialization.escape.crlf"),
		null:         o.Text(`\N`, "serialization.null.format"),
		takesRest:    o.Flag(false, "serialization.last.column.takes.rest"),
	}
	h.separators[0] = character(o, character(o, 1, "serialization.format"), "field.delim")
	h.separators[1] = character(o, character(o, 2, "colelction.delim"), "collection.delim")
	h.separators[2] = character(o, 3, "mapkey.delim")
	if o.Flag(false, "hive.lazysimple.extended_boolean_literal") {
		o.Fail(sqlerr.NotImplemented("the property hive.lazysimple.extended_boolean_literal"))
	}
	return h
}

// Holds reports whether t is one of Hive's types, and nested no deeper than there are separators.
func (h *Hive) Holds(t *types.Type) bool {
	isLacking := func(t *types.Type) bool { return t.IsInterval() || t.Kind == types.VariantKind }
	return depth(t) < len(h.separators) && !t.Contains(isLacking)
}

func depth(t *types.Type) (levels int) {
	switch t.Kind {
	case types.ArrayKind:
		return 1 + depth(t.Elem)
	case types.MapKind:
		return 2 + max(depth(t.Key), depth(t.Elem))
	}
	for _, f := range t.Fields {
		levels = max(levels, 1+depth(f.Type))
	}
	return levels
}

// Open matches fields to the wanted columns by position.
func (h *Hive) Open(f format.File, wanted []types.Field) (format.Part, error) {
	return h.open(f, wanted, func(read []source.Field) rowReader {
		r := fieldReader{h, h.newScalarReader().read}
		return func(at *lines.Cursor, row []any) error {
			fields := h.fields(at.Record, len(wanted))
			for i, field := range read {
				row[i] = r.member(fields, field.Column, wanted[field.Column].Type, 1)
			}
			return nil
		}
	}), nil
}

func (h *Hive) fields(record string, columns int) []string {
	fields := h.split(record, 0)
	if h.takesRest && len(fields) > columns && columns > 0 {
		fields[columns-1] = strings.Join(fields[columns-1:], string(h.separators[:1]))
	}
	return fields
}

// fieldReader reads nested values, given a way to read the others.
type fieldReader struct {
	*Hive
	read func(text string, t *types.Type) any
}

func (h *Hive) split(text string, level int) (parts []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		if text[i] == h.separators[level] {
			parts = append(parts, text[start:i])
			start = i + 1
		} else if h.escape != 0 && text[i] == h.escape {
			i++
		}
	}
	return append(parts, text[start:])
}

// member reads parts[i] as a boxed value, which is NULL if it is absent or malformed.
func (h fieldReader) member(parts []string, i int, t *types.Type, level int) any {
	if i >= len(parts) || parts[i] == h.null {
		return nil
	}
	if !t.IsNested() {
		return h.scalar(h.unescape(parts[i]), t)
	}
	members := h.split(parts[i], level)
	if parts[i] == "" {
		members = nil
	}
	if t.Kind == types.MapKind {
		var m vec.Map
		for _, entry := range members {
			pair := h.split(entry, level+1)
			if key := h.member(pair, 0, t.Key, level+2); key != nil {
				m.Keys = append(m.Keys, key)
				m.Values = append(m.Values, h.member(pair, 1, t.Elem, level+2))
			}
		}
		return m
	}
	values := make([]any, len(members))
	if t.Kind == types.StructKind {
		values = make([]any, len(t.Fields))
	}
	for m := range values {
		values[m] = h.member(members, m, cast.MemberType(t, m), level+1)
	}
	return values
}

func (h fieldReader) scalar(text string, t *types.Type) any {
	if t.Kind != types.BinaryKind {
		return h.read(text, t)
	}
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(decoded)
	}
	return text
}

func (h *Hive) unescape(text string) string {
	if h.escape == 0 || strings.IndexByte(text, h.escape) < 0 {
		return text
	}
	escape := string([]byte{h.escape})
	return strings.NewReplacer(escape+escape, escape, escape+"n", "\n", escape+"r", "\r", escape, "").Replace(text)
}

// NewWriter implements format.Format.
func (h *Hive) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	t := types.Struct(schema...)
	appendRow := func(b []byte, columns []*vec.Vector, row int) []byte {
		return append(b, h.spell((&vec.Batch{Cols: columns}).Row(row), t, 0)...)
	}
	return h.writeLines(w, func() codec.RowAppender { return appendRow })
}

func (h *Hive) spell(value any, t *types.Type, level int) string {
	var members []string
	switch v := value.(type) {
	case nil:
		return h.null
	case []any:
		for i, member := range v {
			members = append(members, h.spell(member, cast.MemberType(t, i), level+1))
		}
	case vec.Map:
		for i, key := range v.Keys {
			pair := []string{h.spell(key, t.Key, level+2), h.spell(v.Values[i], t.Elem, level+2)}
			members = append(members, strings.Join(pair, string(h.separators[level+1:][:1])))
		}
	default:
		if t.Kind == types.BinaryKind {
			return base64.StdEncoding.EncodeToString([]byte(value.(string)))
		}
		return h.escaped(cast.Text(value, t, h.env))
	}
	return strings.Join(members, string(h.separators[level:][:1]))
}

func (h *Hive) escaped(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		switch {
		case h.escape == 0:
		case h.escapesLines && c == '\n':
			b.WriteByte(h.escape)
			c = 'n'
		case h.escapesLines && c == '\r':
			b.WriteByte(h.escape)
			c = 'r'
		case c == h.escape || bytes.IndexByte(h.separators, c) >= 0:
			b.WriteByte(h.escape)
		}
		b.WriteByte(c)
	}
	return b.String()
}
