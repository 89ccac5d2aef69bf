package state

import (
	"context"
	"math"
	"slices"
)

// selection says which rows a read wants. All versions of a row have one hash and time, so it takes all or none.
type selection struct {
	from, to   int64   // times, both included
	hashes     []int64 // sorted; nil for any
	tombstones bool
	expires    bool // the rows are about to, so no later expiry need look at them
}

func (s *selection) overlapsInTime(b *block) bool {
	if s.expires {
		return b.due <= s.to && b.Latest >= s.from
	}
	return b.Earliest <= s.to && b.Latest >= s.from
}

// place is where a row lies in the order of a run.
type place struct{ hash, id int64 }

var lastPlace = place{math.MaxInt64, math.MaxInt64}

func (p place) before(q place) bool { return p.hash < q.hash || p.hash == q.hash && p.id < q.id }

// entry is a row of a batch, with its place.
type entry struct {
	place
	row int32
}

// merge gives the newest version of each wanted row of some runs. They come as a list of rows of a borrowed batch,
// in the order of a run.
func (t *Table) merge(ctx context.Context, runs []*Run, wanted selection, emit func(Rows, []int32) error) error {
	m := &t.merger
	for len(m.cursors) < len(runs) {
		m.cursors = append(m.cursors, &cursor{rows: t.newRows(), block: t.newRows(), reader: newBlockReader()})
	}
	cursors := slices.Clone(m.cursors[:len(runs)])
	for i, r := range runs {
		cursors[i].start(r, wanted, min(cursorBytes, t.ChunkBytes()/4))
	}
	slices.Reverse(cursors) // the newest first, which is also the smallest

	for bound := (place{}); bound != lastPlace; {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Up to the bound, every cursor has all its rows at hand.
		bound = lastPlace
		for _, c := range cursors {
			reached, err := c.fill()
			if err != nil {
				return err
			}
			if reached.before(bound) {
				bound = reached
			}
		}

		m.reset()
		for _, c := range cursors {
			m.addOlder(c.take(bound))
		}
		if order := m.order(wanted.tombstones); len(order) > 0 {
			if err := emit(m.pool, order); err != nil {
				return err
			}
		}
	}
	return nil
}

// merger merges a stretch of each run. A table keeps it for its memory.
type merger struct {
	cursors        []*cursor
	pool           Rows
	entries, spare []entry
	rows           []int32
}

func (m *merger) reset() {
	m.pool.Clear()
	m.entries = m.entries[:0]
}

// addOlder merges in sorted rows, which give way to those of the same ids that were added before.
func (m *merger) addOlder(rows Rows) {
	if rows.Len == 0 {
		return
	}
	first := int32(m.pool.Len)
	m.pool.Append(rows.Batch, nil)

	newer, merged := m.entries, m.spare[:0]
	ids := rows.IDs()
	for i, hash := range rows.Hashes() {
		older := place{hash, ids[i] &^ tombstone}
		for len(newer) > 0 && newer[0].before(older) {
			merged = append(merged, newer[0])
			newer = newer[1:]
		}
		if len(newer) == 0 || newer[0].place != older {
			merged = append(merged, entry{older, first + int32(i)})
		}
	}
	merged = append(merged, newer...)
	m.entries, m.spare = merged, m.entries
}

func (m *merger) order(withTombstones bool) []int32 {
	m.rows = m.rows[:0]
	ids := m.pool.IDs()
	for _, e := range m.entries {
		if withTombstones || ids[e.row]&tombstone == 0 {
			m.rows = append(m.rows, e.row)
		}
	}
	return m.rows
}
