package stream

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/grouping"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
)

// rowSet is the different rows that an operator has had. A time column among them lets them expire.
type rowSet struct {
	table     *state.Table
	eventTime timeColumn
}

func (p *Program) newRowSet(columns []plan.Expr, eventTime timeColumn) *rowSet {
	return &rowSet{table: p.newTable(plan.Types(columns), columns), eventTime: eventTime}
}

// admit adds rows to the set, and returns those that were new to it.
func (r *rowSet) admit(s *step, rows *vec.Batch) ([]int32, error) {
	different := grouping.NewTable(r.table.Columns())
	var firsts []int32
	for row, group := range assign(different, rows) {
		if int(group) == len(firsts) {
			firsts = append(firsts, int32(row))
		}
	}

	candidates := different.Keys.Clone()
	hashes := state.Hash(candidates)
	isKnown := make([]bool, candidates.Len)
	err := r.table.Find(s.ctx, hashes, func(known state.Rows) error {
		for _, group := range assign(different, known.Values()) {
			if int(group) < len(isKnown) { // any other only shares a hash
				isKnown[group] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	added := slices.DeleteFunc(slices.Clone(vec.Identity(candidates.Len)), func(g int32) bool { return isKnown[g] })
	if len(added) == 0 {
		return nil, nil
	}
	stored := state.NewRows(candidates, hashes, r.eventTime.times(candidates))
	if err := r.table.Put(s.ctx, state.Rows{Batch: new(vec.Batch).Gather(stored.Batch, added)}); err != nil {
		return nil, err
	}
	for i, group := range added {
		added[i] = firsts[group]
	}
	return added, nil
}

// assign returns the group of each row.
func assign(t *grouping.Table, keys *vec.Batch) []int32 {
	groups := make([]int32, keys.Len)
	var some vec.Batch
	for from := 0; from < keys.Len; from += vec.BatchSize {
		to := min(from+vec.BatchSize, keys.Len)
		t.Assign(some.Slice(keys, from, to).Cols, groups[from:to])
	}
	return groups
}

// distinct lets each row through the first time that it comes.
type distinct struct {
	*rowSet
	input plan.Node
	out   *Slot
}

func (p *Program) distinct(n *plan.Distinct) (rows plan.Node) {
	columns := plan.Exprs(n.Output())
	d := &distinct{rowSet: p.newRowSet(columns, p.times.timeColumnIn(columns)), input: n.Child}
	operator := plan.Line("StreamingDeduplicate", plan.List(plan.PlanStyle, n.Output()))
	d.out, rows = newSlot(operator, n.Output(), d.input)
	p.stages = append(p.stages, d)
	return rows
}

func (d *distinct) advance(s *step) error {
	out := s.newBuffer()
	err := s.chunks(d.input, d.eventTime, d.table, func(chunk *vec.Batch) error {
		added, err := d.admit(s, chunk)
		if err != nil {
			return err
		}
		return out.addSome(chunk, added)
	})
	if err != nil {
		return err
	}
	d.out.fill(out)
	return d.table.Tidy(s.ctx, s.end)
}
