package parquet

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var (
	physicalTypes = map[pq.Type]*types.Type{
		pq.Types.Boolean:           types.Boolean,
		pq.Types.Int32:             types.Int,
		pq.Types.Int64:             types.Long,
		pq.Types.Int96:             types.Timestamp,
		pq.Types.Float:             types.Float,
		pq.Types.Double:            types.Double,
		pq.Types.ByteArray:         types.Binary,
		pq.Types.FixedLenByteArray: types.Binary,
	}
	signedTypes   = map[int8]*types.Type{8: types.Byte, 16: types.Short, 32: types.Int, 64: types.Long}
	unsignedTypes = map[int8]*types.Type{8: types.Short, 16: types.Int, 32: types.Long, 64: types.Decimal(20, 0)}
)

// sparkType returns the type that Spark reads a field as.
func (ft *footer) sparkType(field *pqarrow.SchemaField) (*types.Type, error) {
	if _, ok := field.Field.Type.(*extensions.VariantType); ok {
		return types.Variant, nil
	}
	if len(field.Children) == 0 && field.IsLeaf() {
		leaf := ft.metadata.Schema.Column(field.ColIndex)
		if t := leafType(leaf); t != nil {
			return t, nil
		}
		return nil, sqlerr.New("PARQUET_TYPE_ILLEGAL",
			"The column `%s` of %s has the Parquet type %s, which Spark SQL lacks.",
			leaf.Path(), ft.file.Path, leaf.LogicalType()).
			WithHint("Declare a schema that leaves the column out.")
	}
	children := make([]types.Field, len(field.Children))
	for i := range field.Children {
		t, err := ft.sparkType(&field.Children[i])
		if err != nil {
			return nil, err
		}
		children[i] = types.Field{Name: field.Children[i].Field.Name, Type: t, Nullable: true}
	}
	switch field.Field.Type.ID() {
	case arrow.LIST:
		return types.Array(children[0].Type, true), nil
	case arrow.MAP:
		entry := children[0].Type.Fields
		return types.Map(entry[0].Type, entry[1].Type, true), nil
	case arrow.STRUCT:
		if ft.isOldInnerList(field) {
			return children[0].Type, nil
		}
		return types.Struct(children...), nil
	default:
		return nil, sqlerr.NotImplemented("the Parquet type of the column `%s`, %s", field.Field.Name, field.Field.Type)
	}
}

// isOldInnerList reports whether the library has taken for a struct what early writers meant as a list in a list.
func (ft *footer) isOldInnerList(field *pqarrow.SchemaField) bool {
	if len(field.Children) != 1 || field.Children[0].Field.Type.ID() != arrow.LIST {
		return false
	}
	element := &field.Children[0].Children[0]
	if len(element.Children) > 0 {
		return false
	}
	group := ft.metadata.Schema.Column(element.ColIndex).SchemaNode().Parent()
	return group.RepetitionType() == pq.Repetitions.Repeated && group.ConvertedType() == schema.ConvertedTypes.List
}

func leafType(leaf *schema.Column) *types.Type {
	switch logical := leaf.LogicalType().(type) {
	case nil, schema.NoLogicalType, schema.NullLogicalType, schema.BSONLogicalType, schema.UUIDLogicalType:
		return physicalTypes[leaf.PhysicalType()]
	case schema.StringLogicalType, schema.EnumLogicalType, schema.JSONLogicalType:
		return types.String
	case schema.DateLogicalType:
		return types.Date
	case schema.IntLogicalType:
		if logical.IsSigned() {
			return signedTypes[logical.BitWidth()]
		}
		return unsignedTypes[logical.BitWidth()]
	case schema.TimestampLogicalType:
		if logical.IsAdjustedToUTC() {
			return types.Timestamp
		}
		return types.TimestampNTZ
	case schema.DecimalLogicalType:
		if logical.Precision() <= types.MaxPrecision {
			return types.Decimal(int(logical.Precision()), int(logical.Scale()))
		}
	}
	return nil
}

func timeUnit(leaf *schema.Column) schema.TimeUnitType {
	if timestamp, ok := leaf.LogicalType().(schema.TimestampLogicalType); ok {
		return timestamp.TimeUnit()
	}
	return schema.TimeUnitUnknown
}

func isUnsigned(leaf *schema.Column) bool {
	integer, ok := leaf.LogicalType().(schema.IntLogicalType)
	return ok && !integer.IsSigned()
}

func (ft *footer) nanosecondColumn() (name string, ok bool) {
	for i := range ft.metadata.Schema.NumColumns() {
		if leaf := ft.metadata.Schema.Column(i); timeUnit(leaf) == schema.TimeUnitNanos {
			return leaf.Path(), true
		}
	}
	return "", false
}

// readableAs reports whether values stored as one type keep their meaning when a table declares another.
func readableAs(stored, wanted *types.Type) bool {
	switch wanted.Kind {
	case types.NullKind:
		return true
	case types.ByteKind, types.ShortKind, types.IntKind, types.LongKind:
		return stored.IsIntegral() && stored.Kind <= wanted.Kind
	case types.DoubleKind:
		return stored.IsFloating() || stored.IsIntegral() && stored.Kind <= types.IntKind
	case types.DecimalKind:
		return stored.Kind == types.DecimalKind && stored.Scale == wanted.Scale && stored.Precision <= wanted.Precision
	case types.StringKind, types.BinaryKind:
		return stored.Kind == types.StringKind || stored.Kind == types.BinaryKind
	case types.VariantKind: // older tables hold its two parts as one string of bytes
		return stored.Kind == wanted.Kind || stored.Kind == types.BinaryKind || isVariantGroup(stored)
	case types.TimestampKind:
		return stored.Kind == types.TimestampKind || stored.Kind == types.TimestampNTZKind
	case types.ArrayKind:
		return stored.Kind == wanted.Kind && readableAs(stored.Elem, wanted.Elem)
	case types.MapKind:
		return stored.Kind == wanted.Kind && readableAs(stored.Key, wanted.Key) && readableAs(stored.Elem, wanted.Elem)
	case types.StructKind:
		return stored.Kind == wanted.Kind && !slices.ContainsFunc(wanted.Fields, func(w types.Field) bool {
			return slices.ContainsFunc(stored.Fields, func(s types.Field) bool {
				return strings.EqualFold(s.Name, w.Name) && !readableAs(s.Type, w.Type)
			})
		})
	default:
		return stored.Kind == storageType(wanted).Kind
	}
}

// isVariantGroup reports whether t is how Spark 4.0, which marks it in no other way, stores a VARIANT.
func isVariantGroup(t *types.Type) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(t.Fields, func(f types.Field) bool {
			return f.Name == name && f.Type.Kind == types.BinaryKind
		})
	}
	return has("metadata") && has("value")
}

// storageType returns the type as which values of t are written.
func storageType(t *types.Type) *types.Type {
	switch t.Kind {
	case types.NullKind:
		return types.Boolean
	case types.YearMonthKind:
		return types.Int
	case types.DayTimeKind:
		return types.Long
	case types.ArrayKind:
		return types.Array(storageType(t.Elem), true)
	case types.MapKind:
		return types.Map(storageType(t.Key), storageType(t.Elem), true)
	case types.StructKind:
		fields := slices.Clone(t.Fields)
		for i, f := range fields {
			fields[i].Type = storageType(f.Type)
		}
		return types.Struct(fields...)
	default:
		return t
	}
}
