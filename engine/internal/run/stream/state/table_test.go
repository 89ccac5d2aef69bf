package state

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

type row struct {
	hash, id, time int64
	text           string
}

func rowsOf(list []row) Rows {
	var boxed [][]any
	for _, r := range list {
		boxed = append(boxed, []any{r.text, r.hash, r.id, r.time})
	}
	return Rows{vec.BatchOf(slices.Concat([]*types.Type{types.String}, OwnColumns), boxed)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTable(t *testing.T, pool *mem.Pool) *Table {
	table := NewTable([]*types.Type{types.String})
	table.Open(pool)
	t.Cleanup(table.Close)
	return table
}

func collect(t *testing.T, read func(Emit) error) map[int64]row {
	t.Helper()
	found := map[int64]row{}
	check(t, read(func(rows Rows) error {
		for i, id := range rows.IDs() {
			if _, isRepeated := found[id]; isRepeated {
				t.Fatalf("the row %d came twice", id)
			}
			found[id] = row{rows.Hashes()[i], id, rows.Times()[i], strings.Clone(rows.Cols[0].Str(i))}
		}
		return nil
	}))
	return found
}

func reloaded(t *testing.T, table *Table) *Table {
	loaded := newTable(t, table.pool)
	loaded.Summary = table.Summary
	for _, r := range table.Runs() {
		var stored bytes.Buffer
		check(t, r.Store(&stored))
		_, err := loaded.Load(&stored)
		check(t, err)
	}
	return loaded
}

func TestATableHoldsWhatAMapWould(t *testing.T) {
	for _, hashes := range []int64{1, 50, 1 << 14} {
		ctx, r := t.Context(), rand.New(rand.NewPCG(uint64(hashes), 1))
		table, model := newTable(t, mem.NewPool(4<<20)), map[int64]row{}
		expect := func(read func(Emit) error, among map[int64]row, wanted func(row) bool) []row {
			t.Helper()
			want := maps.Clone(among)
			maps.DeleteFunc(want, func(_ int64, r row) bool { return !wanted(r) })
			if got := collect(t, read); !maps.Equal(got, want) {
				t.Fatalf("with %d hashes, got %d rows that are not the %d wanted", hashes, len(got), len(want))
			}
			return slices.Collect(maps.Values(want))
		}
		all := func(row) bool { return true }

		for now := range int64(40) {
			changed := map[int64]row{}
			for range r.IntN(3000) {
				added := row{hash: r.Int64N(hashes) - hashes/2, time: now + r.Int64N(25), text: strings.Repeat("x", 90)}
				check(t, table.Put(ctx, rowsOf([]row{added})))
				added.id = table.LastID
				model[added.id], changed[added.id] = added, added
			}

			sought := make([]int64, 1+r.Int64N(hashes)/8)
			isSought := map[int64]bool{}
			for i := range sought {
				sought[i] = r.Int64N(hashes) - hashes/2
				isSought[sought[i]] = true
			}
			find := func(emit Emit) error { return table.Find(ctx, sought, emit) }
			for _, found := range expect(find, model, func(r row) bool { return isSought[r.hash] }) {
				switch (found.id/idStep + now) % 16 {
				case 0:
					check(t, table.Delete(ctx, rowsOf([]row{found})))
					delete(model, found.id)
					delete(changed, found.id)
				case 1, 2:
					found.text = fmt.Sprint(now)
					check(t, table.Put(ctx, rowsOf([]row{found})))
					model[found.id], changed[found.id] = found, found
				}
			}

			expire := func(emit Emit) error { return table.Expire(ctx, now+1, emit) }
			for _, expired := range expect(expire, model, func(r row) bool { return r.time <= now }) {
				delete(model, expired.id)
			}
			expect(func(emit Emit) error { return table.Changed(ctx, emit) }, changed, all)
			check(t, table.Settle(ctx))
			if now%7 == 0 {
				table = reloaded(t, table)
			}
			expect(func(emit Emit) error { return table.Each(ctx, emit) }, model, all)
			if table.Rows != int64(len(model)) || len(table.runs) > 12 {
				t.Fatalf("%d rows count as %d, in %d runs", len(model), table.Rows, len(table.runs))
			}
		}
	}
}

func TestADamagedRunIsRefused(t *testing.T) {
	table := newTable(t, mem.NewPool(1<<30))
	check(t, table.Put(t.Context(), rowsOf([]row{{hash: 1, time: Never, text: "one"}})))
	check(t, table.Settle(t.Context()))
	var stored bytes.Buffer
	check(t, table.Runs()[0].Store(&stored))

	for at := range stored.Len() {
		flipped := bytes.Clone(stored.Bytes())
		flipped[at] ^= 0x81
		for _, damaged := range [][]byte{flipped, stored.Bytes()[:at]} {
			if _, err := table.Load(bytes.NewReader(damaged)); !errors.Is(err, ErrDamaged) {
				t.Errorf("damage at byte %d gave %v", at, err)
			}
		}
	}
}
