package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
)

func (x *execution) sort(n *plan.Sort, d demand, out sink) error {
	account := x.account()
	defer account.Close()
	l := layoutOf(slices.Concat(plan.Exprs(d.columns), sortValues(n.Order)))
	all, runs, err := x.collectToSort(n.Child, l, n.Order, d.filters, account)
	if err != nil {
		return err
	}
	if all == nil {
		return runs.merge(l.positions[:len(d.columns)], out)
	}

	order, err := x.order(n.Order, all.Cols[len(d.columns):], all.Len)
	if err != nil {
		return err
	}
	return x.emitRows(&vec.Batch{Cols: all.Cols[:len(d.columns)]}, order, out)
}

// collectToSort returns a Sort's input as one batch or, if that does not fit, as sorted runs on disk.
func (x *execution) collectToSort(
	input plan.Node, l layout, order []*plan.SortOrder, filters []keyFilter, account *mem.Account,
) (*vec.Batch, *sortedRuns, error) {
	runs := x.newSortedRuns(l, order, account)
	c := &collector{x: x, account: account, perRow: radix.BytesPerRow, evict: runs.evict}
	batches, err := c.collect(l.unique, input, filters)
	if err != nil {
		return nil, nil, err
	}
	if c.evicted.Load() {
		x.notes().add(noteSortedOnDisk)
		return nil, runs, nil
	}

	all, err := x.concatenate(l, batches)
	if err != nil {
		return nil, nil, err
	}
	return l.spread(all), nil, nil
}

func sortValues(order []*plan.SortOrder) []plan.Expr {
	values := make([]plan.Expr, len(order))
	for i, key := range order {
		values[i] = key.Child
	}
	return values
}

// order sorts with all workers.
func (x *execution) order(order []*plan.SortOrder, values []*vec.Vector, n int) ([]int32, error) {
	return radix.Workers{Count: x.Workers, Run: x.each}.Sort(x.ctx, order, values, n)
}
