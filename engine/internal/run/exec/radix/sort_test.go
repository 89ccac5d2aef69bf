package radix

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/test/keysample"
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

func sideBySide(n int, task func(int) error) error {
	failures := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { failures[i] = task(i) })
	}
	running.Wait()
	return errors.Join(failures...)
}

func TestRadixSortGivesTheOrderOfAComparisonSort(t *testing.T) {
	workers := Workers{Count: 3, Run: sideBySide}
	r := rand.New(rand.NewPCG(1, 0))
	keysample.ForEach(func(name string, key []keysample.Column, rows func(int) *vec.Batch) {
		// The last is large enough for the workers to share.
		for _, size := range []int{0, 1, smallRun, 300, 300, 300, 17000} {
			b := rows(size)
			order := slice.Map(key, func(keysample.Column) *plan.SortOrder {
				return &plan.SortOrder{Descending: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
			})
			want := comparisonSort(order, b)

			if got := Sort(t.Context(), order, b.Cols, size); !slices.Equal(got, want) {
				t.Fatalf("%s: one worker sorts %d rows wrongly", name, size)
			}
			if got, err := workers.Sort(t.Context(), order, b.Cols, size); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s: all workers sort %d rows wrongly: %v", name, size, err)
			}
		}
	})
}

func BenchmarkSort(b *testing.B) {
	for _, s := range []keysample.Column{keysample.RareInts, keysample.LongTexts} {
		rows := keysample.Rows(rand.New(rand.NewPCG(1, 0)), []keysample.Column{s}, 1<<16, 0)
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				Sort(b.Context(), []*plan.SortOrder{plan.Ascending(nil)}, rows.Cols, rows.Len)
			}
		})
	}
}
