package codec

import (
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/types"
)

// Infer returns the type that reads v. It is NULL's type wherever v does not tell: see Settled.
func (j *JSON) Infer(v json.Value) *types.Type {
	switch v.Kind() {
	case json.Object:
		var fields []types.Field
		for member := range v.Members() {
			name := strings.Clone(member.Key())
			fields = append(fields, types.Field{Name: name, Type: j.Infer(member), Nullable: true})
		}
		slices.SortStableFunc(fields, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
		return types.Struct(fields...)
	case json.Array:
		elem := types.Null
		for member := range v.Members() {
			elem = MergeInferred(elem, j.Infer(member))
		}
		return types.Array(elem, true)
	case json.Null:
		return types.Null
	case json.String:
		return j.inferString(v.Text())
	}

	switch {
	case j.PrimitivesAsString:
		return types.String
	case v.Kind() == json.Boolean:
		return types.Boolean
	case v.Kind() == json.Integer && fitsLong(v.Text()):
		return types.Long
	case v.Kind() == json.Integer || j.PrefersDecimal:
		n, ok := decimal.ParseNumber(v.Text())
		if _, t, fits := n.Exact(); ok && fits {
			return t
		}
	}
	return types.Double
}

func (j *JSON) inferString(text string) *types.Type {
	switch {
	case text == "":
		return types.Null
	case j.PrefersDecimal && quotedDecimal(text) != nil:
		return quotedDecimal(text)
	case j.inferTimestamp && j.Parser(types.Timestamp)(text) != nil:
		return types.Timestamp
	default:
		return types.String
	}
}

func fitsLong(integer string) bool {
	if len(integer) <= decimal.MaxInt64Digits {
		return true
	}
	_, err := strconv.ParseInt(integer, 10, 64)
	return err == nil
}

// Inferred is the type that reads the values so far. It tells cheaply that one more changes nothing, as is usual.
type Inferred struct {
	Type    *types.Type
	element *Inferred
	fields  json.Keys[*Inferred] // nil for a key that Type lacks
}

// Covers reports that to merge in the type of v would leave it as it is. If it does not, that still may be so.
func (in *Inferred) Covers(j *JSON, v json.Value) bool {
	switch t, kind := in.Type, v.Kind(); {
	case kind == json.Null || t.Kind == types.StringKind:
		return true
	case kind == json.Object:
		return t.Kind == types.StructKind && in.coversFields(j, v)
	case kind == json.Array:
		return t.Kind == types.ArrayKind && in.coversElements(j, v)
	default:
		own := j.Infer(v)
		return own == t || own == types.Null || own == types.Long && t.Kind == types.DoubleKind ||
			MergeInferred(t, own).Equal(t)
	}
}

func (in *Inferred) coversElements(j *JSON, array json.Value) bool {
	if in.element == nil {
		in.element = &Inferred{Type: in.Type.Elem}
	}
	for member := range array.Members() {
		if !in.element.Covers(j, member) {
			return false
		}
	}
	return true
}

func (in *Inferred) coversFields(j *JSON, object json.Value) bool {
	for member := range object.Members() {
		field, known := in.fields.Note(member.Key())
		if !known {
			*field = in.field(member.Key())
		}
		if *field == nil || !(*field).Covers(j, member) {
			return false
		}
	}
	return true
}

func (in *Inferred) field(name string) *Inferred {
	byName := func(f types.Field, name string) int { return strings.Compare(f.Name, name) }
	at, found := slices.BinarySearchFunc(in.Type.Fields, name, byName)
	if !found {
		return nil
	}
	return &Inferred{Type: in.Type.Fields[at].Type}
}

func quotedDecimal(text string) *types.Type {
	n, ok := decimal.ParseNumber(strings.ReplaceAll(text, ",", ""))
	if _, t, fits := n.Exact(); ok && fits && n.Scale >= 0 {
		return t
	}
	return nil
}

// MergeInferred returns a type that reads the values of two inferred types.
func MergeInferred(a, b *types.Type) *types.Type { return variant.MergeSchemas(a, b, types.String) }

// Settled makes STRING of what is still unknown in an inferred type, or drops it if the options say so, and
// drops the structs that have no fields. It is nil if nothing remains.
func (j JSON) Settled(t *types.Type) *types.Type {
	switch t.Kind {
	case types.NullKind:
		if j.dropUnknown {
			return nil
		}
		return types.String
	case types.ArrayKind:
		if elem := j.Settled(t.Elem); elem != nil {
			return types.Array(elem, true)
		}
		return nil
	case types.StructKind:
		var fields []types.Field
		for _, f := range t.Fields {
			f.Type = j.Settled(f.Type)
			if f.Type != nil {
				fields = append(fields, f)
			}
		}
		if fields == nil {
			return nil
		}
		return types.Struct(fields...)
	default:
		return t
	}
}
