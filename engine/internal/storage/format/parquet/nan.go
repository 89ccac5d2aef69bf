package parquet

import (
	"math"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// The library leaves NaN out of a column's range. Spark puts NaN above all numbers, and skips a row group
// whose greatest value is too small. So a row group that holds a NaN records no floating-point range.

func holdsNaN(v *vec.Vector) bool {
	switch v.Type.Kind {
	case types.DoubleKind:
		return slices.ContainsFunc(vec.Values[float64](v), math.IsNaN)
	case types.FloatKind:
		return slices.ContainsFunc(vec.Values[float32](v), func(x float32) bool { return math.IsNaN(float64(x)) })
	default:
		return slices.ContainsFunc(v.Kids, holdsNaN)
	}
}

func dropFloatRanges(footer *metadata.FileMetaData) {
	for _, group := range footer.RowGroups {
		for leaf, chunk := range group.Columns {
			physical := footer.Schema.Column(leaf).PhysicalType()
			isFloating := physical == pq.Types.Float || physical == pq.Types.Double
			if stats := chunk.MetaData.Statistics; stats != nil && isFloating {
				stats.Min, stats.Max, stats.MinValue, stats.MaxValue = nil, nil, nil, nil
			}
		}
	}
}
