package explain

import (
	"maps"
	"slices"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
)

// pipelines gathers the operators of a physical plan by the numbers that mark them.
type pipelines struct {
	explainer
	numbered map[int]*backend.Pipeline
}

func (x explainer) pipelines(root plan.Node) (list []backend.Pipeline) {
	all := pipelines{explainer: x, numbered: map[int]*backend.Pipeline{}}
	all.add(root)
	for _, number := range slices.Sorted(maps.Keys(all.numbered)) {
		p := all.numbered[number]
		slices.Sort(p.After)
		p.After = slices.Compact(p.After)
		list = append(list, *p)
	}
	return list
}

func (x explainer) pipelinePart(operator plan.Node) backend.PipelinePart {
	label := line(plan.Parts(operator))
	x.redact(label)
	loops := slice.Map(loopsOf(operator), x.scope.Settings.RedactedPlan)
	places := x.sources.places(x.originOf(operator))
	return backend.PipelinePart{Operator: label.Text, Marks: label.Marks, Places: places, Loops: loops}
}

// add records n and all below it, and returns the pipelines that give n's rows.
func (all pipelines) add(n plan.Node) []int {
	var inputs []int
	for _, inner := range plan.Subqueries(n) {
		inputs = append(inputs, all.add(inner.Plan)...)
	}
	for _, child := range n.Children() {
		inputs = append(inputs, all.add(child)...)
	}
	operator := physical.Operator(n)
	part := all.pipelinePart(operator)
	fused, ok := n.(*physical.Fused)
	if !ok {
		switch operator.(type) {
		case *physical.Exchange, *plan.Write: // the sink of its input's pipelines
			for _, number := range inputs {
				all.numbered[number].Parts = append(all.numbered[number].Parts, part)
			}
		}
		return inputs
	}
	if all.numbered[fused.Pipeline] == nil {
		all.numbered[fused.Pipeline] = &backend.Pipeline{Number: fused.Pipeline}
	}
	p := all.numbered[fused.Pipeline]
	p.Parts = append(p.Parts, part)
	p.After = append(p.After, slices.DeleteFunc(inputs, func(number int) bool { return number == p.Number })...)
	return []int{p.Number}
}

// loopsOf lists the vector loops of what an operator computes for each input row.
func loopsOf(n plan.Node) []string {
	var input []*plan.Attribute
	for _, child := range n.Children() {
		input = append(input, child.Output()...)
	}
	if len(plan.Subqueries(n)) > 0 {
		return []string{"compiled once its subqueries have given their values"}
	}
	switch n := n.(type) {
	case *plan.Filter:
		return eval.ListFilter(n.Cond, input)
	case *physical.Join:
		m := n.Matching()
		return append(eval.List(slices.Concat(m.Left, m.Right), input), eval.ListFilter(m.Rest, input)...)
	case *physical.HashAggregate:
		if !n.Partial {
			return nil
		}
		operands := slices.Clone(n.Groups)
		for _, call := range plan.AggregateCalls(n.Outputs) {
			operands = append(operands, call.Children()...)
		}
		return eval.List(operands, input)
	case *plan.Project, *plan.Expand, *plan.Generate, *plan.Sort, *physical.TakeOrdered:
		return eval.List(n.Exprs(), input)
	default:
		return nil
	}
}
