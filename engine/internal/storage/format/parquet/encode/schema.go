package encode

import (
	"cmp"
	"math"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// noID and noLength stand for a field's id, and for the length of a type that has none.
const noID, noLength = -1, -1

// Decimals of up to so many digits are stored as integers.
const int32Digits, int64Digits = 9, 18

// Schema is the columns of a file.
type Schema struct {
	Columns []types.Field
	IDs     format.Mapping // nil if the fields have none
}

// schemaOf makes every field optional but the keys of maps and the halves of a VARIANT.
func schemaOf(s Schema) (*schema.Schema, error) {
	root, err := groupOf("schema", pq.Repetitions.Required, s.Columns, format.StoredField{Parts: s.IDs})
	if err != nil {
		return nil, err
	}
	return schema.NewSchema(root), nil
}

func groupOf(
	name string, repetition pq.Repetition, fields []types.Field, stored format.StoredField,
) (*schema.GroupNode, error) {
	nodes := make(schema.FieldList, len(fields))
	for i, f := range fields {
		node, err := nodeOf(f.Name, pq.Repetitions.Optional, f.Type, stored.Part(i))
		if err != nil {
			return nil, err
		}
		nodes[i] = node
	}
	return schema.NewGroupNode(name, repetition, nodes, idOf(stored))
}

func idOf(stored format.StoredField) int32 { return cmp.Or(stored.ID, noID) }

func nodeOf(name string, repetition pq.Repetition, t *types.Type, stored format.StoredField) (schema.Node, error) {
	switch t.Kind {
	case types.StructKind:
		return groupOf(name, repetition, t.Fields, stored)
	case types.ArrayKind:
		element, err := nodeOf("element", pq.Repetitions.Optional, t.Elem, stored.Part(0))
		if err != nil {
			return nil, err
		}
		return schema.ListOfWithName(name, element, repetition, idOf(stored))
	case types.MapKind:
		key, err := nodeOf("key", pq.Repetitions.Required, t.Key, stored.Part(0))
		if err != nil {
			return nil, err
		}
		value, err := nodeOf("value", pq.Repetitions.Optional, t.Elem, stored.Part(1))
		if err != nil {
			return nil, err
		}
		return schema.MapOf(name, key, value, repetition, idOf(stored))
	case types.VariantKind:
		halves := schema.FieldList{
			schema.NewByteArrayNode("metadata", pq.Repetitions.Required, noID),
			schema.NewByteArrayNode("value", pq.Repetitions.Required, noID),
		}
		return schema.NewGroupNodeLogical(name, repetition, halves, schema.VariantLogicalType{}, idOf(stored))
	default:
		return leafOf(name, repetition, t, idOf(stored))
	}
}

func leafOf(name string, repetition pq.Repetition, t *types.Type, id int32) (schema.Node, error) {
	leaf := func(physical pq.Type, logical schema.LogicalType) (schema.Node, error) {
		length := noLength
		if physical == pq.Types.FixedLenByteArray {
			length = decimalBytes(t)
		}
		return schema.NewPrimitiveNodeLogical(name, repetition, logical, physical, length, id)
	}

	switch t.Kind {
	case types.NullKind, types.BooleanKind:
		return leaf(pq.Types.Boolean, schema.NoLogicalType{})
	case types.ByteKind:
		return leaf(pq.Types.Int32, schema.NewIntLogicalType(8, true))
	case types.ShortKind:
		return leaf(pq.Types.Int32, schema.NewIntLogicalType(16, true))
	case types.IntKind, types.YearMonthKind:
		return leaf(pq.Types.Int32, schema.NewIntLogicalType(32, true))
	case types.LongKind, types.DayTimeKind:
		return leaf(pq.Types.Int64, schema.NewIntLogicalType(64, true))
	case types.FloatKind:
		return leaf(pq.Types.Float, schema.NoLogicalType{})
	case types.DoubleKind:
		return leaf(pq.Types.Double, schema.NoLogicalType{})
	case types.DecimalKind:
		return leaf(decimalStorage(t), schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale)))
	case types.StringKind:
		return leaf(pq.Types.ByteArray, schema.StringLogicalType{})
	case types.BinaryKind:
		return leaf(pq.Types.ByteArray, schema.NoLogicalType{})
	case types.DateKind:
		return leaf(pq.Types.Int32, schema.DateLogicalType{})
	case types.TimestampKind, types.TimestampNTZKind:
		isInstant := t.Kind == types.TimestampKind
		return leaf(pq.Types.Int64, schema.NewTimestampLogicalTypeForce(isInstant, schema.TimeUnitMicros))
	default:
		return nil, sqlerr.NotImplemented("writing %s to Parquet", t.SQL())
	}
}

func decimalStorage(t *types.Type) pq.Type {
	switch {
	case t.Precision <= int32Digits:
		return pq.Types.Int32
	case t.Precision <= int64Digits:
		return pq.Types.Int64
	default:
		return pq.Types.FixedLenByteArray
	}
}

// decimalBytes returns the fewest bytes that hold the digits of t and a sign.
func decimalBytes(t *types.Type) int {
	return int(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))
}
