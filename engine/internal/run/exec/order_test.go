package exec

import (
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
)

// comparisonSort is a stable sort that only compares values.
func comparisonSort(order []*plan.SortOrder, b *vec.Batch) []int32 {
	comparers := slice.Map(b.Cols, func(v *vec.Vector) func(i, j int) int { return vec.Comparer(v, v) })
	rows := slices.Clone(vec.Identity(b.Len))
	slices.SortStableFunc(rows, func(i, j int32) int {
		for k, key := range order {
			result := comparers[k](int(i), int(j))
			isReversed := key.Descending
			if b.Cols[k].IsNull(int(i)) || b.Cols[k].IsNull(int(j)) {
				isReversed = !key.NullsFirst
			}
			if isReversed {
				result = -result
			}
			if result != 0 {
				return result
			}
		}
		return 0
	})
	return rows
}

func TestRadixSortGivesTheOrderOfAComparisonSort(t *testing.T) {
	x := &execution{Options: Options{Workers: 3}, ctx: t.Context()}
	r := rand.New(rand.NewPCG(1, 0))
	forEachKey(func(name string, key []sample, rows func(int) *vec.Batch) {
		// The last is large enough for the workers to share.
		for _, size := range []int{0, 1, smallRun, 300, 300, 300, 17000} {
			b := rows(size)
			order := slice.Map(key, func(sample) *plan.SortOrder {
				return &plan.SortOrder{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
			})
			want := comparisonSort(order, b)

			if got := sortAlone(t.Context(), order, b.Cols, size); !slices.Equal(got, want) {
				t.Fatalf("%s: one worker sorts %d rows wrongly", name, size)
			}
			if got, err := x.order(order, b.Cols, size); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: all workers sort %d rows wrongly: %v", name, size, err)
			}
		}
	})
}

func BenchmarkSort(b *testing.B) {
	for _, s := range []sample{rareInts, longTexts} {
		rows := sampleRows(rand.New(rand.NewPCG(1, 0)), []sample{s}, 1<<16, 0)
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				sortAlone(b.Context(), []*plan.SortOrder{plan.Ascending(nil)}, rows.Cols, rows.Len)
			}
		})
	}
}
