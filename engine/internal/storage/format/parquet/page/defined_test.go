package page

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDefinedBitsAgreeWithPlainLevels(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var runs []byte
	for range 400 {
		if count := 1 + random.IntN(60); random.IntN(2) == 0 {
			runs = append(runs, byte(count<<1), byte(random.IntN(2)))
		} else {
			runs = append(runs, 2<<1|1, byte(random.Uint32()), byte(random.Uint32()))
		}
	}
	plain, fast := NewRuns(runs, 1), NewRuns(runs, 1)
	var defined Defined
	for _, n := range []int{1, 63, 64, 65, 700, 2048} {
		levels := make([]int32, n)
		if plain.Read(levels) != nil || defined.Read(&fast, n) != nil {
			t.Fatal("the runs ended early")
		}
		for _, rows := range [][]int32{nil, {0, int32(n / 2), int32(n - 1)}} {
			picks, nulls := defined.Locate(n, rows, nil, nil)
			for i := range picks {
				row := i
				if rows != nil {
					row = int(rows[i])
				}
				isNull := func(level int32) bool { return level == 0 }
				earlier := len(slices.DeleteFunc(slices.Clone(levels[:row]), isNull))
				if nulls[i] != (levels[row] == 0) || !nulls[i] && int(picks[i]) != earlier {
					t.Fatalf("row %d of %d: NULL is %t and the pick %d", row, n, nulls[i], picks[i])
				}
			}
		}
	}
}
