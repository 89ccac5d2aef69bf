package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/variant/shredded"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// variantParts returns the two binaries of each variant, in the order of t's fields.
func variantParts(t *arrow.StructType, v *vec.Vector) []*vec.Vector {
	metadata, values := vec.New(types.Binary).Reset(v.Len()), vec.New(types.Binary).Reset(v.Len())
	metadataWriter, valueWriter := metadata.WriteText(v), values.WriteText(v)
	for i := range v.Len() {
		if !v.IsNull(i) {
			keys, data := variant.Open(v.Str(i)).Parts()
			metadataWriter.Set(i, keys)
			valueWriter.Set(i, data)
		}
	}
	if t.Field(0).Name == "metadata" {
		return []*vec.Vector{metadata, values}
	}
	return []*vec.Vector{values, metadata}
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

// nullWhere returns a field that is also NULL where its struct is. Writers leave an empty variant there,
// which is not a valid one.
func nullWhere(parent *array.Struct, field arrow.Array) arrow.Array {
	if extended, ok := field.(array.ExtensionArray); ok {
		field = extended.Storage()
	}
	if parent.NullN() == 0 || field.DataType().ID() != arrow.STRUCT {
		return field
	}
	data := field.Data()
	bits := make([]byte, bitutil.BytesForBits(int64(data.Offset()+data.Len())))
	for i := range data.Len() {
		bitutil.SetBitTo(bits, data.Offset()+i, parent.IsValid(i) && field.IsValid(i))
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(bits)}
	nulls := array.UnknownNullCount
	masked := array.NewData(data.DataType(), data.Len(), buffers, data.Children(), nulls, data.Offset())
	return array.MakeFromData(masked)
}
