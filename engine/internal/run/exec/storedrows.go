package exec

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// storedRows is a sequence of rows on disk that can be read from any position.
type storedRows struct {
	types  []*types.Type
	blocks []spill.Block
	ends   []int // the position after each block
	count  int
}

func (s *storedRows) add(block spill.Block) {
	s.count += block.Len
	s.blocks, s.ends = append(s.blocks, block), append(s.ends, s.count)
}

// covering returns the blocks that hold the rows [from, to), and the position of their first row.
func (s *storedRows) covering(from, to int) (blocks []spill.Block, start int) {
	first, _ := slices.BinarySearch(s.ends, from+1)
	last, _ := slices.BinarySearch(s.ends, to)
	return s.blocks[first : last+1], s.ends[first] - s.blocks[first].Len
}

// read returns the columns from first on of some rows, in memory of their own.
func (s *storedRows) read(ctx context.Context, first int, r rowRange) (*vec.Batch, error) {
	rows := vec.NewBatch(s.types[first:])
	if r.len() == 0 {
		return rows, nil
	}
	blocks, start := s.covering(r.from, r.to)
	part := vec.NewBatch(s.types[first:])
	for _, block := range blocks {
		if err := block.ReadColumns(first, part.Cols...); err != nil {
			return nil, err
		}
		from, to := max(r.from-start, 0), min(r.to-start, block.Len)
		for i, column := range rows.Cols {
			column.AppendRange(part.Cols[i], from, to)
		}
		start += block.Len
	}
	rows.Len = r.len()
	return rows, ctx.Err()
}

// cursor moves forward through stored rows, and holds one block of them.
type cursor struct {
	x       *execution
	stored  *storedRows
	at, end int

	block vec.Batch
	start int // the position of the block's first row
}

// fetch makes block the one that the cursor is in, and reports whether that is a new one.
func (c *cursor) fetch() (fresh bool, err error) {
	if c.at < c.start+c.block.Len {
		return false, nil
	}
	blocks, start := c.stored.covering(c.at, c.at+1)
	if _, err := blocks[0].Read(&c.block); err != nil {
		return false, err
	}
	c.start = start
	return true, c.x.ctx.Err()
}

// skipper returns whether a block's candidate comes before the place that is sought for a target.
type skipper func(block *vec.Batch) func(candidate, target int) bool

// seek moves on to the place of each of n targets in turn, and tells found.
func (c *cursor) seek(n int, skips skipper, found func(target int)) error {
	var skip func(candidate, target int) bool
	for target := range n {
		for ; c.at < c.end; c.at++ {
			fresh, err := c.fetch()
			if err != nil {
				return err
			}
			if fresh || skip == nil {
				skip = skips(&c.block)
			}
			if !skip(c.at-c.start, target) {
				break
			}
		}
		found(target)
	}
	return nil
}
