package exec

import (
	"sort"

	"matchbook/engine/internal/data/vec"
)

// keyRange is the rows of both sides of a merge whose keys lie between two bounds.
// Either it has at most a batch of each side, or all of its rows have one key.
type keyRange struct{ left, right rowRange }

// mergeCursor moves forward through the keys of one side.
type mergeCursor struct {
	rows *sortedRows
	size int // of a batch
	at   int
	// ahead is the keys from at on: a batch and one row more, or as many as there are.
	ahead *vec.Batch
}

// keyRanges cuts the two sides at the same keys.
func (m *merge) keyRanges() (ranges []keyRange, _ error) {
	left := &mergeCursor{rows: m.left, size: m.batchSize}
	right := &mergeCursor{rows: m.right, size: m.batchSize}
	for _, c := range []*mergeCursor{left, right} {
		if err := c.moveTo(0); err != nil {
			return nil, err
		}
	}

	for left.ahead.Len+right.ahead.Len > 0 {
		bound := lesserKey(left.keyAfterBatch(), right.keyAfterBatch())
		isLargeKey := left.countBefore(bound)+right.countBefore(bound) == 0
		take := (*mergeCursor).takeBefore
		if isLargeKey {
			take = (*mergeCursor).takeEqual
		}

		var r keyRange
		var err error
		r.left, err = take(left, bound)
		if err != nil {
			return nil, err
		}
		r.right, err = take(right, bound)
		if err != nil {
			return nil, err
		}

		if isLargeKey {
			ranges = append(ranges, m.splitLargeKey(r, bound)...)
		} else if m.givesRows(r) {
			ranges = append(ranges, r)
		}
	}
	return ranges, nil
}

// givesRows rules out a range in which one side is empty and the other needs a match.
func (m *merge) givesRows(r keyRange) bool {
	if r.left.len() == 0 {
		return r.right.len() > 0 && !m.build.preserves.needsMatch()
	}
	return !m.needsNoProbe(r.right.len())
}

// splitLargeKey shares the rows of one key out among morsels, as far as the join allows.
func (m *merge) splitLargeKey(r keyRange, key *vec.Batch) (ranges []keyRange) {
	add := func(r keyRange) {
		if m.givesRows(r) {
			ranges = append(ranges, r)
		}
	}
	if r.left.len() == 0 || r.right.len() == 0 || m.matchesNothing(key) {
		for left := range r.left.pieces(m.batchSize) {
			add(keyRange{left: left})
		}
		for right := range r.right.pieces(m.batchSize) {
			add(keyRange{right: right})
		}
		return ranges
	}

	m.x.notes().add(noteKeyInPieces)
	if m.build.preserves != preserveNone {
		return []keyRange{r} // one worker must learn which rows of the right side match
	}
	for left := range r.left.pieces(m.batchSize) {
		add(keyRange{left, r.right})
	}
	return ranges
}

func (m *merge) matchesNothing(key *vec.Batch) bool {
	for i, column := range key.Cols {
		if column.IsNull(0) && !m.NullSafe[i] {
			return true
		}
	}
	return false
}

// lesserKey takes keys as batches of one row. Nil comes after every key.
func lesserKey(a, b *vec.Batch) *vec.Batch {
	if a == nil || b != nil && vec.RowComparer(b.Cols, a.Cols)(0, 0) < 0 {
		return b
	}
	return a
}

func (c *mergeCursor) moveTo(at int) (err error) {
	if c.ahead == nil || at != c.at {
		c.at = at
		c.ahead, err = c.rows.readKeys(rowRange{at, min(at+c.size+1, c.rows.count)})
	}
	return err
}

// keyAfterBatch returns the key of the row that follows the next batch, or nil if none does.
func (c *mergeCursor) keyAfterBatch() *vec.Batch {
	if c.ahead.Len <= c.size {
		return nil
	}
	return new(vec.Batch).Slice(c.ahead, c.size, c.size+1)
}

// countBefore returns how many of the rows ahead come before a key.
func (c *mergeCursor) countBefore(key *vec.Batch) int {
	if key == nil {
		return c.ahead.Len
	}
	compare := vec.RowComparer(c.ahead.Cols, key.Cols)
	return sort.Search(c.ahead.Len, func(row int) bool { return compare(row, 0) >= 0 })
}

// takeBefore moves past the rows that come before a key, which is at most a batch away.
func (c *mergeCursor) takeBefore(key *vec.Batch) (rowRange, error) {
	taken := rowRange{c.at, c.at + c.countBefore(key)}
	return taken, c.moveTo(taken.to)
}

// takeEqual moves past the rows that have a key, before which none comes.
func (c *mergeCursor) takeEqual(key *vec.Batch) (rowRange, error) {
	from := c.at
	for {
		compare := vec.RowComparer(c.ahead.Cols, key.Cols)
		equal := sort.Search(c.ahead.Len, func(row int) bool { return compare(row, 0) > 0 })
		if equal == 0 {
			return rowRange{from, c.at}, nil
		}
		if err := c.moveTo(c.at + equal); err != nil {
			return rowRange{}, err
		}
	}
}
