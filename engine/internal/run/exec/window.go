package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
)

// windowing is a Window and the Sort below it. Its batches hold the input's columns, then the
// partition keys, then the order keys.
type windowing struct {
	x         *execution
	notes     *notes
	sort      *plan.Sort
	partition int // how many of the sort's keys are the partition's
	input     []*plan.Attribute
	calls     []*plan.WindowCall
	wanted    []int // among the input and the calls
	pieceRows int   // about how many rows a worker takes at once
}

func (x *execution) window(n *plan.Window, d demand, out sink) error {
	sort := physical.Operator(n.Child).(*plan.Sort)
	keys := n.Spec().Partition
	computed := among(plan.ToAttributes(n.Calls), d.columns)
	calls := slice.Map(slice.Pick(n.Calls, positionsOf(computed, plan.ToAttributes(n.Calls))), plan.Unalias)
	w := windowing{x: x, notes: x.notes(), sort: sort, partition: len(keys), calls: plan.As[*plan.WindowCall](calls)}
	w.input = columnsOf(among(d.columns, sort.Output()), calls...)
	w.pieceRows = 4 * x.BatchSize
	w.wanted = positionsOf(d.columns, slices.Concat(w.input, computed))

	account := x.account()
	defer account.Close()
	l := layoutOf(slices.Concat(plan.Exprs(w.input), sortValues(sort.Order)))
	spilled := &partitions{account: account}
	runs := x.newSortedRuns(l, sort.Order, account)
	c := &collector{x: x, account: account, perRow: radix.BytesPerRow, evict: runs.evict}
	if len(keys) > 0 {
		c.evict = spilled.evicting(x, l.positions[len(w.input):][:len(keys)])
	}
	batches, err := c.collect(l.unique, sort.Child, onPartitions(d.filters, keys))
	if err != nil {
		return err
	}

	if spilled.written {
		return w.overSpilled(spilled, l, out)
	}
	if c.evicted.Load() {
		return w.overRuns(runs, l, out)
	}
	all, err := x.concatenate(l, batches)
	if err != nil {
		return err
	}
	return w.over(l.spread(all), out)
}

func (w windowing) partitionKeys(b *vec.Batch) []*vec.Vector {
	return b.Cols[len(w.input):][:w.partition]
}

func (w windowing) orderKeys(b *vec.Batch) []*vec.Vector { return b.Cols[len(w.input)+w.partition:] }

// over sorts rows and computes the calls. A morsel is a run of whole partitions.
func (w windowing) over(all *vec.Batch, out sink) error {
	order, err := w.x.order(w.sort.Order, all.Cols[len(w.input):], all.Len)
	if err != nil {
		return err
	}
	morsels := wholePartitions(order, vec.RowComparer(w.partitionKeys(all), w.partitionKeys(all)), w.pieceRows)
	return w.x.run(len(morsels), out, func(*worker) morselReader {
		windower := w.newWindower(w.calls)
		var rows vec.Batch
		return func(morsel int, push consumer) error {
			return windower.deliver(rows.Gather(all, morsels[morsel]), push)
		}
	})
}

// wholePartitions cuts sorted rows into runs of at least size rows that split no partition.
func wholePartitions(order []int32, compare func(i, j int) int, size int) (runs [][]int32) {
	for len(order) > 0 {
		end := min(size, len(order))
		rest, _ := slices.BinarySearchFunc(order[end:], order[end-1], func(row, last int32) int {
			return vec.Bit(compare(int(row), int(last)) != 0)*2 - 1
		})
		runs = append(runs, order[:end+rest])
		order = order[end+rest:]
	}
	return runs
}
