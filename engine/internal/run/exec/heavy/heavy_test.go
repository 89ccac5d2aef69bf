package heavy

import (
	"math"
	"testing"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// spreadOf counts the keys of so many rows, whose batches two workers take in turn.
func spreadOf(rows int, key func(row int) int64) Spread {
	counters := []*Counter{new(Counter), new(Counter)}
	keys := vec.New(types.Long)
	for first := 0; first < rows; first += vec.BatchSize {
		values := vec.Values[int64](keys.Reset(min(vec.BatchSize, rows-first)))
		for i := range values {
			values[i] = key(first + i)
		}
		c := counters[first/vec.BatchSize%2]
		from, to := c.Sample(len(values))
		c.Add(new(vec.Batch).Slice(&vec.Batch{Cols: []*vec.Vector{keys}, Len: len(values)}, from, to))
	}
	return Merge(counters)
}

func TestAHeavyKeyIsFoundWhereverItLies(t *testing.T) {
	for name, c := range map[string]struct {
		rows    int
		isHeavy func(row int) bool
	}{
		"scattered":           {200_000, func(row int) bool { return row%5 == 0 }},
		"first":               {200_000, func(row int) bool { return row < 40_000 }},
		"last":                {200_000, func(row int) bool { return row >= 160_000 }},
		"scattered, sampled":  {10_000_000, func(row int) bool { return row%5 == 0 }},
		"last, sampled":       {10_000_000, func(row int) bool { return row >= 8_000_000 }},
		"in each tenth batch": {10_000_000, func(row int) bool { return row/vec.BatchSize%10 < 2 }},
	} {
		spread := spreadOf(c.rows, func(row int) int64 {
			if c.isHeavy(row) {
				return -1
			}
			return int64(row)
		})
		if len(spread.Commonest) != 1 || spread.Rows != int64(c.rows) {
			t.Fatalf("%s: %v", name, spread)
		}
		if key := spread.Commonest[0]; key.Values[0] != int64(-1) || math.Abs(key.Share-0.2) > 0.005 {
			t.Errorf("%s: a fifth of the rows is counted as %v", name, key)
		}
	}
}

func TestEvenKeysGetEvenShares(t *testing.T) {
	spread := spreadOf(100_000, func(row int) int64 { return int64(row % 4) })
	if len(spread.Commonest) != 4 || spread.Commonest[0].Share != 0.25 || math.Round(spread.Distinct) != 4 {
		t.Error(spread)
	}
}
