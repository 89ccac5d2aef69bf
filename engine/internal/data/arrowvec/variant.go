package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/variant/shredded"
	"matchbook/engine/internal/data/vec"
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

// importVariants panics for damaged data, as Import does.
func importVariants(stored *array.Struct) *vec.Vector {
	var translation Translation
	t := translation.TypeOf("typed_value", stored.DataType())
	if translation.Err != nil {
		panic(translation.Err)
	}
	v := new(vec.Vector)
	if err := shredded.Assemble(Import(stored, t), v); err != nil {
		panic(err)
	}
	return v
}
