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
func (j JSON) Infer(v json.Value) *types.Type {
	switch {
	case v.Kind == json.Object:
		fields := make([]types.Field, len(v.Keys))
		for i, key := range v.Keys {
			fields[i] = types.Field{Name: key, Type: j.Infer(v.Elems[i]), Nullable: true}
		}
		slices.SortStableFunc(fields, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
		return types.Struct(fields...)
	case v.Kind == json.Array:
		elem := types.Null
		for _, member := range v.Elems {
			elem = MergeInferred(elem, j.Infer(member))
		}
		return types.Array(elem, true)
	case v.Kind == json.Null, v.Kind == json.String && v.Text == "":
		return types.Null
	case v.Kind == json.String && j.PrefersDecimal && quotedDecimal(v.Text) != nil:
		return quotedDecimal(v.Text)
	case v.Kind == json.String && j.inferTimestamp && j.Parser(types.Timestamp)(v.Text) != nil:
		return types.Timestamp
	case v.Kind == json.String, j.PrimitivesAsString:
		return types.String
	case v.Kind == json.Boolean:
		return types.Boolean
	}
	if _, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
		return types.Long
	}
	if n, ok := decimal.ParseNumber(v.Text); ok && (v.Kind == json.Integer || j.PrefersDecimal) {
		if _, t, fits := n.Exact(); fits {
			return t
		}
	}
	return types.Double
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
