package stream

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
)

// aggregate gives its groups as they close, and on demand those that are open or have changed.
type aggregate struct {
	*groupStore
	input                 plan.Node
	closed, open, changed *Slot // closed is nil if no group ever does; a MERGE has only changed

	node    *plan.Aggregate
	columns []*plan.Attribute // of the slots: the keys, and the results of the calls
	list    []plan.Expr       // the node's outputs, over those
}

func (p *Program) newAggregate(n *plan.Aggregate) *aggregate {
	keys := plan.Unique(slice.Map(n.Groups, func(e plan.Expr) plan.Expr { return expanded(plan.Unalias(e)) }))
	outputs := slice.Map(n.Outputs, expanded)
	calls := plan.AggregateCalls(outputs)
	a := &aggregate{groupStore: p.newGroupStore(keys, calls), node: n}
	inputs := slice.Map(a.Inputs, func(e plan.Expr) plan.Expr { return p.ids.Alias(e, "input") })
	a.input = &plan.Project{Child: n.Child, List: inputs}
	p.stages = append(p.stages, a)

	values := append(plan.Exprs(keys), plan.Exprs(calls)...)
	a.columns = slice.Map(values, func(e plan.Expr) *plan.Attribute { return p.ids.Attribute("state", e.Type(), true) })
	a.list = slice.Map(outputs, func(output plan.Expr) plan.Expr { return overColumns(output, values, a.columns) })
	return a
}

func (a *aggregate) operator() string {
	return plan.Line("StreamingAggregate",
		"keys="+plan.List(plan.PlanStyle, a.Keys), "functions="+plan.List(plan.PlanStyle, a.Calls))
}

// newSlot returns a slot for groups, and the aggregate's outputs over it.
func (a *aggregate) newSlot(operator string, inputs ...plan.Node) (*Slot, plan.Node) {
	slot, rows := newSlot(operator, a.columns, inputs...)
	return slot, &plan.Project{Origin: a.node.Origin, List: a.list, Child: rows}
}

func (p *Program) aggregate(n *plan.Aggregate) (plan.Node, outputMode, error) {
	a := p.newAggregate(n)
	var closed, open plan.Node
	if a.eventTime.kind == untimed {
		a.open, open = a.newSlot(a.operator(), a.input)
		if p.appends {
			return nil, 0, neverFinal(n)
		}
		p.previewers = append(p.previewers, a)
		return open, completeMode, nil
	}

	p.times[a.columns[a.eventTime.column].ID] = a.eventTime.kind // a group may close long after its other times
	a.closed, closed = a.newSlot(a.operator()+", closed by the watermark", a.input)
	a.open, open = a.newSlot("StreamingAggregate, the groups that are still open")
	p.times.follow(closed)
	return p.closedAndOpen(a, closed, open)
}

// overColumns returns an aggregate's output as it is computed from columns, which hold the values.
func overColumns(output plan.Expr, values []plan.Expr, columns []*plan.Attribute) plan.Expr {
	computed := tree.Replace(plan.Unalias(output), func(e plan.Expr) (plan.Expr, bool) {
		if i := plan.Index(values, e); i >= 0 && !plan.Foldable(e) {
			return columns[i], true
		}
		return e, false
	})
	return build.Define(plan.ToAttribute(output), computed)
}

// expanded returns e with each function that is defined by others replaced, as the optimizer would.
func expanded(e plan.Expr) plan.Expr {
	return tree.Up(e, func(e plan.Expr) plan.Expr {
		if replaced, ok := e.(*plan.Replaced); ok {
			return replaced.Impl
		}
		return e
	})
}

func (a *aggregate) advance(s *step) error {
	err := s.chunks(a.input, a.eventTime, a.table, func(chunk *vec.Batch) error { return a.add(s, chunk) })
	if err != nil {
		return err
	}
	if a.closed == nil {
		err = a.table.Tidy(s.ctx, s.end)
	} else {
		err = a.show(s, a.closed, func(emit state.Emit) error { return a.table.Expire(s.ctx, s.end, emit) })
	}
	if err != nil {
		return err
	}
	return a.tidySeen(s)
}

func (a *aggregate) preview(s *step) error {
	switch {
	case a.changed != nil:
		return a.show(s, a.changed, func(emit state.Emit) error { return a.table.Changed(s.ctx, emit) })
	case len(a.Keys) == 0 && a.table.Rows == 0:
		return a.show(s, a.open, func(emit state.Emit) error { return emit(a.groupOfNoRows()) })
	default:
		return a.show(s, a.open, func(emit state.Emit) error { return a.table.Each(s.ctx, emit) })
	}
}

// show fills a slot with the results of the groups that a read gives.
func (a *aggregate) show(s *step, in *Slot, read func(state.Emit) error) error {
	results := s.newBuffer()
	err := read(func(stored state.Rows) error {
		rows, err := a.Results(s.ctx, stored.Values())
		if err != nil {
			return err
		}
		return results.add(rows)
	})
	in.fill(results)
	return err
}
