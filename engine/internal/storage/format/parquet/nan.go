package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	format "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// The library leaves NaN out of a column's range. Spark puts NaN above all numbers, and skips a row group
// whose greatest value is too small. So a file that holds a NaN records no range for its floating-point columns.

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

// withoutFloatRanges returns the last bytes of a file, which end with its footer, less those ranges.
func withoutFloatRanges(tail []byte) ([]byte, error) {
	end := len(tail) - 4 - len(magic)
	start := end - int(binary.LittleEndian.Uint32(tail[end:]))
	footer, err := metadata.NewFileMetaData(tail[start:end], nil)
	if err != nil {
		return nil, err
	}
	for _, group := range footer.RowGroups {
		for leaf, chunk := range group.Columns {
			physical := footer.Schema.Column(leaf).PhysicalType()
			if stats := chunk.MetaData.Statistics; stats != nil && (physical == format.Types.Float || physical == format.Types.Double) {
				stats.Min, stats.Max, stats.MinValue, stats.MaxValue = nil, nil, nil, nil
			}
		}
	}
	var amended bytes.Buffer
	if _, err := footer.WriteTo(&amended, nil); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.AppendUint32(nil, uint32(amended.Len()))
	return slices.Concat(tail[:start], amended.Bytes(), length, []byte(magic)), nil
}
