// Package arrowvec converts between the engine's vectors and Arrow, which is spoken at its borders.
package arrowvec

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

var scalarTypes = map[types.Kind]arrow.DataType{
	types.NullKind:         arrow.Null,
	types.BooleanKind:      arrow.FixedWidthTypes.Boolean,
	types.ByteKind:         arrow.PrimitiveTypes.Int8,
	types.ShortKind:        arrow.PrimitiveTypes.Int16,
	types.IntKind:          arrow.PrimitiveTypes.Int32,
	types.LongKind:         arrow.PrimitiveTypes.Int64,
	types.FloatKind:        arrow.PrimitiveTypes.Float32,
	types.DoubleKind:       arrow.PrimitiveTypes.Float64,
	types.StringKind:       arrow.BinaryTypes.String,
	types.BinaryKind:       arrow.BinaryTypes.Binary,
	types.VariantKind:      extensions.NewDefaultVariantType(),
	types.DateKind:         arrow.FixedWidthTypes.Date32,
	types.TimestampKind:    arrow.FixedWidthTypes.Timestamp_us,
	types.TimestampNTZKind: &arrow.TimestampType{Unit: arrow.Microsecond},
	types.YearMonthKind:    arrow.FixedWidthTypes.MonthInterval,
	types.DayTimeKind:      arrow.FixedWidthTypes.Duration_us,
	// Arrow's own calendar interval counts nanoseconds, and so holds a thousandth of Spark's range.
	types.CalendarIntervalKind: arrow.StructOf(
		arrow.Field{Name: "months", Type: arrow.PrimitiveTypes.Int32},
		arrow.Field{Name: "days", Type: arrow.PrimitiveTypes.Int32},
		arrow.Field{Name: "microseconds", Type: arrow.PrimitiveTypes.Int64},
	),
}

// Schema returns the Arrow schema for columns.
func Schema(columns []types.Field) *arrow.Schema { return arrow.NewSchema(arrowFields(columns), nil) }

func arrowFields(fields []types.Field) []arrow.Field {
	converted := make([]arrow.Field, len(fields))
	for i, f := range fields {
		converted[i] = arrow.Field{Name: f.Name, Type: arrowType(f.Type), Nullable: true}
	}
	return converted
}

func arrowType(t *types.Type) arrow.DataType {
	switch t.Kind {
	case types.DecimalKind:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.ArrayKind:
		return arrow.ListOfField(arrow.Field{Name: "element", Type: arrowType(t.Elem), Nullable: true})
	case types.MapKind:
		return arrow.MapOf(arrowType(t.Key), arrowType(t.Elem))
	case types.StructKind:
		return arrow.StructOf(arrowFields(t.Fields)...)
	default:
		return scalarTypes[t.Kind]
	}
}

// Export copies b into a record batch. Each of the schema's types must have the element of its column.
func Export(schema *arrow.Schema, b *vec.Batch) arrow.RecordBatch {
	columns := make([]arrow.Array, len(b.Cols))
	for i, column := range b.Cols {
		columns[i] = exportVector(schema.Field(i).Type, column)
	}
	return array.NewRecordBatch(schema, columns, int64(b.Len))
}

func exportVector(t arrow.DataType, v *vec.Vector) arrow.Array {
	if v.Type.Kind == types.NullKind {
		return array.MakeArrayOfNull(memory.DefaultAllocator, t, v.Len())
	}
	v = new(vec.Vector).Flatten(v)
	if v.Type.IsNested() {
		return exportNested(t, v)
	}
	if t, ok := t.(*extensions.VariantType); ok {
		return exportVariants(t, v)
	}

	builder := array.NewBuilder(memory.DefaultAllocator, t)
	builder.Reserve(v.Len())
	appendRow := appender(builder, v)
	for i := range v.Len() {
		if v.IsNull(i) {
			builder.AppendNull()
		} else {
			appendRow(i)
		}
	}
	return builder.NewArray()
}

