package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
)

func (x *execution) takeOrdered(n *physical.TakeOrdered, d demand, out sink) error {
	if late := lateFetchOf(n, d.columns); late != nil {
		return x.takeAndFetch(n, late, out)
	}
	return x.take(n, plan.Exprs(d.columns), out)
}

// take delivers the values of exprs over the first rows.
func (x *execution) take(n *physical.TakeOrdered, exprs []plan.Expr, out sink) error {
	account := x.account()
	defer account.Close()
	l := layoutOf(slices.Concat(exprs, sortValues(n.Order)))
	wanted := l.positions[:len(exprs)]
	runs := x.newSortedRuns(l, n.Order, account)
	tops := make([]*topN, x.Workers)
	for i := range tops {
		rows := vec.NewBatch(plan.Types(l.unique))
		tops[i] = &topN{TakeOrdered: n, x: x, runs: runs, rows: rows, keys: l.positions[len(exprs):]}
	}
	if err := x.compute(l.unique, n.Child, nil, func(w *worker) consumer { return tops[w.id].push }); err != nil {
		return err
	}

	if len(runs.runs) == 0 {
		best := tops[0]
		for _, other := range tops[1:] {
			best.rows.Append(other.rows, other.best())
		}
		return x.emitRows(&vec.Batch{Cols: slice.Pick(best.rows.Cols, wanted)}, best.best(), out)
	}

	x.notes().add(noteSortedOnDisk)
	if err := x.each(len(tops), func(i int) error { return tops[i].evict() }); err != nil {
		return err
	}
	return limited(n.Limit, out, func(out sink) error {
		return x.alone(out, func(push consumer) error { return runs.merge(wanted, inOrder(push)) })
	})
}

// topN keeps the rows that may yet be among the first of an order.
type topN struct {
	*physical.TakeOrdered
	x       *execution
	runs    *sortedRuns // for rows that do not fit
	charged int64
	rows    *vec.Batch
	keys    []int // the columns of rows that the order is of
	full    bool  // whether row Limit-1 is one that a newcomer must beat

	flat   vec.Vector
	words  []int64
	chosen []int32
}

func (t *topN) push(b *vec.Batch) error {
	if !t.full {
		t.rows.Append(b, nil)
	} else if chosen := t.candidates(b); len(chosen) > 0 {
		t.rows.Append(b, chosen)
	}

	isLarge := t.rows.Len >= t.x.BatchSize || t.rows.Bytes() >= vec.BatchBytes
	if t.rows.Len >= 2*t.Limit && isLarge {
		t.rows = new(vec.Batch).Gather(t.rows, t.best()).Clone()
		t.full = t.Limit > 0
	}

	growth := t.rows.Footprint() - t.charged
	t.charged += growth
	t.runs.account.Charge(growth)
	if t.x.mustSpill(t.runs.account, t.charged) {
		return t.evict()
	}
	return nil
}

func (t *topN) evict() error {
	rows := t.rows
	t.rows, t.full = rows.Empty(), false
	defer t.runs.account.Charge(-t.charged)
	t.charged = 0
	return t.runs.evict([]*vec.Batch{rows})
}

// candidates returns the rows that the first key alone does not rule out.
func (t *topN) candidates(b *vec.Batch) []int32 {
	values := t.flat.Flatten(b.Cols[t.keys[0]])
	bar := new(vec.Vector).Slice(t.rows.Cols[t.keys[0]], t.Limit-1, t.Limit)
	if bar.IsNull(0) {
		return vec.Identity(b.Len)
	}

	key := t.Order[0]
	t.chosen = vec.Resize(t.chosen, b.Len)
	n := 0
	if vec.IsWhole(values.Type) || values.Type.IsFloating() {
		flip := -int64(vec.Bit(key.Descending))
		worst := vec.Words(bar, new([]int64))[0] ^ flip
		for i, word := range vec.Words(values, &t.words) {
			isNull := vec.Bit(values.IsNull(i))
			t.chosen[n] = int32(i)
			n += vec.Bit(word^flip <= worst)&^isNull | isNull&vec.Bit(key.NullsFirst)
		}
		return t.chosen[:n]
	}

	compare := vec.Comparer(values, bar)
	sign := 1 - 2*vec.Bit(key.Descending)
	for i := range b.Len {
		t.chosen[n] = int32(i)
		n += vec.Bit(values.IsNull(i) || sign*compare(i, 0) <= 0)
	}
	return t.chosen[:n]
}

func (t *topN) best() []int32 {
	order := radix.Sort(t.x.ctx, t.Order, slice.Pick(t.rows.Cols, t.keys), t.rows.Len)
	return order[:min(t.Limit, t.rows.Len)]
}
