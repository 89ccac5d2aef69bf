package grouping

import (
	"math/rand/v2"
	"testing"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/test/keysample"
	"matchbook/engine/types"
)

// plainGroups numbers keys by a map of their bytes.
type plainGroups map[string]int32

// check gives a table the keys of flat in some form, and compares its groups with the map's.
func (known plainGroups) check(t *testing.T, name string, table *Table, flat *vec.Batch, form []*vec.Vector) {
	t.Helper()
	groups := make([]int32, flat.Len)
	table.Assign(form, groups)

	encoders := slice.Map(flat.Cols, vec.KeyEncoder)
	compare := vec.RowComparer(table.Keys.Cols, flat.Cols)
	compareViews := vec.RowComparer(table.Views().Slice(0, table.Len()).Clone().Cols, flat.Cols)
	for row, got := range groups {
		var key []byte
		for _, encode := range encoders {
			key = encode(key, row)
		}
		want, ok := known[string(key)]
		if !ok {
			want = int32(len(known))
			known[string(key)] = want
		}
		if got != want || compare(int(got), row) != 0 || compareViews(int(got), row) != 0 {
			t.Fatalf("%s: %v is in group %d, want %d", name, flat.Row(row), got, want)
		}
	}
}

func tableFor(key []keysample.Column) *Table {
	return NewTable(slice.Map(key, func(s keysample.Column) *types.Type { return s.Type }))
}

func TestPackedKeysGroupAsAMapDoes(t *testing.T) {
	widths := map[int]bool{}
	keysample.ForEach(func(name string, key []keysample.Column, rows func(int) *vec.Batch) {
		table := tableFor(key)
		known := plainGroups{}
		for range 12 {
			b := rows(vec.BatchSize)
			known.check(t, name, table, b, b.Cols)
		}
		widths[min(table.width, 4)] = true
	})
	if len(widths) != 4 {
		t.Errorf("only keys of the widths %v were tried", widths)
	}
}

func TestGroupsKeepTheirNumbersWhenKeysLeaveTheirRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	around := func(middle int64, nullChance float64) *vec.Batch {
		near := keysample.Column{Type: types.Long, Value: func(r *rand.Rand) any { return middle + r.Int64N(100) }}
		return keysample.Rows(r, []keysample.Column{near}, 200, nullChance)
	}
	for name, stray := range map[string]*vec.Batch{"far": around(1<<50, 0), "NULL": around(0, 0.1)} {
		table := tableFor([]keysample.Column{keysample.FarLongs})
		known := plainGroups{}
		for i, b := range []*vec.Batch{around(0, 0), around(900, 0), around(-900, 0), stray, around(0, 0)} {
			known.check(t, name, table, b, b.Cols)
			if table.ranged != (i < 3) {
				t.Errorf("%s: after batch %d the table is an array: %t", name, i, table.ranged)
			}
		}
	}
}

func TestDictionariesAndConstantsGroupAsTheirValuesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	key := []keysample.Column{keysample.ShortTexts, keysample.LongTexts}
	table := tableFor(key)
	known := plainGroups{}
	check := func(name string, form []*vec.Vector) {
		flatten := func(v *vec.Vector) *vec.Vector { return new(vec.Vector).Flatten(v) }
		flat := &vec.Batch{Cols: slice.Map(form, flatten), Len: form[0].Len()}
		known.check(t, name, table, flat, form)
	}

	// Small dictionaries index an array by their codes. Large ones, and any with NULLs, are interned.
	for _, entries := range []int{8, 500, 9} {
		dictionaries := keysample.Rows(r, key, entries, 0).Cols
		for batch := range 4 {
			form := slice.Map(dictionaries, func(dictionary *vec.Vector) *vec.Vector {
				v := vec.New(types.String)
				codes := v.ResetDict(dictionary, 100)
				for i := range codes {
					codes[i] = r.Int32N(int32(entries))
				}
				return v
			})
			if batch == 2 {
				form[1].SetNull(5)
			}
			check("dictionaries", form)
		}
		if usesCodes := table.dictionaries[0] == dictionaries[0]; usesCodes != (entries < 10) {
			t.Errorf("dictionaries of %d entries index an array: %t", entries, usesCodes)
		}
	}
	check("constants", []*vec.Vector{vec.New(types.String).Fill("a", 9), vec.New(types.String).Fill(nil, 9)})
}

func BenchmarkGrouping(b *testing.B) {
	for _, s := range []keysample.Column{keysample.CloseInts, keysample.FarLongs, keysample.LongTexts} {
		rows := keysample.Rows(rand.New(rand.NewPCG(1, 0)), []keysample.Column{s}, vec.BatchSize, 0)
		table := tableFor([]keysample.Column{s})
		groups := make([]int32, rows.Len)
		b.Run(s.Name, func(b *testing.B) {
			for b.Loop() {
				table.Assign(rows.Cols, groups)
			}
		})
	}
}
