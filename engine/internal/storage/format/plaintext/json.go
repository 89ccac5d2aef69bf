package plaintext

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// JSON is Hive's JsonSerDe, or that of OpenX, which Athena has. Unlike Spark's own format, they find a key in any
// letter case, read a number from a string, and stop at what does not fit.
type JSON struct {
	serDe
	isOpenX bool

	// The rest is for OpenX alone.
	keys           map[string]string // by the lower-case name of each column or field that has another key
	lowersKeys     bool
	replacesDots   bool
	nullsMalformed bool // records
	nullsInvalid   bool // values
}

// OpenXProperties are the keys of its options, beside those that begin with mapping.
var OpenXProperties = []string{"case.insensitive", "dots.in.keys", "ignore.malformed.json", "use.null.for.invalid.data"}

// NewJSON returns the format that a SerDe's properties describe.
func NewJSON(job format.Job, o *codec.Options, env plan.Env, isOpenX bool) *JSON {
	j := &JSON{serDe: newSerDe(job, o, env), isOpenX: isOpenX, keys: map[string]string{}}
	j.framing.Ignore = lines.IsBlank
	o.Lookup("paths", "explicit.null") // of which the first is a crawler's note, and the second is for writing
	if !isOpenX {
		return j
	}
	j.lowersKeys = o.Flag(true, "case.insensitive")
	j.replacesDots = o.Flag(false, "dots.in.keys")
	j.nullsMalformed = o.Flag(false, "ignore.malformed.json")
	j.nullsInvalid = o.Flag(false, "use.null.for.invalid.data")
	for _, key := range o.Unread() {
		if name, isMapping := strings.CutPrefix(key, "mapping."); isMapping {
			j.keys[name] = o.Text("", key)
		}
	}
	return j
}

// Extension implements format.Format.
func (*JSON) Extension() string { return ".json" }

// Holds implements format.Format.
func (*JSON) Holds(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool {
		return t.IsInterval() || t.Kind == types.VariantKind || t.Kind == types.BinaryKind
	})
}

// Open matches keys to the wanted columns by name.
func (j *JSON) Open(f format.File, wanted []types.Field) (format.Part, error) {
	return j.open(f, wanted, func(read []source.Field) rowReader {
		r := jsonReader{j, j.newScalarReader()}
		scanner := json.Scanner{Syntax: json.Syntax{SingleQuotes: j.isOpenX, UnquotedKeys: j.isOpenX}}
		return func(at *lines.Cursor, row []any) (err error) {
			object, rest, ok := scanner.Scan(at.Record)
			switch {
			case ok && object.Kind() == json.Object && strings.Trim(rest, " \t,") != "":
				return at.Place.Errorf("has more after its object, which would be lost").
					WithHint("Read such a file with FROM 'path'.")
			case (!ok || object.Kind() != json.Object) && j.nullsMalformed:
				return nil
			case !ok || object.Kind() != json.Object:
				return at.Place.Errorf("is not a JSON object")
			}
			for i, field := range read {
				column := wanted[field.Column]
				row[i], err = r.value(r.member(object, column.Name), column.Type)
				if err != nil {
					return at.Place.Errorf("has in `%s` %v", column.Name, err)
				}
			}
			return nil
		}
	}), nil
}

type jsonReader struct {
	*JSON
	scalars *scalarReader
}

// member returns an object's last value for a column or a field.
func (r jsonReader) member(object json.Value, name string) json.Value {
	if len(r.keys) > 0 || r.isOpenX && !r.lowersKeys {
		name = strings.ToLower(name)
		name = cmp.Or(r.keys[name], name)
	}
	found := json.Missing
	for member := range object.Members() {
		key := member.Key()
		if r.replacesDots {
			key = strings.ReplaceAll(key, ".", "_")
		}
		if key == name || (r.lowersKeys || !r.isOpenX) && strings.EqualFold(key, name) {
			found = member
		}
	}
	return found
}

