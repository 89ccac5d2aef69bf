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

	mutex   sync.Mutex
	evicted int64
	runs    []*sortedRun
}

type sortedRun struct {
	blocks []spill.Block
	widest int64      // the size of the largest block
	last   *vec.Batch // while it is merged, the keys of the last row that has been loaded
}

func (x *execution) newSortedRuns(l layout, order []*plan.SortOrder, account *mem.Account) *sortedRuns {
	keys := l.positions[len(l.positions)-len(order):]
	return &sortedRuns{
		x:       x,
		account: account,
		types:   append(plan.Types(l.unique), types.Long),
		order:   append(slices.Clone(order), plan.Ascending(nil)),
		keys:    append(slices.Clone(keys), len(l.unique)),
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

	run := new(sortedRun)
	r.mutex.Lock()
	r.runs = append(r.runs, run)
	first := r.evicted
	r.evicted += int64(all.Len)
	r.mutex.Unlock()
	numbers := vec.Values[int64](all.Cols[serials].Reset(all.Len))
	for i := range numbers {
		numbers[i] = first + int64(i)
	}

	// The sort is stable, so it need not look at the serial numbers.
	keys := len(r.keys) - 1
	order := radix.Sort(r.x.ctx, r.order[:keys], slice.Pick(all.Cols, r.keys[:keys]), all.Len)
	var b vec.Batch
	write := r.writing(run)
	for rows := range slices.Chunk(order, r.x.BatchSize) {
		if err := write(b.Gather(all, rows)); err != nil {
			return err
		}
	}
	return nil
}

// writing returns a consumer that adds to a run.
func (r *sortedRuns) writing(run *sortedRun) consumer {
	return bounded(blockBytes, func(b *vec.Batch) error {
		if err := r.x.ctx.Err(); err != nil {
			return err
		}
		block, err := r.account.Spill(b)
		run.blocks = append(run.blocks, block)
		run.widest = max(run.widest, block.Bytes())
		return err
	})
}

// rowsIn returns how many average rows take the given size, and at least one.
func (r *sortedRuns) rowsIn(bytes int64) int {
	total := int64(1)
	for _, run := range r.runs {
		total += footprint(run.blocks, 0)
	}
	return int(max(1, bytes*r.evicted/total))
}

// merge delivers some columns of all the rows, in order. Where a block of each run would not fit in memory,
// it first merges some runs into longer ones.
func (r *sortedRuns) merge(columns []int, out sink) error {
	for {
		n := r.mergeable()
		if n == len(r.runs) {
			return r.mergeRuns(r.runs, columns, out)
		}
		longer := new(sortedRun)
		if err := r.mergeRuns(r.runs[:n], span(0, len(r.types)), inOrder(r.writing(longer))); err != nil {
			return err
		}
		r.runs = append(r.runs[n:], longer)
	}
}

// mergeable returns how many of the first runs can be merged at once.
func (r *sortedRuns) mergeable() int {
	const copies = 4 // a round holds what is left of a block of each and the next, and copies what is left of those
	var bytes int64
	for i, run := range r.runs {
		bytes += copies * run.widest
		if i > 1 && bytes > 4*vec.BatchBytes && !r.account.Fits(bytes) {
			return i
		}
	}
	return len(r.runs)
}

// mergeRuns works in rounds. Each loads some blocks, sorts them with what is left of earlier ones,
// and delivers the rows that no block still on disk can come before.
func (r *sortedRuns) mergeRuns(runs []*sortedRun, columns []int, out sink) (err error) {
	runs = slices.DeleteFunc(slices.Clone(runs), (*sortedRun).isUsedUp)
	rows, left := vec.NewBatch(r.types), vec.NewBatch(r.types)
	for len(runs) > 0 {
		runs, err = r.loadRound(runs, rows)
		if err != nil {
			return err
		}
		order, err := r.x.order(r.order, slice.Pick(rows.Cols, r.keys), rows.Len)
		if err != nil {
			return err
		}

		ready := len(order)
		if len(runs) > 0 {
			fence := serialsOf(slices.MinFunc(runs, r.compareLast).last)[0]
			ready = 1 + slices.Index(order, int32(slices.Index(serialsOf(rows), fence)))
		}
		if err := r.x.emitRows(&vec.Batch{Cols: slice.Pick(rows.Cols, columns)}, order[:ready], out); err != nil {
			return err
		}
		left.Clear()
		left.Append(rows, order[ready:])
		rows, left = left, rows
	}
	return nil
}

func (run *sortedRun) isUsedUp() bool { return len(run.blocks) == 0 }

func serialsOf(b *vec.Batch) []int64 { return vec.Values[int64](b.Cols[len(b.Cols)-1]) }

// loadRound appends blocks to rows, each from the run that is furthest behind. It returns the runs that have more.
func (r *sortedRuns) loadRound(runs []*sortedRun, rows *vec.Batch) ([]*sortedRun, error) {
	var b vec.Batch
	least := len(runs)
	for loaded, bytes := 0, int64(0); len(runs) > 0 && (loaded < least || bytes < 2*vec.BatchBytes); loaded++ {
		run := slices.MinFunc(runs, r.compareLast)
		if _, err := run.blocks[0].Read(&b); err != nil {
			return nil, err
		}
		bytes += footprint(run.blocks[:1], radix.BytesPerRow) * int64(vec.BatchSize/r.x.BatchSize)
		rows.Append(&b, nil)

		keys := &vec.Batch{Cols: slice.Pick(b.Cols, r.keys)}
		run.last = new(vec.Batch).Slice(keys, b.Len-1, b.Len).Clone()
		run.blocks = run.blocks[1:]
		runs = slices.DeleteFunc(runs, (*sortedRun).isUsedUp)
	}
	return runs, r.x.ctx.Err()
}

// compareLast puts first a run of which nothing has been loaded.
func (r *sortedRuns) compareLast(a, b *sortedRun) int {
	if a.last == nil || b.last == nil {
		return vec.Bit(b.last == nil) - vec.Bit(a.last == nil)
	}
	for k, key := range r.order {
		x, y := a.last.Cols[k], b.last.Cols[k]
		isReversed := key.Descending
		if x.IsNull(0) || y.IsNull(0) {
			isReversed = !key.NullsFirst
		}
		if order := vec.Comparer(x, y)(0, 0); order != 0 {
			return order * (1 - 2*vec.Bit(isReversed))
		}
	}
	return 0
}

// store merges the runs into one sequence on disk, and shows each batch of it to observe on the way.
func (r *sortedRuns) store(l layout, observe func(*vec.Batch)) (*storedRows, error) {
	stored := &storedRows{types: l.types()}
	err := r.merge(l.positions, inOrder(bounded(blockBytes, func(b *vec.Batch) error {
		observe(b)
		block, err := r.account.Spill(b)
		stored.add(block)
		return err
	})))
	return stored, err
}
