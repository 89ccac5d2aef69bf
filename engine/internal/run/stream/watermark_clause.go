package stream

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// watermark compiles a query's WATERMARK, which takes the place of those in the definitions of the streams below it.
// It becomes a filter that keeps every row, and tells those streams the times that it sees.
func (p *Program) watermark(n *plan.EventTimeWatermark) (plan.Node, outputMode, error) {
	if tree.Any(n.Child, isWatermarkOfStream) {
		return nil, 0, refuse(n, "These rows have a WATERMARK already.", "Keep one of the two.")
	}
	first := len(p.inputs)
	child, mode, err := p.compile(timedAbove(n.Child, n.Delay))
	if err != nil {
		return nil, 0, err
	}
	if mode != appendMode {
		return nil, 0, refuse(n, "An aggregate of a stream is still changing, so it cannot have a WATERMARK.",
			"Put the WATERMARK on the rows that are aggregated.")
	}
	p.times[plan.ToAttribute(n.Time).ID] = instant
	return &plan.Filter{Origin: n.Origin, Cond: observing(n, p.inputs[first:]), Child: child}, appendMode, nil
}

func isWatermarkOfStream(n plan.Node) bool {
	_, isWatermark := n.(*plan.EventTimeWatermark)
	return isWatermark && readsStream(n)
}

// timedAbove returns a plan whose streams all have a delay, and are told their times.
func timedAbove(root plan.Node, delay int64) plan.Node {
	return tree.Up(root, func(n plan.Node) plan.Node {
		relation, ok := n.(*plan.Relation)
		if !ok || !readsStream(n) {
			return n
		}
		leaf := *relation.Table.(*Leaf)
		leaf.EventTime, leaf.Delay, leaf.isTimedAbove = -1, delay, true
		return plan.Edit(relation, func(r *plan.Relation) { r.Table = &leaf })
	})
}

// observing returns a condition that is always true, and notes the latest event time in some inputs.
func observing(n *plan.EventTimeWatermark, inputs []*input) plan.Expr {
	body := fn.Body{Loop: func(in fn.Input, out *vec.Vector) error {
		for _, timed := range inputs {
			timed.observe(in.Args[0], 0) // their scans count the rows
		}
		for row := range in.Len {
			out.Set(row, true)
		}
		return nil
	}}
	def := &fn.Def{Name: "watermark", Impl: func(*plan.Call) fn.Body { return body }}
	delay := time.Duration(n.Delay) * time.Microsecond
	return &plan.Call{
		Origin: n.Origin,
		Fn:     def,
		Name:   def.Name,
		Args:   []plan.Expr{n.Time, &plan.Literal{Value: delay.String(), T: types.String}},
		T:      types.Boolean,
		Null:   plan.NeverNull,
		Traits: plan.Traits{Name: def.Name, Random: true, Observing: true},
	}
}
