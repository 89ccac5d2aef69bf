package digest

import (
	"math"
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

func TestAColumnOfWholeNumbersHashesAsItsValuesDo(t *testing.T) {
	mix := hasher[int64]{mix: xxHash64}
	for dataType, values := range map[*types.Type][]any{
		types.Boolean:        {true, false},
		types.Byte:           {int8(-1), int8(127)},
		types.Short:          {int16(math.MinInt16), nil},
		types.Int:            {int32(-1), nil},
		types.Long:           {int64(math.MinInt64), int64(1)},
		types.Date:           {int32(-1)},
		types.Timestamp:      {int64(-1)},
		types.Decimal(18, 2): {decimal.FromInt64(-150), nil},
	} {
		v := vec.New(dataType)
		for _, value := range values {
			v.AppendValue(value)
		}
		hashes := make([]int64, v.Len())
		mix.column(t.Context(), v, hashes)
		for row, got := range hashes {
			if want := mix.value(v, row, 0); got != want {
				t.Errorf("the %s %v hashes to %d, want %d", dataType, values[row], got, want)
			}
		}
	}
}
