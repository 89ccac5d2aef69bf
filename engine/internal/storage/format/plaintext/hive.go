package plaintext

import (
	"bytes"
	"encoding/base64"
	"io"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Hive is STORED AS TEXTFILE. Each level of nesting has a separator of its own.
type Hive struct {
	job        format.Job
	separators []byte
	escape     byte // 0 for none
	null       string
	framing    lines.Framing
	env        plan.Env
}

// NewHive returns the format that ROW FORMAT DELIMITED describes, under Hive's keys.
func NewHive(job format.Job, o *codec.Options, env plan.Env) *Hive {
	h := &Hive{
		job:        job,
		separators: []byte{1, 2, 3, 4, 5, 6, 7, 8},
		null:       o.Text(`\N`, "serialization.null.format"),
		env:        env,
	}
	h.env.Mode = plan.Try
	for level, key := range []string{"field.delim", "collection.delim", "mapkey.delim"} {
		h.separators[level] = (o.Text("", key) + string(h.separators[level]))[0]
	}
	h.escape = (o.Text("", "escape.delim") + "\x00")[0]
	if end := o.Text("\n", "line.delim"); end != "\n" {
		o.Refuse("LINES TERMINATED BY", end, `'\n'`)
	}
	var err error
	skipped := o.Text("0", "skip.header.line.count")
	h.framing.Skip, err = strconv.Atoi(skipped)
	if err != nil || h.framing.Skip < 0 {
		o.Refuse("skip.header.line.count", skipped, "a whole number")
	}
	return h
}

// Extension implements format.Format.
func (*Hive) Extension() string { return ".txt" }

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

// Infer finds nothing: the files do not say what their columns are.
func (*Hive) Infer([]format.File) ([]types.Field, error) { return nil, nil }

// Open matches fields to the wanted columns by position.
func (h *Hive) Open(f format.File, wanted []types.Field) (format.Part, error) {
	return lines.NewPart(h.job, f, wanted, h.framing, func(read []source.Field) lines.Decoder {
		row := make([]any, len(read))
		return func(at *lines.Cursor, rows *lines.Rows) error {
			fields := h.split(at.Record, 0)
			for i, r := range read {
				row[i] = h.member(fields, r.Column, wanted[r.Column].Type, 1)
			}
			rows.Add(row)
			return nil
		}
	}), nil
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
func (h *Hive) member(parts []string, i int, t *types.Type, level int) any {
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

func (h *Hive) scalar(text string, t *types.Type) any {
	if decoded, err := base64.StdEncoding.DecodeString(text); t.Kind == types.BinaryKind && err == nil {
		return string(decoded)
	}
	value, _ := cast.Value(text, types.String, t, h.env) // TRY mode gives NULL for an error
	return value
}

func (h *Hive) unescape(text string) string {
	if h.escape == 0 {
		return text
	}
	escape := string(h.escape)
	return strings.NewReplacer(escape+escape, escape, escape, "").Replace(text)
}

// NewWriter implements format.Format.
func (h *Hive) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	t := types.Struct(schema...)
	appendRow := func(b []byte, columns []*vec.Vector, row int) []byte {
		return append(b, h.spell((&vec.Batch{Cols: columns}).Row(row), t, 0)...)
	}
	newAppender := func() codec.RowAppender { return appendRow }
	// The rows follow as many empty lines as a reader will skip.
	return lines.Framing{}.NewWriter(w, newAppender, make([]string, h.framing.Skip)...)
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
			members = append(members, strings.Join(pair, string(h.separators[level+1])))
		}
	default:
		if t.Kind == types.BinaryKind {
			return base64.StdEncoding.EncodeToString([]byte(value.(string)))
		}
		return h.escaped(cast.Text(value, t, h.env))
	}
	return strings.Join(members, string(h.separators[level]))
}

func (h *Hive) escaped(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if h.escape != 0 && (c == h.escape || bytes.IndexByte(h.separators, c) >= 0) {
			b.WriteByte(h.escape)
		}
		b.WriteByte(c)
	}
	return b.String()
}
