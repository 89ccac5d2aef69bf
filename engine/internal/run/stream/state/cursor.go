package state

import (
	"sort"

	"matchbook/engine/internal/data/vec"
)

// cursorBytes is the most that a cursor holds at a time.
const cursorBytes = 256 << 10

// cursor goes through the wanted rows of one run.
type cursor struct {
	run    *Run
	wanted selection // whose hashes it uses up
	next   int       // block

	rows  Rows  // at hand
	taken int   // of those
	most  int64 // bytes of them

	block  Rows
	reader blockReader
	picked []int32
	view   vec.Batch
}

func (c *cursor) start(r *Run, wanted selection, most int64) {
	c.run, c.wanted, c.most = r, wanted, most
	c.next, c.taken = 0, 0
	c.rows.Clear()
}

// fill reads on if all the rows at hand were taken. It returns the place up to which it has read.
func (c *cursor) fill() (place, error) {
	if c.taken == c.rows.Len {
		c.rows.Clear()
		c.taken = 0
		for c.seek() && c.rows.Bytes() < c.most {
			if err := c.readBlock(); err != nil {
				return place{}, err
			}
		}
	}
	if !c.seek() {
		return lastPlace, nil
	}
	return c.placeOf(c.rows.Len - 1), nil
}

func (c *cursor) placeOf(row int) place {
	return place{c.rows.Hashes()[row], c.rows.IDs()[row] &^ tombstone}
}

// take returns the rows at hand up to a place, and that one too.
func (c *cursor) take(bound place) Rows {
	from := c.taken
	c.taken += sort.Search(c.rows.Len-from, func(i int) bool { return bound.before(c.placeOf(from + i)) })
	return Rows{c.view.Slice(c.rows.Batch, from, c.taken)}
}

// seek moves to a block that may have wanted rows, and reports whether there is one.
func (c *cursor) seek() bool {
	for ; c.next < len(c.run.blocks); c.next++ {
		b := &c.run.blocks[c.next]
		if c.wanted.overlapsInTime(b) && c.wantsHashIn(b) {
			return true
		}
	}
	return false
}

func (c *cursor) wantsHashIn(b *block) bool {
	hashes := c.wanted.hashes
	if hashes == nil {
		return true
	}
	for len(hashes) > 0 && hashes[0] < b.FirstHash {
		hashes = hashes[1:]
	}
	c.wanted.hashes = hashes
	return len(hashes) > 0 && hashes[0] <= b.LastHash
}

func (c *cursor) readBlock() error {
	b := &c.run.blocks[c.next]
	c.next++
	hashes, times, err := c.reader.open(c.run, b)
	if err != nil {
		return err
	}
	if c.wanted.expires {
		b.due = earliestAfter(times, c.wanted.to)
	}

	picked := c.withWantedHashes(hashes)
	c.picked = c.picked[:0]
	for _, row := range picked {
		if c.wanted.from <= times[row] && times[row] <= c.wanted.to {
			c.picked = append(c.picked, row)
		}
	}
	if len(c.picked) == 0 {
		return nil
	}
	if err := c.reader.read(c.picked, c.block); err != nil {
		return err
	}
	c.rows.Append(c.block.Batch, nil)
	return nil
}

func earliestAfter(times []int64, bound int64) int64 {
	earliest := int64(Never)
	for _, at := range times {
		if at > bound {
			earliest = min(earliest, at)
		}
	}
	return earliest
}

// withWantedHashes returns rows of a block, which may lie in the memory of c.picked.
func (c *cursor) withWantedHashes(hashes []int64) []int32 {
	if c.wanted.hashes == nil {
		return vec.Identity(len(hashes))
	}
	rows, row := c.picked[:0], 0
	for _, wanted := range c.wanted.hashes {
		for row < len(hashes) && hashes[row] < wanted {
			row++
		}
		for ; row < len(hashes) && hashes[row] == wanted; row++ {
			rows = append(rows, int32(row))
		}
		if row == len(hashes) {
			break
		}
	}
	c.picked = rows
	return rows
}
