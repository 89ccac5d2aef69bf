package exec

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

func inTurn(n int, task func(int) error) error {
	for i := range n {
		if err := task(i); err != nil {
			return err
		}
	}
	return nil
}

// chain lists the rows of a table that an index links from head on.
func chain(index *joinIndex, head int32) (rows []int) {
	for head != 0 {
		rows = append(rows, int(head-1))
		if index.next == nil {
			break
		}
		head = index.next[head]
	}
	return rows
}

// checkIndex compares what an index finds with what trying every pair does.
func checkIndex(t *testing.T, name string, index *joinIndex, table, probes *vec.Batch, nullSafe []bool) {
	t.Helper()
	heads := make([]int32, probes.Len)
	index.finder()(probes.Cols, heads)

	compare := vec.RowComparer(table.Cols, probes.Cols)
	for probe, head := range heads {
		isNull := func(v *vec.Vector) bool { return v.IsNull(probe) }
		canMatch := nullSafe[0] || !slices.ContainsFunc(probes.Cols, isNull)
		var want []int
		for row := range table.Len {
			if canMatch && compare(row, probe) == 0 {
				want = append(want, row)
			}
		}

		got := chain(index, head)
		if !index.exact { // the join goes on to compare the keys
			got = slices.DeleteFunc(got, func(row int) bool { return compare(row, probe) != 0 })
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s: %v finds the rows %v, want %v", name, probes.Row(probe), got, want)
		}
	}
}

func TestJoinIndexesFindWhatTryingEveryPairDoes(t *testing.T) {
	forEachKey(func(name string, key []sample, rows func(int) *vec.Batch) {
		for _, size := range []int{0, 3, 400} {
			for _, isNullSafe := range []bool{false, true} {
				table, probes := rows(size), rows(300)
				nullSafe := slices.Repeat([]bool{isNullSafe}, len(key))
				name := fmt.Sprintf("%s, %d rows, null-safe %t", name, size, isNullSafe)

				for _, parts := range []int{1, 3} {
					index, err := hashIndex(table.Cols, nullSafe, parts, inTurn)
					if err != nil {
						t.Fatal(err)
					}
					checkIndex(t, fmt.Sprint(name, ", parts ", parts), index, table, probes, nullSafe)
				}

				table, probes = ascending(t, table), ascending(t, probes)
				checkIndex(t, name+", merged", mergeIndex(table.Cols, size, nullSafe), table, probes, nullSafe)
			}
		}
	})
}

func ascending(t *testing.T, b *vec.Batch) *vec.Batch {
	order := slices.Repeat([]*plan.SortOrder{plan.Ascending(nil)}, len(b.Cols))
	return new(vec.Batch).Gather(b, sortAlone(t.Context(), order, b.Cols, b.Len))
}

func TestKeysChooseTheirKindOfIndex(t *testing.T) {
	for _, c := range []struct {
		key              []sample
		isExact, isArray bool
	}{
		{[]sample{closeInts, tinyInts}, true, true},
		{[]sample{farLongs}, true, false},
		{[]sample{edgeLongs}, false, false},
		{[]sample{shortTexts}, false, false},
	} {
		table := sampleRows(rand.New(rand.NewPCG(1, 0)), c.key, 400, 0)
		coder := newKeyCoder(table.Cols, make([]bool, len(c.key)))
		_, isArray := newCodeTable(coder, make([]uint64, table.Len), 1).(directCodes)
		if isExact := coder.spans != nil; isExact != c.isExact || isArray != c.isArray {
			t.Errorf("%s: exact %t, array %t", c.key[0].name, isExact, isArray)
		}
	}
}

func TestAKeySetPassesEveryKeyAndFewOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for _, c := range []struct {
		sample
		isBloom bool
	}{{closeInts, false}, {rareInts, false}, {tinyInts, false}, {farLongs, true}, {edgeLongs, true}} {
		keys := sampleRows(r, []sample{c.sample}, 60, 0.1).Cols[0]
		tested := sampleRows(r, []sample{c.sample}, 2000, 0.1).Cols[0]
		set := newKeySet(vec.Words(keys, new([]int64)), keys.Nulls)
		passed := set.tester()(tested)

		compare := vec.Comparer(keys, tested)
		strays := 0
		for row := range tested.Len() {
			equals := func(key int32) bool { return compare(int(key), row) == 0 }
			isKey := !tested.IsNull(row) && slices.ContainsFunc(vec.Identity(keys.Len()), equals)
			passes := slices.Contains(passed, int32(row))
			if isKey && !passes {
				t.Fatalf("%s: %v is dropped", c.name, tested.Get(row))
			}
			strays += vec.Bit(passes && !isKey)
		}
		if isBloom := set.shift != 0; isBloom != c.isBloom || strays > vec.Bit(isBloom)*tested.Len()/10 {
			t.Errorf("%s: Bloom filter %t, and %d others pass", c.name, isBloom, strays)
		}
	}
}

func BenchmarkJoinLookUp(b *testing.B) {
	for _, s := range []sample{rareInts, farLongs, longTexts} {
		r := rand.New(rand.NewPCG(1, 0))
		table := sampleRows(r, []sample{s}, 1<<16, 0)
		probes := sampleRows(r, []sample{s}, vec.BatchSize, 0)
		index, err := hashIndex(table.Cols, []bool{false}, 1, inTurn)
		if err != nil {
			b.Fatal(err)
		}
		find := index.finder()
		heads := make([]int32, probes.Len)
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				find(probes.Cols, heads)
			}
		})
	}
}
