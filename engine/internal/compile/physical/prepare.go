package physical

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
)

var preparation = rule.Executor{Phase: "preparation", Batches: []rule.Batch{
	{Name: "Preparations", Strategy: rule.Once, Rules: []rule.Rule{ensureRequirements, collapseCodegenStages}},
}}

var ensureRequirements = rule.Rule{
	Name: "EnsureRequirements", Required: true,
	Doc: "Adds the exchanges and sorts that give each operator its input in the form that it needs.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return plan.UpWithSubqueries(root, rule.Polling(c, withRequirements))
	},
}

func withRequirements(n plan.Node) plan.Node {
	over := func(child plan.Node) plan.Node { return n.WithChildren([]plan.Node{child}) }
	switch n := n.(type) {
	case *Join:
		return joinRequirements(n)
	case *HashAggregate:
		switch {
		case !n.Partial && len(n.Groups) > 0:
			return over(&Exchange{Distribution: HashPartitioned, Keys: n.Groups, Child: n.Child})
		case !n.Partial || dependsOnOrder(n):
			return over(inOrder(n.Child))
		}
	case *plan.Window:
		return over(sorted(n.Child, n.Spec().Partition, n.Spec().Order))
	case *plan.GlobalLimit, *plan.Offset, *plan.Sample:
		return over(inOrder(n.Children()[0]))
	default:
		// A random sequence is drawn once, over the rows in their order.
		if len(n.Children()) == 1 && !plan.Deterministic(n.Exprs()...) && !onlyObserves(n) {
			return over(inOrder(n.Children()[0]))
		}
	}
	return n
}

func onlyObserves(n plan.Node) bool {
	filter, ok := n.(*plan.Filter)
	return ok && plan.TraitsOf(filter.Cond).Observing
}

func dependsOnOrder(n *HashAggregate) bool {
	isOrderSensitive := func(call *plan.AggCall) bool { return call.Call.Traits.OrderSensitive }
	return !plan.Deterministic(n.Groups...) || slices.ContainsFunc(plan.AggregateCalls(n.Outputs), isOrderSensitive)
}

func inOrder(n plan.Node) plan.Node {
	switch n.(type) {
	case *plan.GlobalLimit, *plan.Offset, *plan.OneRowRelation, *LocalTableScan:
		return n
	default:
		return &Exchange{Distribution: SinglePartition, Child: n}
	}
}

func sorted(n plan.Node, keys []plan.Expr, then []*plan.SortOrder) plan.Node {
	sort := &plan.Sort{Child: n}
	for _, key := range keys {
		sort.Order = append(sort.Order, plan.Ascending(key))
	}
	sort.Order = append(sort.Order, then...)
	return sort
}

func joinRequirements(n *Join) plan.Node {
	m := n.Matching()
	sides := n.Children()
	build, keys := 1, m.Right
	if n.BuildLeft {
		build, keys = 0, m.Left
	}
	switch n.Algorithm {
	case SortMerge:
		sides[0], sides[1] = sorted(sides[0], m.Left, nil), sorted(sides[1], m.Right, nil)
	case ShuffledHash:
		sides[build] = &Exchange{Distribution: HashPartitioned, Keys: keys, Child: sides[build]}
	default:
		sides[build] = &Exchange{Distribution: Broadcast, Keys: keys, Child: sides[build]}
	}
	return n.WithChildren(sides)
}

var collapseCodegenStages = rule.Rule{
	Name: "CollapseCodegenStages", Required: true,
	Doc: "Fuses the operators between two exchanges into one pipeline, marked *(n), " +
		"which a batch passes through while it is in the CPU's cache.",
	Apply: func(_ *rule.Ctx, root plan.Node) plan.Node {
		var f fuser
		return f.fuse(root, new(int))
	},
}

// fuser numbers pipelines in the order in which they start.
type fuser struct{ last int }

// fuse marks n as part of a pipeline, whose number is zero until its source is reached.
func (f *fuser) fuse(n plan.Node, pipeline *int) plan.Node {
	apart := func(n plan.Node) plan.Node { return f.fuse(n, new(int)) }
	n = plan.MapSubqueries(n, apart)
	switch node := n.(type) {
	case *Exchange, *plan.Write, *plan.Union, *plan.WithCTE, *plan.CTERelationDef, *plan.UnionLoop:
		return tree.MapChildren(n, apart)
	case *plan.Sort, *TakeOrdered:
		n = tree.MapChildren(n, apart)
	case *Join:
		sides := node.Children()
		build := 1
		if node.BuildLeft {
			build = 0
		}
		sides[build] = apart(sides[build])
		sides[1-build] = f.fuse(sides[1-build], pipeline)
		n = n.WithChildren(sides)
	default:
		n = tree.MapChildren(n, func(child plan.Node) plan.Node { return f.fuse(child, pipeline) })
	}
	if *pipeline == 0 {
		f.last++
		*pipeline = f.last
	}
	return &Fused{Node: n, Pipeline: *pipeline}
}
