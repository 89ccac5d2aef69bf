package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec/radix"
)

func (x *execution) takeOrdered(n *physical.TakeOrdered, d demand, out sink) error {
	exprs := slices.Concat(plan.Exprs(d.columns), sortValues(n.Order))
	account := x.account()
	defer account.Close()

	tops := make([]*topN, x.Workers)
	for i := range tops {
		rows := vec.NewBatch(plan.Types(exprs))
		tops[i] = &topN{TakeOrdered: n, x: x, account: account, rows: rows, firstKey: len(d.columns)}
	}
	if err := x.compute(exprs, n.Child, nil, func(w *worker) consumer { return tops[w.id].push }); err != nil {
		return err
	}

	best := tops[0]
	for _, other := range tops[1:] {
		best.rows.Append(other.rows, nil)
	}
	return x.emitRows(&vec.Batch{Cols: best.rows.Cols[:len(d.columns)]}, best.best(), out)
}

// topN keeps the rows that may yet be among the first of an order.
type topN struct {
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

func (t *topN) push(b *vec.Batch) error {
	if !t.full {
		t.rows.Append(b, nil)
	} else if chosen := t.candidates(b); len(chosen) > 0 {
		t.rows.Append(b, chosen)
	}

	if t.rows.Len >= max(2*t.Limit, t.x.BatchSize) {
		kept := vec.NewBatch(nil)
		kept.Gather(t.rows, t.best())
		t.rows = kept.Clone()
		t.full = t.Limit > 0
	}

	growth := t.rows.Bytes() - t.reserved
	t.reserved += growth
	return t.account.Reserve(growth, "ORDER BY with LIMIT")
}

// candidates returns the rows that the first key alone does not rule out.
func (t *topN) candidates(b *vec.Batch) []int32 {
	key := t.Order[0]
	values := t.flat.Flatten(b.Cols[t.firstKey])
	kept := t.rows.Cols[t.firstKey]
	compare := vec.Comparer(values, kept)
	last := t.Limit - 1
	sign := 1 - 2*vec.Bit(key.Descending)

	t.chosen = t.chosen[:0]
	for i := range b.Len {
		if values.IsNull(i) || kept.IsNull(last) || sign*compare(i, last) <= 0 {
			t.chosen = append(t.chosen, int32(i))
		}
	}
	return t.chosen
}

func (t *topN) best() []int32 {
	order := radix.Sort(t.x.ctx, t.Order, t.rows.Cols[t.firstKey:], t.rows.Len)
	return order[:min(t.Limit, t.rows.Len)]
}
