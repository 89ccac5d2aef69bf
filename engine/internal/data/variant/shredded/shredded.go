// Package shredded puts together the variants that their writer has divided among typed columns.
package shredded

import (
	"slices"

	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Assemble makes out the variants that are stored as a STRUCT of metadata, value and perhaps typed_value.
func Assemble(stored, out *vec.Vector) error {
	out.ResetAs(types.Variant, stored.Len()).AddNulls(stored)
	metadata := binaryField(stored, "metadata")
	whole := groupAssembler(stored)
	for i := range stored.Len() {
		if stored.IsNull(i) {
			continue
		}
		r := row{metadata: metadata.Str(i)}
		data, err := whole(&r, i)
		if err != nil {
			return err
		}
		out.SetStr(i, r.builder.Finish(orNull(data)))
	}
	return nil
}

// row is the variant that is being built.
type row struct {
	builder  variant.Builder
	metadata string
}

// assembler gives the value of one item of a vector, or nil if it is missing.
type assembler func(r *row, item int) (variant.Data, error)

// field returns nil if the group has none of that name.
func field(group *vec.Vector, name string) *vec.Vector {
	at := slices.IndexFunc(group.Type.Fields, func(f types.Field) bool { return f.Name == name })
	if at < 0 {
		return nil
	}
	return group.Kids[at]
}

func binaryField(group *vec.Vector, name string) *vec.Vector {
	if v := field(group, name); v != nil && vec.IsText(v.Type) {
		return v
	}
	return new(vec.Vector).ResetNull(types.Binary, group.Len())
}

func orNull(data variant.Data) variant.Data {
	if data == nil {
		return variant.Scalar(nil, types.Null)
	}
	return data
}

// groupAssembler reads a group of typed_value and value, which holds whatever did not fit the type.
func groupAssembler(group *vec.Vector) assembler {
	typed := field(group, "typed_value")
	rest := binaryField(group, "value")
	var fromTyped assembler
	if typed != nil {
		fromTyped = typedAssembler(typed, rest)
	}

	return func(r *row, item int) (variant.Data, error) {
		switch {
		case group.IsNull(item):
			return nil, nil
		case typed != nil && !typed.IsNull(item):
			return fromTyped(r, item)
		case rest.IsNull(item):
			return nil, nil
		}
		value, err := variant.OpenChecked(r.metadata, rest.Str(item))
		if err != nil {
			return nil, err
		}
		return r.builder.Copy(value)
	}
}

func typedAssembler(typed, rest *vec.Vector) assembler {
	switch typed.Type.Kind {
	case types.StructKind:
		return objectAssembler(typed, rest)
	case types.ArrayKind:
		return arrayAssembler(typed)
	default:
		return func(_ *row, item int) (variant.Data, error) { return variant.Scalar(typed.Get(item), typed.Type), nil }
	}
}

func arrayAssembler(arrays *vec.Vector) assembler {
	element := groupAssembler(arrays.Kids[0])
	return func(r *row, item int) (variant.Data, error) {
		span := vec.Values[vec.Span](arrays)[item]
		members := make([]variant.Data, span.Len)
		for i := range members {
			member, err := element(r, int(span.Off)+i)
			if err != nil {
				return nil, err
			}
			members[i] = orNull(member)
		}
		return variant.Array(members), nil
	}
}

func objectAssembler(typed, rest *vec.Vector) assembler {
	fields := make([]assembler, len(typed.Kids))
	for i, kid := range typed.Kids {
		fields[i] = groupAssembler(kid)
	}
	return func(r *row, item int) (variant.Data, error) {
		var o object
		for i, field := range fields {
			member, err := field(r, item)
			if err != nil {
				return nil, err
			}
			if member != nil {
				o.add(typed.Type.Fields[i].Name, member)
			}
		}
		if !rest.IsNull(item) {
			if err := o.addAll(r, rest.Str(item)); err != nil {
				return nil, err
			}
		}
		return r.builder.Object(o.keys, o.members)
	}
}

type object struct {
	keys    []string
	members []variant.Data
}

func (o *object) add(key string, member variant.Data) {
	o.keys = append(o.keys, key)
	o.members = append(o.members, member)
}

// addAll adds the members that were not shredded.
func (o *object) addAll(r *row, rest string) error {
	others, err := variant.OpenChecked(r.metadata, rest)
	if err != nil {
		return err
	}
	if !others.IsObject() {
		return sqlerr.New("MALFORMED_VARIANT", "A variant is damaged: the rest of an object is no object.")
	}
	for i := range others.Len() {
		member, err := r.builder.Copy(others.Member(i))
		if err != nil {
			return err
		}
		o.add(others.Key(i), member)
	}
	return nil
}
