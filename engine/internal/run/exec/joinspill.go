package exec

import (
	"slices"
	"sync/atomic"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
)

// spilledSide is one side of a join that has gone to disk.
type spilledSide struct {
	layout
	partitions
	hasNullKey atomic.Bool
}

func (j *joiner) spillable(side joinSide, account *mem.Account) (*spilledSide, *collector) {
	s := &spilledSide{layout: layoutOf(side.exprs()), partitions: partitions{account: account}}
	keys := s.positions[len(side.columns):]
	evict := s.evicting(j.x, keys)
	return s, &collector{x: j.x, account: account, perRow: indexBytesPerRow, evict: func(batches []*vec.Batch) error {
		if j.NullAware && slices.ContainsFunc(batches, func(b *vec.Batch) bool { return slices.Contains(b.Cols[keys[0]].Nulls, true) }) {
			s.hasNullKey.Store(true)
		}
		return evict(batches)
	}}
}

// joinSpilled divides the probing side as the table has been, and joins partition with partition.
func (j *joiner) joinSpilled(table *spilledSide, d demand, account *mem.Account, out sink) error {
	probes, c := j.spillable(j.probe, account)
	c.evicted.Store(true)
	if _, err := c.collect(probes.unique, j.probe.node, j.filtersFor(j.probe, d)); err != nil {
		return err
	}
	j.tableHasRows, j.tableHasNull = true, table.hasNullKey.Load()
	for partition := range fanOut {
		if len(probes.blocks[partition]) == 0 && j.build.fate.needsMatch() {
			continue
		}
		if err := j.joinPartition(table, probes, partition, account, out); err != nil {
			return err
		}
	}
	return nil
}

// joinPartition holds as much of the table's partition as fits, which is less than all only where
// keys are skewed or lacking. The probing rows then pass by each piece, and remember if they matched.
func (j *joiner) joinPartition(table, probes *spilledSide, partition int, account *mem.Account, out sink) error {
	rest, streamed := table.blocks[partition], probes.blocks[partition]
	j.hits = make([][]bool, len(streamed))
	for first := true; first || len(rest) > 0; first = false {
		piece, bytes := fitting(rest, account)
		rest, j.morePieces = rest[len(piece):], len(piece) < len(rest)
		rows := vec.NewBatch(plan.Types(table.unique))
		account.Charge(bytes)
		err := j.x.load(rows, piece)
		if err == nil {
			err = j.joinTable(table.spread(rows), func(_ []keyFilter, probe sink) error { return j.x.readBlocks(streamed, probes.layout, probe) }, out)
		}
		if account.Charge(-bytes); err != nil {
			return err
		}
	}
	return nil
}

// fitting returns the first blocks, at least one if there are any, that fit in memory as a join's table.
func fitting(blocks []spill.Block, account *mem.Account) (_ []spill.Block, bytes int64) {
	for i := range blocks {
		size := footprint(blocks[i:i+1], indexBytesPerRow)
		if i > 0 && !account.Fits(bytes+size) {
			return blocks[:i], bytes
		}
		bytes += size
	}
	return blocks, bytes
}

// readBlocks delivers each block as a morsel of one batch.
func (x *execution) readBlocks(blocks []spill.Block, l layout, out sink) error {
	return x.run(len(blocks), out, func(*worker) morselReader {
		var b vec.Batch
		return func(morsel int, push consumer) error {
			if _, err := blocks[morsel].Read(&b); err != nil {
				return err
			}
			return push(l.spread(&b))
		}
	})
}