// value returns v boxed, as a t.
func (r jsonReader) value(v json.Value, t *types.Type) (value any, err error) {
	isNested := v.Kind() == json.Array || v.Kind() == json.Object
	switch {
	case v.Kind() == json.Null, r.isOpenX && t.IsNested() && v.Kind() == json.String && v.Text() == "":
		return nil, nil
	case t.Kind == types.ArrayKind && v.Kind() == json.Array:
		return r.array(v, t)
	case t.Kind == types.MapKind && v.Kind() == json.Object:
		return r.entries(v, t)
	case t.Kind == types.StructKind && v.Kind() == json.Object:
		return r.structure(v, t)
	case t.Kind == types.StringKind && isNested:
		return string(r.appendText(nil, v)), nil
	case !t.IsNested() && !isNested:
		value = r.scalar(v.Text(), t)
	}
	if value == nil && !r.nullsInvalid {
		return nil, fmt.Errorf("the value %.60s, which is not of the type %s", v, t.SQL())
	}
	return value, nil
}

func (r jsonReader) array(v json.Value, t *types.Type) (any, error) {
	elements := []any{}
	for member := range v.Members() {
		element, err := r.value(member, t.Elem)
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	return elements, nil
}

func (r jsonReader) structure(v json.Value, t *types.Type) (_ any, err error) {
	fields := make([]any, len(t.Fields))
	for i, field := range t.Fields {
		fields[i], err = r.value(r.member(v, field.Name), field.Type)
		if err != nil {
			return nil, err
		}
	}
	return fields, nil
}

var errKey = errors.New("a key that is not of the map's type")

func (r jsonReader) entries(v json.Value, t *types.Type) (any, error) {
	var m vec.Map
	positions := map[any]int{}
	for member := range v.Members() {
		key := r.scalar(r.keyOf(member), t.Key)
		if key == nil {
			return nil, errKey
		}
		value, err := r.value(member, t.Elem)
		if err != nil {
			return nil, err
		}
		if at, isRepeated := positions[key]; isRepeated {
			m.Values[at] = value
			continue
		}
		positions[key] = len(m.Keys)
		m.Keys, m.Values = append(m.Keys, key), append(m.Values, value)
	}
	return m, nil
}

func (r jsonReader) keyOf(member json.Value) string {
	if r.lowersKeys {
		return strings.ToLower(member.Key())
	}
	return member.Key()
}

// appendText appends v as compact JSON, with its keys as the SerDe has them.
func (r jsonReader) appendText(b []byte, v json.Value) []byte {
	switch v.Kind() {
	case json.Array:
		b = append(b, '[')
		for member := range v.Members() {
			b = append(r.appendText(b, member), ',')
		}
		return json.Close(b, ']')
	case json.Object:
		b = append(b, '{')
		for member := range v.Members() {
			b = append(json.AppendString(b, r.keyOf(member)), ':')
			b = append(r.appendText(b, member), ',')
		}
		return json.Close(b, '}')
	default:
		return v.AppendExact(b)
	}
}

// scalar returns NULL for text that is not a t.
func (r jsonReader) scalar(text string, t *types.Type) any {
	if !t.IsDatetime() || t.Kind == types.DateKind {
		return r.scalars.read(text, t)
	}
	if value := r.scalars.read(text, t); value != nil {
		return value
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil && strings.Contains(text, "T"): // as ISO 8601 has it
		return r.cast(text, t)
	case err != nil || !r.isOpenX:
		return nil
	case len(text) >= 13 && !strings.Contains(text, "."): // by which OpenX tells milliseconds from seconds
		return parseMillis(text)
	default:
		return parseMillis(strconv.FormatFloat(number*1000, 'f', 0, 64))
	}
}

// NewWriter spells timestamps as Hive does.
func (j *JSON) NewWriter(w io.Writer, schema []types.Field) (format.Writer, error) {
	if len(j.keys) > 0 || j.isOpenX && !j.lowersKeys || j.framing.Skip > 0 {
		return nil, sqlerr.NotImplemented("writing JSON whose SerDe maps keys, heeds their case or skips lines")
	}
	const pattern = "yyyy-MM-dd HH:mm:ss.SSSSSS"
	options := codec.NewOptions(map[string]string{
		"timestampFormat": pattern, "timestampNTZFormat": pattern, "ignoreNullFields": "true",
	})
	spelling := codec.JSONOf(options, j.env)
	return j.writeLines(w, func() codec.RowAppender { return spelling.RowWriter(schema) })
}
