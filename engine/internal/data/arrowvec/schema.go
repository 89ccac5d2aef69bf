// Package arrowvec converts between the engine's vectors and Arrow, which is spoken at its borders.
package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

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
		converted[i] = arrow.Field{Name: f.Name, Type: Type(f.Type), Nullable: true}
	}
	return converted
}

// Type returns the Arrow type that Export gives t by default.
func Type(t *types.Type) arrow.DataType {
	switch t.Kind {
	case types.DecimalKind:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.ArrayKind:
		return arrow.ListOfField(arrow.Field{Name: "element", Type: Type(t.Elem), Nullable: true})
	case types.MapKind:
		return arrow.MapOf(Type(t.Key), Type(t.Elem))
	case types.StructKind:
		return arrow.StructOf(arrowFields(t.Fields)...)
	default:
		return scalarTypes[t.Kind]
	}
}
