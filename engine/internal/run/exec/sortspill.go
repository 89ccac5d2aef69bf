package exec

import (
	"slices"
	"sync"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
	"matchbook/engine/types"
)

// sortedRuns is the input of a sort that has gone to disk, as runs that are each in order. Every
// row has a last column that numbers it, so that no two tie.
type sortedRuns struct {
	x       *execution
	account *mem.Account
	types   []*types.Type
	order   []*plan.SortOrder
	keys    []int // the columns that order is of

	mutex  sync.Mutex
	runs   int
	blocks []spill.Block
	heads  *vec.Batch // the first row of each block
}

func (x *execution) newSortedRuns(l layout, order []*plan.SortOrder, account *mem.Account) *sortedRuns {
	columns := append(plan.Types(l.unique), types.Long)
	keys := l.positions[len(l.positions)-len(order):]
	return &sortedRuns{
		x:       x,
		account: account,
		types:   columns,
		order:   append(slices.Clone(order), plan.Ascending(nil)),
		keys:    append(slices.Clone(keys), len(l.unique)),
		heads:   vec.NewBatch(columns),
	}
}

// evict writes batches as one more run.
func (r *sortedRuns) evict(batches []*vec.Batch) error {
	all := vec.NewBatch(r.types)
	for _, b := range batches {
		all.Len += b.Len
	}
	serials := len(all.Cols) - 1
	for c := range serials {
		if err := r.x.concatenateColumn(all, batches, c); err != nil {
			return err
		}
	}

	r.mutex.Lock()
	r.runs++
	first := int64(r.runs) << 32
	r.mutex.Unlock()
	numbers := vec.Values[int64](all.Cols[serials].Reset(all.Len))
	for i := range numbers {
		numbers[i] = first + int64(i)
	}

	// The sort is stable, so it need not look at the serial numbers.
	keys := len(r.keys) - 1
	order := radix.Sort(r.x.ctx, r.order[:keys], slice.Pick(all.Cols, r.keys[:keys]), all.Len)
	var b vec.Batch
	for rows := range slices.Chunk(order, r.x.BatchSize) {
		if err := r.write(b.Gather(all, rows)); err != nil {
			return err
		}
	}
	return nil
}

func (r *sortedRuns) write(b *vec.Batch) error {
	if err := r.x.ctx.Err(); err != nil {
		return err
	}
	block, err := r.account.Spill(b)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.blocks = append(r.blocks, block)
	r.heads.Append(b, []int32{0})
	return err
}

// merge takes the blocks in the order of their first rows, some at a time. It sorts them with what
// is left of earlier ones, and delivers the rows that come before the first block not yet taken.
func (r *sortedRuns) merge(columns []int, out sink) error {
	queue := radix.Sort(r.x.ctx, r.order, slice.Pick(r.heads.Cols, r.keys), r.heads.Len)
	rows := vec.NewBatch(r.types)
	for len(queue) > 0 {
		blocks := make([]spill.Block, min(len(queue), max(r.runs, batchesPerMorsel)))
		for i := range blocks {
			blocks[i] = r.blocks[queue[i]]
		}
		if err := r.x.load(rows, blocks); err != nil {
			return err
		}

		fence := int32(rows.Len)
		queue = queue[len(blocks):]
		if len(queue) > 0 {
			rows.Append(r.heads, queue[:1])
		}
		order, err := r.x.order(r.order, slice.Pick(rows.Cols, r.keys), rows.Len)
		if err != nil {
			return err
		}

		ready := slices.Index(append(order, fence), fence)
		if err := r.x.emitRows(&vec.Batch{Cols: slice.Pick(rows.Cols, columns)}, order[:ready], out); err != nil {
			return err
		}
		rows = new(vec.Batch).Gather(rows, order[min(ready+1, len(order)):]).Clone()
	}
	return nil
}

// store merges the runs into one sequence on disk, and shows each batch of it to observe on the way.
func (r *sortedRuns) store(l layout, observe func(*vec.Batch)) (*storedRows, error) {
	stored := &storedRows{types: l.types()}
	err := r.merge(l.positions, inOrder(func(b *vec.Batch) error {
		observe(b)
		block, err := r.account.Spill(b)
		stored.add(block)
		return err
	}))
	return stored, err
}
