package column

import (
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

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

// leafType returns the type that Spark reads a leaf as, or nil if it has none.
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
