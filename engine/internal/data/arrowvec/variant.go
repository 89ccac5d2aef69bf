package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func exportVariants(t *extensions.VariantType, v *vec.Vector) arrow.Array {
	builder := array.NewStructBuilder(memory.DefaultAllocator, t.StorageType().(*arrow.StructType))
	for i := range v.Len() {
		if v.IsNull(i) {
			builder.AppendNull()
			continue
		}
		metadata, data := variant.Open(v.Str(i)).Parts()
		builder.Append(true)
		builder.FieldBuilder(0).(*array.BinaryBuilder).AppendString(metadata)
		builder.FieldBuilder(1).(*array.BinaryBuilder).AppendString(data)
	}
	return array.NewExtensionArrayWithStorage(t, builder.NewArray())
}

// importVariants puts together the values that their writer may have shredded into typed columns.
func importVariants(stored *array.Struct) *vec.Vector {
	v := vec.New(types.Variant).Reset(stored.Len())
	metadata := Import(member(stored, "metadata"), types.Binary)
	whole := unshredder(stored)
	for i := range stored.Len() {
		if stored.IsNull(i) {
			v.SetNull(i)
			continue
		}
		var b variant.Builder
		v.SetStr(i, b.Finish(orNull(whole(&b, metadata.Str(i), i))))
	}
	return v
}

func member(group *array.Struct, name string) arrow.Array {
	if at, ok := group.DataType().(*arrow.StructType).FieldIdx(name); ok {
		return group.Field(at)
	}
	return array.NewNull(group.Len())
}

// assembler gives one row's value, or nil if it is missing.
type assembler func(b *variant.Builder, metadata string, row int) variant.Data

func orNull(data variant.Data) variant.Data {
	if data == nil {
		return variant.Scalar(nil, types.Null)
	}
	return data
}

// must panics for damaged data, as Import does.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// unshredder reads a group of typed_value and value, which holds whatever did not fit the type.
// The library's own fails on arrays of mixed members, which Spark writes.
func unshredder(group *array.Struct) assembler {
	typed := member(group, "typed_value")
	rest := Import(member(group, "value"), types.Binary)
	fromTyped := typedAssembler(typed, rest)
	return func(b *variant.Builder, metadata string, row int) variant.Data {
		switch {
		case fromTyped != nil && typed.IsValid(row):
			return fromTyped(b, metadata, row)
		case rest.IsNull(row):
			return nil
		default:
			return must(b.Copy(must(variant.OpenChecked(metadata, rest.Str(row)))))
		}
	}
}

func typedAssembler(typed arrow.Array, rest *vec.Vector) assembler {
	switch typed := typed.(type) {
	case *array.Null:
		return nil
	case *array.Struct:
		return objectAssembler(typed, rest)
	case array.ListLike:
		element := unshredder(typed.ListValues().(*array.Struct))
		return func(b *variant.Builder, metadata string, row int) variant.Data {
			var members []variant.Data
			for i, end := typed.ValueOffsets(row); i < end; i++ {
				members = append(members, orNull(element(b, metadata, int(i))))
			}
			return variant.Array(members)
		}
	}

	var translation Translation
	t := translation.TypeOf("typed_value", typed.DataType())
	if translation.Err != nil {
		panic(translation.Err)
	}
	values := Import(typed, t)
	return func(_ *variant.Builder, _ string, row int) variant.Data { return variant.Scalar(values.Get(row), t) }
}

func objectAssembler(typed *array.Struct, rest *vec.Vector) assembler {
	names := typed.DataType().(*arrow.StructType).Fields()
	fields := make([]assembler, typed.NumField())
	for i := range fields {
		fields[i] = unshredder(typed.Field(i).(*array.Struct))
	}
	return func(b *variant.Builder, metadata string, row int) variant.Data {
		var keys []string
		var members []variant.Data
		for i, field := range fields {
			if data := field(b, metadata, row); data != nil {
				keys = append(keys, names[i].Name)
				members = append(members, data)
			}
		}

		if !rest.IsNull(row) {
			others := must(variant.OpenChecked(metadata, rest.Str(row)))
			if !others.IsObject() {
				panic(sqlerr.New("MALFORMED_VARIANT", "A variant is damaged: the rest of an object is no object."))
			}
			for i := range others.Len() {
				keys = append(keys, others.Key(i))
				members = append(members, must(b.Copy(others.Member(i))))
			}
		}
		return must(b.Object(keys, members))
	}
}
