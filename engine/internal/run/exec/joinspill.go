package exec

import (
	"slices"
	"sync/atomic"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/joinindex"
)

// spilledSide is one side of a join that has gone to disk.
type spilledSide struct {
	layout
	partitions
	hasNullKey atomic.Bool
}

// spillable returns a collector of a side's rows, and where it puts them if they do not fit.
func (j *joiner) spillable(side joinSide, account *mem.Account) (*spilledSide, *collector) {
	s := &spilledSide{layout: layoutOf(side.exprs()), partitions: partitions{account: account}}
	keys := s.positions[len(side.columns):]
	partition := s.evicting(j.x, keys)
	hasNullKey := func(b *vec.Batch) bool { return hasNull(b.Cols[keys[0]]) }
	evict := func(batches []*vec.Batch) error {
		if j.NullAware && slices.ContainsFunc(batches, hasNullKey) {
			s.hasNullKey.Store(true)
		}
		return partition(batches)
	}
	return s, &collector{x: j.x, account: account, perRow: joinindex.BytesPerRow, evict: evict}
}

// joinSpilled divides the probing side as the build side has been, and joins partition with partition.
func (j *joiner) joinSpilled(build *spilledSide, d demand, out sink) error {
	j.x.notes().add(notePartitionedOnDisk)
	probe, collector := j.spillable(j.probe, build.account)
	collector.evicted.Store(true)
	if _, err := collector.collect(probe.unique, j.probe.node, j.probeFilters(d)); err != nil {
		return err
	}

	j.buildHasRows = true
	j.buildHasNull = build.hasNullKey.Load()
	for partition := range fanOut {
		if len(probe.blocks[partition]) == 0 && j.build.preserves.needsMatch() {
			continue
		}
		p := partitionJoin{
			joiner:      j,
			buildSide:   build,
			buildBlocks: build.blocks[partition],
			probeLayout: probe.layout,
			probeBlocks: probe.blocks[partition],
			hits:        make([][]bool, len(probe.blocks[partition])),
		}
		if err := p.run(out); err != nil {
			return err
		}
	}
	return nil
}

// partitionJoin holds as much of one partition's build side as fits, which is less than all only where
// keys are skewed or lacking. The probing rows then pass by each piece, and remember if they matched.
type partitionJoin struct {
	*joiner
	buildSide   *spilledSide
	buildBlocks []spill.Block // that have not been a piece yet
	probeLayout layout
	probeBlocks []spill.Block
	hits        [][]bool // which rows of each probing block have matched so far
}

func (p *partitionJoin) run(out sink) error {
	if p.needsNoProbe(len(p.buildBlocks)) {
		return nil
	}
	for {
		if err := p.joinNextPiece(out); err != nil || len(p.buildBlocks) == 0 {
			return err
		}
	}
}

func (p *partitionJoin) joinNextPiece(out sink) error {
	account := p.buildSide.account
	piece, bytes := fitting(p.buildBlocks, account)
	p.buildBlocks = p.buildBlocks[len(piece):]
	if len(p.buildBlocks) > 0 {
		p.x.notes().add(notePartitionInPieces)
	}
	account.Charge(bytes)
	defer account.Charge(-bytes)

	rows := vec.NewBatch(plan.Types(p.buildSide.unique))
	if err := p.x.load(rows, piece); err != nil {
		return err
	}
	table, err := p.buildTable(p.buildSide.spread(rows))
	if err != nil {
		return err
	}

	probing := func(w *worker) consumer { return p.probing(w, table, out(w)) }
	if err := p.x.readBlocks(p.probeBlocks, p.probeLayout, probing); err != nil {
		return err
	}
	return p.emitPreserved(table, out)
}

func (p *partitionJoin) probing(w *worker, table *joinTable, next consumer) consumer {
	prober := p.newProber(w, table, next)
	isLastPiece := len(p.buildBlocks) == 0
	return func(b *vec.Batch) error {
		if p.hits[w.morsel] == nil {
			p.hits[w.morsel] = make([]bool, b.Len)
		}
		if err := prober.match(b, p.hits[w.morsel]); err != nil || !isLastPiece {
			return err
		}
		return prober.emitPreserved(b, p.hits[w.morsel])
	}
}

// fitting returns the first blocks, at least one if there are any, that fit in memory as a join's table.
func fitting(blocks []spill.Block, account *mem.Account) (_ []spill.Block, bytes int64) {
	for i := range blocks {
		size := footprint(blocks[i:i+1], joinindex.BytesPerRow)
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
