package cast

import (
	"context"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ToVariant returns a boxed value as a stored variant. Structs and maps become objects.
func ToVariant(value any, t *types.Type) (string, error) {
	var b variant.Builder
	data, err := encode(&b, value, t)
	return b.Finish(data), err
}

func encode(b *variant.Builder, value any, t *types.Type) (variant.Data, error) {
	var keys []string
	var members []any
	switch {
	case value != nil && t.Kind == types.VariantKind:
		return b.Copy(variant.Open(value.(string)))
	case value == nil || !t.IsNested():
		return variant.Scalar(value, t), nil
	case t.Kind == types.MapKind:
		members = value.(vec.Map).Values
		for _, key := range value.(vec.Map).Keys {
			keys = append(keys, key.(string))
		}
	default:
		members = value.([]any)
		for _, f := range t.Fields {
			keys = append(keys, f.Name)
		}
	}

	encoded := make([]variant.Data, len(members))
	for i, member := range members {
		var err error
		encoded[i], err = encode(b, member, MemberType(t, i))
		if err != nil {
			return nil, err
		}
	}

	if t.Kind == types.ArrayKind {
		return variant.Array(encoded), nil
	}
	return b.Object(keys, encoded)
}

func (c conversion) fromVariant(stored string) (any, error) {
	return FromVariant(variant.Open(stored), c.to, c.env)
}

// FromVariant converts a part of a variant. A mismatch is an error in every mode but TRY.
func FromVariant(v variant.Value, to *types.Type, env plan.Env) (any, error) {
	container := v.IsObject() || v.IsArray()
	switch {
	case to.Kind == types.VariantKind:
		return v.Stored(), nil
	case v.IsNull():
		return nil, nil
	case container && to.Kind == types.StringKind:
		return v.JSON(env.Zone), nil
	case v.IsObject() && to.Kind == types.StructKind:
		return structFromVariant(v, to, env)
	case v.IsObject() && to.Kind == types.MapKind, v.IsArray() && to.Kind == types.ArrayKind:
		return collectionFromVariant(v, to, env)
	case !container:
		trying := env
		trying.Mode = plan.Try
		if value, from := v.Scalar(); (coerce.Rules{ANSI: true}).Castable(from, to) {
			if result, _ := Value(value, from, to, trying); result != nil {
				return result, nil
			}
		}
	}
	if env.Mode == plan.Try {
		return nil, nil
	}
	return nil, sqlerr.New("INVALID_VARIANT_CAST", "The variant %s is not a valid %s.", v.JSON(env.Zone), to.SQL()).
		WithHint("Use try_variant_get to get NULL for such values.")
}

func structFromVariant(v variant.Value, to *types.Type, env plan.Env) (any, error) {
	fields := make([]any, len(to.Fields))
	for i, f := range to.Fields {
		if member, ok := v.Field(f.Name); ok {
			var err error
			fields[i], err = FromVariant(member, f.Type, env)
			if err != nil {
				return nil, err
			}
		}
	}
	return fields, nil
}

func collectionFromVariant(v variant.Value, to *types.Type, env plan.Env) (any, error) {
	var keys []any
	values := make([]any, v.Len())
	for i := range values {
		var err error
		values[i], err = FromVariant(v.Member(i), to.Elem, env)
		if err != nil {
			return nil, err
		}
		if v.IsObject() {
			keys = append(keys, v.Key(i))
		}
	}
	if v.IsObject() {
		return vec.Map{Keys: keys, Values: values}, nil
	}
	return values, nil
}

// SetFromVariant stores what FromVariant gives in a row of out. It does not box the commonest values.
func SetFromVariant(v variant.Value, out *vec.Vector, row int, env plan.Env) error {
	if setUnboxed(v, out, row) {
		return nil
	}
	value, err := FromVariant(v, out.Type, env)
	if err != nil {
		return err
	}
	out.Set(row, value)
	return nil
}

func setUnboxed(v variant.Value, out *vec.Vector, row int) bool {
	switch out.Type.Kind {
	case types.VariantKind:
		metadata, data := v.Parts()
		out.SetStr(row, metadata)
		out.Heap = append(vec.Reserve(out.Heap, len(data)), data...)
		vec.Values[vec.Span](out)[row].Len += uint32(len(data))
		return true
	case types.StringKind:
		text, ok := v.Text()
		out.SetStr(row, text)
		return ok
	case types.IntKind:
		n, ok := v.Integer()
		vec.Values[int32](out)[row] = int32(n)
		return ok && n == int64(int32(n))
	case types.LongKind:
		n, ok := v.Integer()
		vec.Values[int64](out)[row] = n
		return ok
	case types.DoubleKind:
		f, ok := v.Double()
		vec.Values[float64](out)[row] = f
		return ok
	default:
		return false
	}
}

// fromVariants converts a flat vector of variants to out's type.
func fromVariants(ctx context.Context, in, out *vec.Vector, env plan.Env) error {
	out.AddNulls(in)
	for row := range in.Len() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if in.IsNull(row) {
			continue
		}
		if err := SetFromVariant(variant.Open(in.Str(row)), out, row, env); err != nil {
			return err
		}
	}
	return nil
}