func appender(builder array.Builder, v *vec.Vector) func(row int) {
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		return appendElement(b.Append, v)
	case *array.Int8Builder:
		return appendElement(b.Append, v)
	case *array.Int16Builder:
		return appendElement(b.Append, v)
	case *array.Int32Builder:
		return appendElement(b.Append, v)
	case *array.Int64Builder:
		return appendElement(b.Append, v)
	case *array.Float32Builder:
		return appendElement(b.Append, v)
	case *array.Float64Builder:
		return appendElement(b.Append, v)
	case *array.Date32Builder:
		return appendElement(b.Append, v)
	case *array.TimestampBuilder:
		return appendElement(b.Append, v)
	case *array.MonthIntervalBuilder:
		return appendElement(b.Append, v)
	case *array.DurationBuilder:
		return appendElement(b.Append, v)
	case *array.StringBuilder:
		return func(row int) { b.Append(v.Str(row)) }
	case *array.BinaryBuilder:
		return func(row int) { b.AppendString(v.Str(row)) }
	case *array.Decimal128Builder:
		return func(row int) { b.Append(decimal128.New(v.Decimal(row).Hi, v.Decimal(row).Lo)) }
	case *array.StructBuilder:
		return appendElement(func(x datetime.Interval) {
			b.Append(true)
			b.FieldBuilder(0).(*array.Int32Builder).Append(x.Months)
			b.FieldBuilder(1).(*array.Int32Builder).Append(x.Days)
			b.FieldBuilder(2).(*array.Int64Builder).Append(x.Micros)
		}, v)
	default:
		panic(fmt.Sprintf("arrowvec: cannot export %s as %s", v.Type, builder.Type()))
	}
}

func appendElement[T any](add func(T), v *vec.Vector) func(row int) {
	values := vec.Values[T](v)
	return func(row int) { add(values[row]) }
}

func exportNested(t arrow.DataType, v *vec.Vector) arrow.Array {
	validity, nulls := exportValidity(v)
	list, isList := t.(arrow.ListLikeType)
	if !isList {
		rows := slices.Clone(vec.Identity(v.Len()))
		for i := 0; i < v.Len() && nulls > 0; i++ {
			if v.IsNull(i) {
				rows[i] = -1 // the fields of a NULL struct may hold anything, which a VARIANT cannot be read from
			}
		}
		fields := exportFields(t.(*arrow.StructType), v.Kids, rows)
		return array.MakeFromData(array.NewData(t, v.Len(), []*memory.Buffer{validity}, fields, nulls, 0))
	}

	offsets := make([]int32, 1, v.Len()+1)
	elements := []int32{}
	for i, span := range vec.Values[vec.Span](v) {
		for e := uint32(0); e < span.Len && !v.IsNull(i); e++ {
			elements = append(elements, int32(span.Off+e))
		}
		offsets = append(offsets, int32(len(elements)))
	}

	var child arrow.ArrayData
	if v.Type.Kind == types.MapKind {
		entry := list.Elem().(*arrow.StructType)
		child = array.NewData(entry, len(elements), []*memory.Buffer{nil}, exportFields(entry, v.Kids, elements), 0, 0)
	} else {
		child = exportVector(list.Elem(), new(vec.Vector).Gather(v.Kids[0], elements)).Data()
	}

	buffers := []*memory.Buffer{validity, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(offsets))}
	return array.MakeFromData(array.NewData(t, v.Len(), buffers, []arrow.ArrayData{child}, nulls, 0))
}

func exportFields(t *arrow.StructType, kids []*vec.Vector, rows []int32) []arrow.ArrayData {
	fields := make([]arrow.ArrayData, len(kids))
	for i, kid := range kids {
		fields[i] = exportVector(t.Field(i).Type, new(vec.Vector).GatherOrNull(kid, rows)).Data()
	}
	return fields
}

func exportValidity(v *vec.Vector) (bitmap *memory.Buffer, nulls int) {
	bits := make([]byte, (v.Len()+7)/8)
	for i := range v.Len() {
		if v.IsNull(i) {
			nulls++
		} else {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return memory.NewBufferBytes(bits), nulls
}
