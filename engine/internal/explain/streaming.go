package explain

import (
	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/run/stream"
)

// streamingPlan returns the physical plans of a streaming query's parts, each below the operator that runs it.
func (x explainer) streamingPlan(analyzed plan.Node) (*backend.Node, error) {
	program, err := stream.Compile(analyzed, x.execution.Rules().IDs)
	if err != nil {
		return nil, err
	}
	o := streamOutliner{explainer: x}
	root, err := rule.Guard(func() *backend.Node { return o.part(program.Root) })
	if err != nil {
		return nil, err
	}
	return root, o.err
}

// streamOutliner outlines the parts of a streaming query, and keeps the error of one that cannot be planned.
type streamOutliner struct {
	explainer
	err error
}

func (o *streamOutliner) part(logical plan.Node) *backend.Node {
	root, err := o.execution.PlanPart(logical)
	if err != nil {
		o.err = err
		return nil
	}
	return o.newOutliner(o.replaceSlot).of(root)
}

// replaceSlot shows, in place of the scan of a slot, the operator that fills it.
func (o *streamOutliner) replaceSlot(n plan.Node, out *backend.Node) {
	scan, ok := physical.Operator(n).(*physical.Scan)
	if !ok {
		return
	}
	slot, ok := scan.Table.(*stream.Slot)
	if !ok {
		return
	}
	*out = *Operator(slot.Operator)
	for _, input := range slot.Inputs {
		out.Children = append(out.Children, o.part(input))
	}
}
