package variant

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// Schema returns the type that describes v, with objects as structs.
func (v Value) Schema() *types.Type {
	switch {
	case v.IsObject():
		fields := make([]types.Field, v.Len())
		for i := range fields {
			fields[i] = types.Field{Name: v.Key(i), Type: v.Member(i).Schema(), Nullable: true}
		}
		return types.Struct(fields...)
	case v.IsArray():
		elem := types.Null
		for i := range v.Len() {
			elem = MergeSchemas(elem, v.Member(i).Schema(), types.Variant)
		}
		return types.Array(elem, true)
	default:
		_, t := v.Scalar()
		return t
	}
}

// Widen returns a schema, which is one of variants or NULL's type, merged with that of v.
func (v Value) Widen(schema *types.Type) *types.Type {
	if v.fits(schema) {
		return schema
	}
	return MergeSchemas(schema, v.Schema(), types.Variant)
}

// fits reports, without building its schema, that v would not widen t. If it does not, that still may be so.
func (v Value) fits(t *types.Type) bool {
	switch {
	case v.IsNull() || t.Kind == types.VariantKind:
		return true
	case v.IsObject():
		return t.Kind == types.StructKind && v.fitsFields(t.Fields)
	case v.IsArray():
		return t.Kind == types.ArrayKind && v.fitsElements(t.Elem)
	}
	if _, ok := v.Text(); ok {
		return t.Kind == types.StringKind
	}
	if _, ok := v.Integer(); ok && t.Kind == types.LongKind {
		return true
	}
	return MergeSchemas(t, v.Schema(), types.Variant).Equal(t)
}

// fitsFields counts on the keys being in the order of the fields.
func (v Value) fitsFields(fields []types.Field) bool {
	l, keys := v.layout(), v.dictionary()
	for i := range l.count {
		key := keys.key(l.keyID(v.data, i))
		for len(fields) > 0 && fields[0].Name != key {
			fields = fields[1:]
		}
		if len(fields) == 0 || !v.member(l, i).fits(fields[0].Type) {
			return false
		}
	}
	return true
}

func (v Value) fitsElements(element *types.Type) bool {
	l := v.layout()
	for i := range l.count {
		if !v.member(l, i).fits(element) {
			return false
		}
	}
	return true
}

// MergeSchemas returns a type for the values of two inferred types, using fallback where they
// conflict. The fields of structs are in order of name.
func MergeSchemas(a, b, fallback *types.Type) *types.Type {
	switch {
	case a.Kind == types.ArrayKind && b.Kind == types.ArrayKind:
		return types.Array(MergeSchemas(a.Elem, b.Elem, fallback), true)
	case a.Kind == types.StructKind && b.Kind == types.StructKind:
		fields := slices.Clone(a.Fields)
		for _, f := range b.Fields {
			i, found := slices.BinarySearchFunc(fields, f, compareNames)
			if found {
				fields[i].Type = MergeSchemas(fields[i].Type, f.Type, fallback)
			} else {
				fields = slices.Insert(fields, i, f)
			}
		}
		return types.Struct(fields...)
	}

	t := coerce.Rules{}.WiderWithoutStrings(a, b)
	if t == nil {
		return fallback
	}
	if t.Kind == types.DecimalKind && t.Scale < max(decimal.TypeFor(a).Scale, decimal.TypeFor(b).Scale) {
		return types.Double
	}
	return t
}

func compareNames(a, b types.Field) int { return strings.Compare(a.Name, b.Name) }

// SchemaText spells a schema as schema_of_variant does.
func SchemaText(t *types.Type) string {
	switch t.Kind {
	case types.ArrayKind:
		return "ARRAY<" + SchemaText(t.Elem) + ">"
	case types.StructKind:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = types.QuoteName(f.Name) + ": " + SchemaText(f.Type)
		}
		return "OBJECT<" + strings.Join(fields, ", ") + ">"
	default:
		return t.SQL()
	}
}
