package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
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
	c := &collector{x: x, account: account, perRow: sortBytesPerRow, evict: runs.evict}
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

func (x *execution) takeOrdered(n *physical.TakeOrdered, d demand, out sink) error {
	exprs := slices.Concat(plan.Exprs(d.columns), sortValues(n.Order))
	account := x.account()
	defer account.Close()
	boards := make([]*leaderboard, x.Workers)
	for i := range boards {
		boards[i] = &leaderboard{x: x, account: account, TakeOrdered: n, rows: vec.NewBatch(plan.Types(exprs)), firstKey: len(d.columns)}
	}
	if err := x.compute(exprs, n.Child, nil, func(w *worker) consumer { return boards[w.id].push }); err != nil {
		return err
	}
	best := boards[0]
	for _, other := range boards[1:] {
		best.rows.Append(other.rows, nil)
	}
	return x.emitRows(&vec.Batch{Cols: best.rows.Cols[:len(d.columns)]}, best.leaders(), out)
}

// leaderboard keeps the rows that may yet be among the first of an order.
type leaderboard struct {
	*physical.TakeOrdered
	x        *execution
	account  *mem.Account
	reserved int64
	rows     *vec.Batch
	firstKey int
	full     bool // whether row Limit-1 is one that a newcomer must beat
	flat     vec.Vector
	chosen   []int32
}

func (l *leaderboard) push(b *vec.Batch) error {
	if !l.full {
		l.rows.Append(b, nil)
	} else if chosen := l.contenders(b); len(chosen) > 0 {
		l.rows.Append(b, chosen)
	}
	if l.rows.Len >= max(2*l.Limit, l.x.BatchSize) {
		kept := vec.NewBatch(nil)
		kept.Gather(l.rows, l.leaders())
		l.rows, l.full = kept.Clone(), l.Limit > 0
	}
	growth := l.rows.Bytes() - l.reserved
	l.reserved += growth
	return l.account.Reserve(growth, "ORDER BY with LIMIT")
}

// contenders returns the rows that the first key alone does not rule out.
func (l *leaderboard) contenders(b *vec.Batch) []int32 {
	key, values, kept := l.Order[0], l.flat.Flatten(b.Cols[l.firstKey]), l.rows.Cols[l.firstKey]
	compare, last, sign := vec.Comparer(values, kept), l.Limit-1, 1-2*vec.Bit(key.Descending)
	l.chosen = l.chosen[:0]
	for i := range b.Len {
		if values.IsNull(i) || kept.IsNull(last) || sign*compare(i, last) <= 0 {
			l.chosen = append(l.chosen, int32(i))
		}
	}
	return l.chosen
}

func (l *leaderboard) leaders() []int32 {
	return sortAlone(l.x.ctx, l.Order, l.rows.Cols[l.firstKey:], l.rows.Len)[:min(l.Limit, l.rows.Len)]
}
