package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var replaceIntersectWithSemiJoin = rule.Up("ReplaceIntersectWithSemiJoin",
	"Runs INTERSECT as a semi join on all columns.",
	func(c *rule.Ctx, n *plan.Intersect) plan.Node {
		join := &plan.Join{Origin: n.Origin, Kind: plan.LeftSemi, Left: n.Left, Right: n.Right}
		return setOperationAsJoin(c, join, n.All)
	}).Require()

var replaceExceptWithAntiJoin = rule.Up("ReplaceExceptWithAntiJoin",
	"Runs EXCEPT as an anti join on all columns.",
	func(c *rule.Ctx, n *plan.Except) plan.Node {
		join := &plan.Join{Origin: n.Origin, Kind: plan.LeftAnti, Left: n.Left, Right: n.Right}
		return setOperationAsJoin(c, join, n.All)
	}).Require()

// setOperationAsJoin completes join. For ALL it numbers the copies of each row,
// so that each cancels or meets one other.
func setOperationAsJoin(c *rule.Ctx, join *plan.Join, all bool) plan.Node {
	output := join.Left.Output()
	if all {
		join.Left, _ = build.RowNumber(c, join.Left, output, nil)
		join.Right, _ = build.RowNumber(c, join.Right, join.Right.Output(), nil)
	}
	join.Cond = plan.AllOf(build.Matching(plan.EqNullSafe, join.Left.Output(), join.Right.Output())...)
	if all {
		return build.Select(join, output)
	}
	return &plan.Distinct{Origin: join.Origin, Child: join}
}

var replaceDistinctWithAggregate = rule.Up("ReplaceDistinctWithAggregate",
	"Runs DISTINCT as a grouping by all columns.",
	func(_ *rule.Ctx, n *plan.Distinct) plan.Node {
		aggregate := build.Distinct(n.Child, n.Output())
		aggregate.Origin = n.Origin
		return aggregate
	}).Require()

var combineUnions = rule.Down("CombineUnions",
	"Flattens nested unions into one.",
	func(_ *rule.Ctx, n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Union:
			return flattenUnion(n, false)
		case *plan.Distinct:
			if union, ok := n.Child.(*plan.Union); ok {
				return build.Over(n, flattenUnion(union, true))
			}
		}
		return n
	})

func flattenUnion(n *plan.Union, distinct bool) plan.Node {
	if inputs := appendUnionInputs(nil, n, distinct); len(inputs) > len(n.Inputs) {
		return n.WithChildren(inputs)
	}
	return n
}

func appendUnionInputs(inputs []plan.Node, n plan.Node, distinct bool) []plan.Node {
	if inner, ok := n.(*plan.Distinct); ok && distinct {
		n = inner.Child
	}
	union, ok := n.(*plan.Union)
	if !ok {
		return append(inputs, n)
	}
	for _, input := range union.Inputs {
		inputs = appendUnionInputs(inputs, input, distinct)
	}
	return inputs
}

var pushProjectionThroughUnion = rule.Down("PushProjectionThroughUnion",
	"Computes columns inside each branch of a union, where other rules can reach them.",
	func(c *rule.Ctx, p *plan.Project) plan.Node {
		union, ok := p.Child.(*plan.Union)
		if !ok || len(p.List) == 0 {
			return p
		}
		if !plan.Deterministic(p.List...) || slices.ContainsFunc(p.List, tree.Has[*plan.Subquery, plan.Expr]) {
			return p
		}

		output := union.Inputs[0].Output()
		inputs := slice.Map(union.Inputs, func(input plan.Node) plan.Node {
			columns := build.Pairing(output, input.Output())
			list := build.SubstituteAll(p.List, columns)
			for i, e := range list {
				if alias, ok := e.(*plan.Alias); ok && input != union.Inputs[0] {
					list[i] = c.IDs.Alias(alias.Child, alias.Name)
				}
			}
			return &plan.Project{Origin: p.Origin, List: list, Child: input}
		})
		return union.WithChildren(inputs)
	})
