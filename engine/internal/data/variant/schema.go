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
