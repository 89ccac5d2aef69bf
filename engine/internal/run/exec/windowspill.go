package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
)

// overSpilled computes the calls over rows that were divided by their partition keys.
func (w windowing) overSpilled(spilled *partitions, l layout, out sink) error {
	w.notes.add(notePartitionedOnDisk)
	for _, blocks := range spilled.blocks {
		compute := w.overLoaded
		if !spilled.account.Fits(sortFootprint(blocks)) {
			compute = w.overSortedOnDisk
		}
		if err := compute(blocks, l, spilled.account, out); err != nil {
			return err
		}
	}
	return nil
}

func sortFootprint(blocks []spill.Block) int64 { return footprint(blocks, radix.BytesPerRow) }

func (w windowing) overLoaded(blocks []spill.Block, l layout, account *mem.Account, out sink) error {
	rows := vec.NewBatch(plan.Types(l.unique))
	bytes := sortFootprint(blocks)
	account.Charge(bytes)
	defer account.Charge(-bytes)
	if err := w.x.load(rows, blocks); err != nil {
		return err
	}
	return w.over(l.spread(rows), out)
}

func (w windowing) overSortedOnDisk(blocks []spill.Block, l layout, account *mem.Account, out sink) error {
	runs := w.x.newSortedRuns(l, w.sort.Order, account)
	for len(blocks) > 0 {
		n := len(blocks)
		for n > 1 && !account.Fits(sortFootprint(blocks[:n])) {
			n /= 2
		}
		rows := vec.NewBatch(plan.Types(l.unique))
		if err := w.x.load(rows, blocks[:n]); err != nil {
			return err
		}
		if err := runs.evict([]*vec.Batch{rows}); err != nil {
			return err
		}
		blocks = blocks[n:]
	}
	return w.overRuns(runs, l, out)
}

// overRuns merges sorted runs into one sequence on disk, and computes the calls a stretch of it at a time.
func (w windowing) overRuns(runs *sortedRuns, l layout, out sink) error {
	x := w.x
	w.notes.add(noteSortedOnDisk)
	w.pieceRows = min(w.pieceRows, runs.rowsIn(vec.BatchBytes))
	cuts := stretchCutter{size: w.pieceRows}
	sorted, err := runs.store(l, func(b *vec.Batch) {
		cuts.pass(&vec.Batch{Cols: w.partitionKeys(b), Len: b.Len})
	})
	if err != nil {
		return err
	}

	stretches := cuts.finish()
	return x.run(len(stretches), out, func(*worker) morselReader {
		windower := w.newWindower(w.calls)
		return func(morsel int, push consumer) error {
			s := stretches[morsel]
			if s.large {
				return w.overLarge(sorted, s, runs.account, push)
			}
			rows, err := sorted.read(x.ctx, 0, s.rowRange)
			if err != nil {
				return err
			}
			return windower.deliver(rows, push)
		}
	})
}

// stretch is a range of the sorted rows: whole small partitions, or one large one.
type stretch struct {
	rowRange
	large bool
}

// stretchCutter finds the stretches as sorted rows go by.
type stretchCutter struct {
	size      int // a partition of more rows is large
	stretches []stretch

	open, partition int // where the current stretch and partition began
	passed          int
	last            *vec.Batch // the keys of the latest row
}

func (c *stretchCutter) pass(keys *vec.Batch) {
	if c.last != nil && vec.RowComparer(c.last.Cols, keys.Cols)(0, 0) != 0 {
		c.endPartition(c.passed)
	}
	compare := vec.RowComparer(keys.Cols, keys.Cols)
	for row := 1; row < keys.Len; row++ {
		if compare(row-1, row) != 0 {
			c.endPartition(c.passed + row)
		}
	}
	c.passed += keys.Len
	c.last = new(vec.Batch).Slice(keys, keys.Len-1, keys.Len).Clone()
}

func (c *stretchCutter) endPartition(at int) {
	if at-c.partition > c.size {
		c.cut(c.partition, false)
		c.cut(at, true)
	} else if at-c.open >= c.size {
		c.cut(at, false)
	}
	c.partition = at
}

func (c *stretchCutter) cut(at int, large bool) {
	if at > c.open {
		c.stretches = append(c.stretches, stretch{rowRange{c.open, at}, large})
		c.open = at
	}
}

func (c *stretchCutter) finish() []stretch {
	c.endPartition(c.passed)
	c.cut(c.passed, false)
	return c.stretches
}
