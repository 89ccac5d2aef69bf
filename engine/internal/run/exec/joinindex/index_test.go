package joinindex

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
	"matchbook/engine/test/keysample"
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
func chain(index *Index, head int32) (rows []int) {
	for head != 0 {
		rows = append(rows, int(head-1))
		if index.Next == nil {
			break
		}
		head = index.Next[head]
	}
	return rows
}

// checkIndex compares what an index finds with what trying every pair does.
func checkIndex(t *testing.T, name string, index *Index, table, probes *vec.Batch, nullSafe []bool) {
	t.Helper()
	heads := make([]int32, probes.Len)
	index.Finder()(probes.Cols, heads)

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
		if !index.Exact { // the join goes on to compare the keys
			got = slices.DeleteFunc(got, func(row int) bool { return compare(row, probe) != 0 })
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s: %v finds the rows %v, want %v", name, probes.Row(probe), got, want)
		}
	}
}

func TestJoinIndexesFindWhatTryingEveryPairDoes(t *testing.T) {
	keysample.ForEach(func(name string, key []keysample.Column, rows func(int) *vec.Batch) {
		for _, size := range []int{0, 3, 400} {
			for _, isNullSafe := range []bool{false, true} {
				table, probes := rows(size), rows(300)
				nullSafe := slices.Repeat([]bool{isNullSafe}, len(key))
				name := fmt.Sprintf("%s, %d rows, null-safe %t", name, size, isNullSafe)

				for _, parts := range []int{1, 3} {
					index, err := Hashed(table.Cols, nullSafe, parts, inTurn)
					if err != nil {
						t.Fatal(err)
					}
					checkIndex(t, fmt.Sprint(name, ", parts ", parts), index, table, probes, nullSafe)
				}

				table, probes = ascending(t, table), ascending(t, probes)
				checkIndex(t, name+", merged", Sorted(table.Cols, size, nullSafe), table, probes, nullSafe)
			}
		}
	})
}

func ascending(t *testing.T, b *vec.Batch) *vec.Batch {
	order := slices.Repeat([]*plan.SortOrder{plan.Ascending(nil)}, len(b.Cols))
	return new(vec.Batch).Gather(b, radix.Sort(t.Context(), order, b.Cols, b.Len))
}

func TestKeysChooseTheirKindOfIndex(t *testing.T) {
	for _, c := range []struct {
		key              []keysample.Column
		isExact, isArray bool
	}{
		{[]keysample.Column{keysample.CloseInts, keysample.TinyInts}, true, true},
		{[]keysample.Column{keysample.FarLongs}, true, false},
		{[]keysample.Column{keysample.EdgeLongs}, false, false},
		{[]keysample.Column{keysample.ShortTexts}, false, false},
	} {
		table := keysample.Rows(rand.New(rand.NewPCG(1, 0)), c.key, 400, 0)
		coder := newKeyCoder(table.Cols, make([]bool, len(c.key)))
		_, isArray := newCodeTable(coder, make([]uint64, table.Len), 1).(directCodes)
		if isExact := coder.spans != nil; isExact != c.isExact || isArray != c.isArray {
			t.Errorf("%s: exact %t, array %t", c.key[0].Name, isExact, isArray)
		}
	}
}

func TestAKeySetPassesEveryKeyAndFewOthers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for _, c := range []struct {
		column  keysample.Column
		isBloom bool
	}{
		{keysample.CloseInts, false}, {keysample.RareInts, false}, {keysample.TinyInts, false},
		{keysample.FarLongs, true}, {keysample.EdgeLongs, true},
	} {
		keys := keysample.Rows(r, []keysample.Column{c.column}, 60, 0.1).Cols[0]
		tested := keysample.Rows(r, []keysample.Column{c.column}, 2000, 0.1).Cols[0]
		set := NewKeySet(vec.Words(keys, new([]int64)), keys.Nulls)
		passed := set.Tester()(tested)

		compare := vec.Comparer(keys, tested)
		strays := 0
		for row := range tested.Len() {
			equals := func(key int32) bool { return compare(int(key), row) == 0 }
			isKey := !tested.IsNull(row) && slices.ContainsFunc(vec.Identity(keys.Len()), equals)
			passes := slices.Contains(passed, int32(row))
			if isKey && !passes {
				t.Fatalf("%s: %v is dropped", c.column.Name, tested.Get(row))
			}
			strays += vec.Bit(passes && !isKey)
		}
		if isBloom := set.shift != 0; isBloom != c.isBloom || strays > vec.Bit(isBloom)*tested.Len()/10 {
			t.Errorf("%s: Bloom filter %t, and %d others pass", c.column.Name, isBloom, strays)
		}
	}
}

func BenchmarkJoinLookUp(b *testing.B) {
	for _, s := range []keysample.Column{keysample.RareInts, keysample.FarLongs, keysample.LongTexts} {
		r := rand.New(rand.NewPCG(1, 0))
		table := keysample.Rows(r, []keysample.Column{s}, 1<<16, 0)
		probes := keysample.Rows(r, []keysample.Column{s}, vec.BatchSize, 0)
		index, err := Hashed(table.Cols, []bool{false}, 1, inTurn)
		if err != nil {
			b.Fatal(err)
		}
		find := index.Finder()
		heads := make([]int32, probes.Len)
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				find(probes.Cols, heads)
			}
		})
	}
}
