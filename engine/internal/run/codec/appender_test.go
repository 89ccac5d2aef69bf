package codec

import (
	"math"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

func TestAppendersAgreeWithSpellers(t *testing.T) {
	times := []any{int64(0), int64(1_719_835_200_123_456), int64(-4e15), int64(3e17)}
	samples := map[*types.Type][]any{
		types.Boolean:        {true, false},
		types.Byte:           {int8(-128)},
		types.Long:           {int64(math.MinInt64)},
		types.Float:          {float32(0.1), float32(1e10)},
		types.Double:         {0.001, 1e7, math.Copysign(0, -1), math.NaN()},
		types.Decimal(20, 9): {decimal.FromInt64(-5), decimal.Pow10(19)},
		types.Date:           {int32(-800_000), int32(20_000)},
		types.Timestamp:      times,
		types.TimestampNTZ:   times,
	}
	for _, options := range []map[string]string{
		nil,
		{"timeZone": "Europe/London"},
		{"timeZone": "Asia/Kolkata", "timestampFormat": ExactTimes()["timestampFormat"]},
		{"timeZone": "America/St_Johns", "timestampFormat": "HH:mm X"},
	} {
		values := ValuesOf(NewOptions(options), plan.Env{Zone: time.UTC})
		for dataType, boxed := range samples {
			for _, value := range boxed {
				got := values.Appender(dataType)([]byte("1."), vec.New(dataType).Fill(value, 1), 0)
				if want := "1." + values.Speller(dataType)(value); string(got) != want {
					t.Errorf("%s with %v: got %s, want %s", dataType, options, got, want)
				}
			}
		}
	}
}

func BenchmarkAppendTimestamp(b *testing.B) {
	appendTime := ValuesOf(NewOptions(nil), plan.Env{Zone: time.UTC}).Appender(types.Timestamp)
	v := vec.New(types.Timestamp).Fill(int64(1_719_835_200_123_456), 1)
	var text []byte
	for b.Loop() {
		text = appendTime(text[:0], v, 0)
	}
}
