package aggregate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// drawn returns n BIGINTs of at most so many bits, many of them at either end of that range.
func drawn(r *rand.Rand, n, bits int) *vec.Vector {
	v := vec.New(types.Long).Reset(n)
	ends := []int64{math.MinInt64, math.MaxInt64, int64(r.Uint64())}
	bias := r.IntN(len(ends) + 1)
	for i := range n {
		x := int64(r.Uint64())
		if bias < len(ends) {
			x = ends[bias]
		}
		vec.Values[int64](v)[i] = x >> (64 - bits)
	}
	return v
}

func groupsOf(r *rand.Rand, rows, count int) []int32 {
	groups := make([]int32, rows)
	used := 1 + r.IntN(count)
	for i := range groups {
		groups[i] = r.Int32N(int32(used))
	}
	return groups
}

func TestEveryWayToAddWholeNumbersGivesTheExactTotals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 5, 16, simd.FewGroups, simd.FewGroups + 1} {
		for _, rows := range []int{1, vec.BatchSize, 1<<(simd.CountBits-1) - 1, 1 << simd.CountBits} {
			const small = simd.SmallBits
			for _, bits := range slices.Repeat([]int{8, small, small + 1, small + 2, 64}, 8) {
				v := drawn(r, rows, bits)
				groups := groupsOf(r, rows, count)
				want := make([]total, count)
				for i, x := range vec.Values[int64](v) {
					want[groups[i]].add(total{decimal.FromInt64(x), 1})
				}
				got := make([]total, count)
				addWhole(got, groups, v, new([]int64))
				if !slices.Equal(got, want) {
					t.Fatalf("%d rows of %d bits in %d groups: got %v, want %v", rows, bits, count, got, want)
				}
			}
		}
	}
}

func TestTheExtremeWordIsTheLeastOrGreatestValue(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		v := drawn(r, 1+r.IntN(9), 1+r.IntN(64))
		values := vec.Values[int64](v)
		for direction, want := range map[int]int64{-1: slices.Min(values), 1: slices.Max(values)} {
			extreme := extremeWord(direction)
			extreme.Grow(2)
			if err := extreme.Update(make([]int32, v.Len()), []*vec.Vector{v}); err != nil {
				t.Fatal(err)
			}
			out := vec.New(types.Long).Reset(2)
			err := extreme.Result(t.Context(), []int32{0, 1}, out)
			if err != nil || out.Get(0) != want || out.Get(1) != nil {
				t.Fatalf("of %v and of no rows: got %v and %v, %v; want %d", values, out.Get(0), out.Get(1), err, want)
			}
		}
	}
}

func TestSelectingAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for round := range 200 {
		v := drawn(r, 1+r.IntN(40), 1+r.IntN(6))
		if round < 12 {
			v = drawn(r, 10*sampleSize, 64>>(round%3*2))
		}
		values := vec.Values[int64](v)
		sorted := slices.SortedFunc(slices.Values(values), cmp.Compare)
		descending := round%2 == 1
		if descending {
			slices.Reverse(sorted)
		}
		var s selector
		s.load(v, vec.Identity(v.Len()), descending)
		places := r.Perm(len(sorted))[:min(len(sorted), 20)]
		for _, n := range append(places, 0, len(sorted)-1) {
			if got := values[s.nth(n)]; got != sorted[n] {
				t.Fatalf("place %d of %d is %d, want %d", n, len(sorted), got, sorted[n])
			}
		}
	}
}

func TestMembersAreListedInOrderHoweverOftenTheyAreAskedFor(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	var m membership
	want := map[int32][]int32{}
	for m.groups < 50 {
		m.groups++
		added := groupsOf(r, r.IntN(9), m.groups)
		for i, group := range added {
			want[group] = append(want[group], int32(len(m.owners)+i))
		}
		m.add(added)
		m.index()
		for group := range int32(m.groups) {
			if got := m.appendRows(nil, group); !slices.Equal(got, want[group]) {
				t.Fatalf("group %d has %v, want %v", group, got, want[group])
			}
		}
	}
}
