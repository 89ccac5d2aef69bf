package joinindex

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearchingByRangeAgreesWithTryingEveryRow(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for rows := 1; rows < 200; rows += 9 {
		lows, highs := make([]int64, rows), make([]int64, rows)
		for row := range rows {
			lows[row] = random.Int64N(100)
			highs[row] = lows[row] - 2 + random.Int64N(1<<random.IntN(7))
		}
		isNull := func(row int) bool { return row%7 == 3 }
		ranges := NewRanges(EveryRow(rows), lows, highs, isNull)

		for range 50 {
			limit, floor := random.Int64N(120)-10, random.Int64N(120)-10
			var got, want []int32
			for row := range rows {
				if !isNull(row) && lows[row] <= limit && highs[row] >= floor {
					want = append(want, int32(row))
				}
			}
			cursors := []int32{1}
			ranges.Seek(cursors, []int64{limit}, []int64{floor})
			for cursors[0] != 0 {
				var row int32
				row, cursors[0] = ranges.Step(cursors[0], floor)
				got = append(got, row)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Fatalf("of %d rows, low <= %d and high >= %d: got %v, want %v", rows, limit, floor, got, want)
			}
		}
	}
}
