package stream

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
)

// grouping is the state that an aggregate and DISTINCT share: groups, which a time column among their keys may close.
type grouping struct {
	*exec.Groups
	input     plan.Node
	eventTime timeColumn
}

func (p *Program) group(keys []plan.Expr, calls []*plan.AggCall, child plan.Node) grouping {
	g := grouping{Groups: exec.NewGroups(keys, calls), eventTime: p.times.timeColumnIn(keys)}
	inputs := slice.Map(g.Inputs(), func(e plan.Expr) plan.Expr { return p.ids.Alias(e, "input") })
	g.input = &plan.Project{Child: child, List: inputs}
	return g
}

func (g grouping) update(s *step) error {
	before := g.Bytes()
	return s.each(g.input, g.eventTime, func(b *vec.Batch) error {
		if _, err := g.Add(b); err != nil {
			return err
		}
		return s.checkMemory(g.Bytes() - before)
	})
}

// closing returns the groups that the step closes.
func (g grouping) closing(s *step) []int32 {
	if s.end == s.start {
		return nil
	}
	past, _ := g.eventTime.split(g.Keys(), s.end)
	return past
}

func (g grouping) evictClosed(s *step) error {
	return g.Restore(g.State(func(keys *vec.Batch) []int32 {
		_, open := g.eventTime.split(keys, s.end)
		return open
	}))
}

func (g grouping) state() []*vec.Batch {
	return g.State(func(keys *vec.Batch) []int32 { return vec.Identity(keys.Len) })
}

func (g grouping) restore(state []*vec.Batch) error { return g.Restore(state) }
func (g grouping) size() (int, int64)               { return g.Keys().Len, g.Bytes() }

type aggregate struct {
	grouping
	closed, open *Slot
}

func (p *Program) aggregate(n *plan.Aggregate) (plan.Node, outputMode, error) {
	keys := plan.Unique(slice.Map(n.Groups, func(e plan.Expr) plan.Expr { return expanded(plan.Unalias(e)) }))
	outputs := slice.Map(n.Outputs, expanded)
	calls := plan.AggregateCalls(outputs)
	a := &aggregate{grouping: p.group(keys, calls, n.Child)}
	p.stages = append(p.stages, a)

	values := append(plan.Exprs(keys), plan.Exprs(calls)...)
	columns := slice.Map(values, func(e plan.Expr) *plan.Attribute { return p.ids.Attribute("state", e.Type(), true) })
	if a.eventTime.kind != untimed { // a group may close long after the times in its other keys
		p.times[columns[a.eventTime.column].ID] = a.eventTime.kind
	}
	list := slice.Map(outputs, func(output plan.Expr) plan.Expr { return overColumns(output, values, columns) })
	over := func(operator string, inputs ...plan.Node) (*Slot, plan.Node) {
		slot, rows := newSlot(operator, columns, inputs...)
		return slot, &plan.Project{Origin: n.Origin, List: list, Child: rows}
	}

	operator := plan.Line("StreamingAggregate",
		"keys="+plan.List(plan.PlanStyle, keys), "functions="+plan.List(plan.PlanStyle, calls))
	var closed, open plan.Node
	if a.eventTime.kind == untimed {
		a.open, open = over(operator, a.input)
		if p.appends {
			return nil, 0, neverFinal(n)
		}
		return open, completeMode, nil
	}
	a.closed, closed = over(operator+", closed by the watermark", a.input)
	a.open, open = over("StreamingAggregate, the groups that are still open")
	p.times.follow(closed)
	return p.closedAndOpen(closed, open)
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
	if err := a.update(s); err != nil || a.closed == nil {
		return err
	}

	a.closed.fill()
	closing := a.closing(s)
	if len(closing) == 0 {
		return nil
	}
	if err := a.show(closing, a.closed); err != nil {
		return err
	}
	return a.evictClosed(s)
}

// preview gives the open groups as they stand. It is called only when they are to be seen.
func (a *aggregate) preview() error { return a.show(vec.Identity(a.Keys().Len), a.open) }

func (a *aggregate) show(groups []int32, in *Slot) error {
	rows, err := a.Results(groups)
	if err != nil {
		return err
	}
	in.fill(rows)
	return nil
}

// distinct lets each row through the first time that it comes.
type distinct struct {
	grouping
	out *Slot
}

func (p *Program) distinct(n *plan.Distinct) (rows plan.Node) {
	d := &distinct{grouping: p.group(plan.Exprs(n.Output()), nil, n.Child)}
	operator := plan.Line("StreamingDeduplicate", plan.List(plan.PlanStyle, n.Output()))
	d.out, rows = newSlot(operator, n.Output(), d.input)
	p.stages = append(p.stages, d)
	return rows
}

func (d *distinct) advance(s *step) error {
	known := d.Keys().Len
	if err := d.update(s); err != nil {
		return err
	}
	added := vec.Identity(d.Keys().Len)[known:]
	d.out.fill(copyOf(d.Keys(), added))
	if len(d.closing(s)) == 0 {
		return nil
	}
	return d.evictClosed(s)
}
