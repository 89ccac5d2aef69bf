package fileset

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Mask hides rows of a file by their indexes. The zero Mask hides none.
type Mask struct {
	Rows *roaring64.Bitmap
	// Inverted hides all rows but those.
	Inverted bool
}

// visibleOf returns how many of a file's rows count.
func (m Mask) visibleOf(rows float64) float64 {
	switch {
	case m.Rows == nil:
		return rows
	case m.Inverted:
		return float64(m.Rows.GetCardinality())
	default:
		return rows - float64(m.Rows.GetCardinality())
	}
}

// maskCursor applies a Mask to the runs of one morsel, in order.
type maskCursor struct {
	marks    roaring64.IntPeekable64 // nil without a mask
	inverted bool
	visible  []int32
}

func (c *maskCursor) begin(mask Mask) {
	c.marks = nil
	c.inverted = mask.Inverted
	if mask.Rows != nil {
		c.marks = mask.Rows.Iterator()
	}
}

// visibleIn returns the rows that count among the n from the index first on, or nil if all do.
func (c *maskCursor) visibleIn(first int64, n int) []int32 {
	if c.marks == nil {
		return nil
	}
	c.marks.AdvanceIfNeeded(uint64(first))
	nextMark := func() int {
		if !c.marks.HasNext() || c.marks.PeekNext() >= uint64(first)+uint64(n) {
			return n
		}
		return int(int64(c.marks.Next()) - first)
	}

	mark := nextMark()
	if mark == n && !c.inverted {
		return nil
	}
	if c.visible == nil {
		c.visible = []int32{}
	}
	c.visible = c.visible[:0]
	for row := range n {
		isMarked := row == mark
		if isMarked {
			mark = nextMark()
		}
		if isMarked == c.inverted {
			c.visible = append(c.visible, int32(row))
		}
	}
	return c.visible
}
