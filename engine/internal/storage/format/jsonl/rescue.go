package jsonl

import (
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
	"slices"
)

// rescuing returns what fills the column for rescued data, or nil if that is not read.
// It looks at every key, whichever of them the query reads.
func (f *Format) rescuing(
	file format.File, schema []types.Field, read []source.Field,
) func(object json.Value, columns []*vec.Vector, row int) {
	own, rescues := format.CutRescued(schema, f.Rescued)
	at := slices.IndexFunc(read, func(r source.Field) bool { return r.Column == len(own) })
	if !rescues || at < 0 {
		return nil
	}
	whole := f.newRescuer(types.Struct(own...))
	rescued := format.NewRescued(file)
	return func(object json.Value, columns []*vec.Vector, row int) {
		rescued.Members = whole.appendMisfits(rescued.Members, object)
		rescued.Store(columns[at], row)
	}
}

// rescuer finds the parts of a value that a type cannot hold. It is for one goroutine.
type rescuer struct {
	kind    types.Kind
	key     func(written string) string
	fields  map[string]*rescuer // of a struct
	member  *rescuer            // of an array or a map
	reader  *codec.Reader       // of anything else
	scratch *vec.Vector
}

func (f *Format) newRescuer(t *types.Type) *rescuer {
	r := &rescuer{kind: t.Kind, key: f.Key}
	switch t.Kind {
	case types.StructKind:
		r.fields = map[string]*rescuer{}
		for _, field := range t.Fields {
			r.fields[f.Key(field.Name)] = f.newRescuer(field.Type)
		}
	case types.ArrayKind, types.MapKind:
		r.member = f.newRescuer(t.Elem)
	default:
		r.reader = f.Reader(t, t)
		r.scratch = vec.New(t)
	}
	return r
}

// appendMisfits appends the members of an object that a struct cannot hold, each with a comma after it.
// Of an inner object it takes only the misfits, and of an array that has any, the whole.
func (r *rescuer) appendMisfits(b []byte, object json.Value) []byte {
	for member := range object.Members() {
		field := r.fields[r.key(member.Key())]
		if field.holds(member) {
			continue
		}
		b = append(json.AppendString(b, member.Key()), ':')
		if field != nil && field.kind == types.StructKind && member.Kind() == json.Object {
			b = json.Close(field.appendMisfits(append(b, '{'), member), '}')
		} else {
			b = member.AppendExact(b)
		}
		b = append(b, ',')
	}
	return b
}

// holds reports whether nothing of v is lost. A nil rescuer is that of a key without a field.
func (r *rescuer) holds(v json.Value) bool {
	switch {
	case v.Kind() == json.Null:
		return true
	case r == nil:
		return false
	case r.reader != nil:
		r.scratch.Reset(0)
		return r.reader.Read(v, r.scratch, r.scratch.Extend(1))
	case r.kind == types.ArrayKind && v.Kind() != json.Array, r.kind != types.ArrayKind && v.Kind() != json.Object:
		return false
	}
	for member := range v.Members() {
		part := r.member
		if r.kind == types.StructKind {
			part = r.fields[r.key(member.Key())]
		}
		if !part.holds(member) {
			return false
		}
	}
	return true
}
