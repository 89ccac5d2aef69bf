package optimizer

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var eliminateLimits = rule.Down("EliminateLimits",
	"Merges adjacent limits, and drops one that its input cannot exceed.",
	func(_ *rule.Ctx, outer *plan.GlobalLimit) plan.Node {
		input := belowLimit(outer)
		if plan.Count(outer.N) == 0 {
			return build.Empty(outer)
		}
		if plan.MaxRows(input) <= float64(plan.Count(outer.N)) {
			return input
		}
		if inner, ok := input.(*plan.GlobalLimit); ok {
			return plan.Limit(outer.Origin, outer.N, belowLimit(inner))
		}
		return outer
	})

func belowLimit(n *plan.GlobalLimit) plan.Node {
	if local, ok := n.Child.(*plan.LocalLimit); ok && plan.Count(local.N) >= plan.Count(n.N) {
		return local.Child
	}
	return n.Child
}

var limitPushDown = rule.Down("LimitPushDown",
	"Lets each branch of a union, and the kept side of an outer join, stop once it has given enough rows.",
	func(_ *rule.Ctx, limit *plan.LocalLimit) plan.Node {
		return build.Over(limit, limitInputs(limit.Child, limit))
	})

func limitInputs(n plan.Node, limit *plan.LocalLimit) plan.Node {
	limited := func(input plan.Node) plan.Node {
		if stopsAfter(input) <= float64(plan.Count(limit.N)) {
			return input
		}
		return build.Over(limit, input)
	}
	switch n := n.(type) {
	case *plan.Union:
		return tree.MapChildren[plan.Node](n, limited)
	case *plan.Project:
		return build.Over(n, limitInputs(n.Child, limit))
	case *plan.Join:
		return tree.MapChildren[plan.Node](n, func(input plan.Node) plan.Node {
			if n.Kind == plan.LeftOuter && input == n.Left || n.Kind == plan.RightOuter && input == n.Right {
				return limited(input)
			}
			return input
		})
	default:
		return n
	}
}

func stopsAfter(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.LocalLimit:
		return min(float64(plan.Count(n.N)), plan.MaxRows(n))
	case *plan.Project:
		return stopsAfter(n.Child)
	default:
		return plan.MaxRows(n)
	}
}

var optimizeOneRowPlan = rule.Up("OptimizeOneRowPlan",
	"Drops the sorting of at most one row.",
	func(_ *rule.Ctx, sort *plan.Sort) plan.Node {
		if plan.MaxRows(sort.Child) <= 1 {
			return sort.Child
		}
		return sort
	})

var eliminateSorts = rule.Down("EliminateSorts",
	"Drops a sort whose order nothing above it can see, and keys that are constant.",
	func(_ *rule.Ctx, n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Sort:
			return simplifySort(n)
		case *plan.Join:
			if plan.Deterministic(n.Cond) {
				return tree.MapChildren[plan.Node](n, unsorted)
			}
		case *plan.Aggregate:
			if plan.Deterministic(n.Exprs()...) && slice.All(plan.AggregateCalls(n.Outputs), ignoresOrder) {
				return build.Over(n, unsorted(n.Child))
			}
		}
		return n
	})

func simplifySort(n *plan.Sort) plan.Node {
	order := slice.Keep(n.Order, func(key *plan.SortOrder) bool { return !build.Is[*plan.Literal](key.Child) })
	switch {
	case len(order) == 0:
		return n.Child
	case len(order) < len(n.Order):
		return n.WithExprs(plan.Exprs(order))
	case n.Global && plan.Deterministic(n.Exprs()...):
		return build.Over(n, unsorted(n.Child))
	default:
		return n
	}
}

// ignoresOrder is false of sums of floating-point numbers too, whose rounding depends on the order.
func ignoresOrder(call *plan.AggCall) bool {
	return !call.Call.Traits.OrderSensitive && (!call.Type().IsFloating() || ignoresDuplicates(call))
}

// unsorted returns n for a reader that does not depend on the order of its rows.
func unsorted(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		return unsorted(n.Child)
	case *plan.Project, *plan.Filter, *plan.RepartitionByExpression:
		if plan.Deterministic(n.Exprs()...) {
			return tree.MapChildren(n, unsorted)
		}
	}
	return n
}
