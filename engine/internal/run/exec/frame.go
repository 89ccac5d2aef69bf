package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// framer folds the rows of frames into an aggregate's groups, and reads their results back.
type framer struct {
	*windower
	call        *plan.AggCall
	accumulator fn.Accumulator
	args        vec.Batch

	rows, groups []int32 // that wait to be added
	gathered     vec.Batch
	values       vec.Vector
}

func (w *windower) aggregate(call *plan.WindowCall, out *vec.Vector) error {
	f := &framer{windower: w, call: call.Fn, args: vec.Batch{Cols: w.Args}}
	if call.Spec.Frame.Lower.Kind == plan.UnboundedPreceding {
		return f.growing(out)
	}
	return f.sliding(out)
}

func (f *framer) reset(groups int) {
	aggregate := fn.Of(f.call.Call).Aggregate
	if aggregate.NewForFrames != nil {
		f.accumulator = aggregate.NewForFrames(f.call)
	} else {
		f.accumulator = aggregate.New(f.call)
	}
	f.accumulator.Grow(groups)
}

// add queues the rows [from, to) for a group.
func (f *framer) add(group, from, to int32) error {
	for row := from; row < to; row++ {
		f.rows, f.groups = append(f.rows, row), append(f.groups, group)
		if len(f.rows) == vec.BatchSize {
			if err := f.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *framer) flush() error {
	rows, groups := f.rows, f.groups
	f.rows, f.groups = rows[:0], groups[:0]
	if err := f.x.ctx.Err(); err != nil || len(rows) == 0 {
		return err
	}
	return f.accumulator.Update(groups, f.gathered.Gather(&f.args, rows).Cols)
}

// results returns the current value of each of groups.
func (f *framer) results(groups []int32) (*vec.Vector, error) {
	if err := f.flush(); err != nil {
		return nil, err
	}
	return &f.values, f.accumulator.Result(f.x.ctx, groups, f.values.ResetAs(f.call.Type(), len(groups)))
}

// growing computes frames that start with their partition. Each partition is one group, and
// every round takes all partitions on to their next frame.
func (f *framer) growing(out *vec.Vector) error {
	partitions := len(f.starts) - 1
	f.reset(partitions)
	open := slices.Clone(vec.Identity(partitions))
	added := slices.Clone(f.starts)    // for each partition, the first row that is not in its state
	answered := slices.Clone(f.starts) // and the first that has no result

	shared := newSharedResults(out)
	for len(open) > 0 {
		for _, p := range open {
			first := answered[p]
			end := f.FrameTo[first]
			if err := f.add(p, added[p], end); err != nil {
				return err
			}
			added[p] = end
			for answered[p] < f.starts[p+1] && f.FrameTo[answered[p]] == end {
				answered[p]++
			}
			shared.await(int(first), int(answered[p]))
		}

		values, err := f.results(open)
		if err != nil {
			return err
		}
		shared.answer(values)

		n := 0
		for _, p := range open {
			open[n] = p
			n += vec.Bit(answered[p] < f.starts[p+1])
		}
		open = open[:n]
	}
	shared.spread(out)
	return nil
}

// shortFrame is the mean length of frames up to which adding all their rows beats a tree. It also
// adds floating-point numbers in Spark's order.
const shortFrame = 40

// sliding computes each different frame as a group of its own, a batch of rows at a time.
func (f *framer) sliding(out *vec.Vector) error {
	total := 0
	for row, from := range f.FrameFrom {
		total += int(f.FrameTo[row] - from)
	}
	fold := f.foldRows
	if total > shortFrame*out.Len() {
		f.notes.add(noteSegmentTree)
		tree, err := f.newSegmentTree(out.Len())
		if err != nil {
			return err
		}
		fold = func(from, to []int32) error { return tree.fold(0, from, to) }
	}

	var from, to []int32
	shared := newSharedResults(out)
	step := f.framesAtOnce(out.Len())
	for first := 0; first < out.Len(); first += step {
		from, to = from[:0], to[:0]
		end := min(first+step, out.Len())
		for row, next := first, first+1; row < end; next++ {
			if next == end || f.FrameFrom[next] != f.FrameFrom[row] || f.FrameTo[next] != f.FrameTo[row] {
				from, to = append(from, f.FrameFrom[row]), append(to, f.FrameTo[row])
				shared.await(row, next)
				row = next
			}
		}

		f.reset(len(from))
		if err := fold(from, to); err != nil {
			return err
		}
		values, err := f.results(vec.Identity(len(from)))
		if err != nil {
			return err
		}
		shared.answer(values)
	}
	shared.spread(out)
	return nil
}

// framesAtOnce allows for each frame keeping a copy of the largest row, as that of max does.
func (f *framer) framesAtOnce(rows int) int {
	const (
		budget = 4 * vec.BatchBytes
		run    = 32 // rows that are weighed together, since no one of them weighs more than all
	)
	heaviest := 1
	for piece := range (rowRange{0, rows}).pieces(run) {
		heaviest = max(heaviest, f.args.Weight(piece.from, piece.to, budget))
	}
	return min(max(budget/heaviest, 1), vec.BatchSize)
}

func (f *framer) foldRows(from, to []int32) error {
	for group := range from {
		if err := f.add(int32(group), from[group], to[group]); err != nil {
			return err
		}
	}
	return nil
}
