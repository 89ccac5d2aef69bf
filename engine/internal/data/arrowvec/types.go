package arrowvec

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// sparkTypes widens each unsigned integer, as Spark does for Parquet.
var sparkTypes = map[arrow.Type]*types.Type{
	arrow.NULL: types.Null, arrow.BOOL: types.Boolean,
	arrow.INT8: types.Byte, arrow.INT16: types.Short, arrow.INT32: types.Int, arrow.INT64: types.Long,
	arrow.UINT8: types.Short, arrow.UINT16: types.Int, arrow.UINT32: types.Long, arrow.UINT64: types.Decimal(20, 0),
	arrow.FLOAT16: types.Float, arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
	arrow.STRING: types.String, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String,
	arrow.BINARY: types.Binary, arrow.LARGE_BINARY: types.Binary,
	arrow.BINARY_VIEW: types.Binary, arrow.FIXED_SIZE_BINARY: types.Binary,
	arrow.DATE32: types.Date, arrow.DATE64: types.Date,
	arrow.INTERVAL_MONTHS: types.Interval(types.Year, types.Month),
	arrow.DURATION:        types.Interval(types.Day, types.Second),
}

// Translation turns Arrow's types into Spark's.
type Translation struct {
	Err error
}

// Fields returns Arrow's fields as columns.
func (tr *Translation) Fields(stored []arrow.Field) []types.Field {
	fields := make([]types.Field, len(stored))
	for i, f := range stored {
		fields[i] = types.Field{Name: f.Name, Type: tr.TypeOf(f.Name, f.Type), Nullable: true}
	}
	return fields
}

// TypeOf returns the type that Import takes for a column.
func (tr *Translation) TypeOf(name string, stored arrow.DataType) *types.Type {
	switch t := stored.(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.TimestampNTZ
		}
		return types.Timestamp
	case arrow.DecimalType:
		precision, scale := int(t.GetPrecision()), int(t.GetScale())
		if t.ID() != arrow.DECIMAL256 && 0 <= scale && scale <= precision {
			return types.Decimal(precision, scale)
		}
	case *arrow.DictionaryType:
		return tr.TypeOf(name, t.ValueType)
	case *extensions.VariantType:
		return types.Variant
	case arrow.ExtensionType:
		return tr.TypeOf(name, t.StorageType())
	case *arrow.MapType:
		return types.Map(tr.TypeOf(name, t.KeyType()), tr.TypeOf(name, t.ItemType()), true)
	case arrow.ListLikeType:
		return types.Array(tr.TypeOf(name, t.Elem()), true)
	case *arrow.StructType:
		return types.Struct(tr.Fields(t.Fields())...)
	}

	if t := sparkTypes[stored.ID()]; t != nil {
		return t
	}
	if tr.Err == nil {
		tr.Err = sqlerr.NotImplemented("the Arrow type %s, which `%s` has", stored, name)
	}
	return types.Null
}
