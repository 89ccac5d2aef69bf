package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var idempotentAggregates = []string{"min", "max", "bit_and", "bit_or", "bool_and", "bool_or", "collect_set"}

func ignoresDuplicates(call *plan.AggCall) bool {
	return call.Distinct || slices.Contains(idempotentAggregates, call.Call.Traits.Name)
}

var eliminateDistinct = rule.Exprs("EliminateDistinct",
	"Drops DISTINCT from an aggregate that repeated values cannot change.",
	func(_ *rule.Ctx, call *plan.AggCall) plan.Expr {
		if !call.Distinct || !slices.Contains(idempotentAggregates, call.Call.Traits.Name) {
			return call
		}
		return plan.Edit(call, func(call *plan.AggCall) { call.Distinct = false })
	})

var removeLiteralFromGroupExpressions = rule.Up("RemoveLiteralFromGroupExpressions",
	"Drops constants from GROUP BY, where they divide nothing.",
	func(_ *rule.Ctx, n *plan.Aggregate) plan.Node {
		constants, keys := slice.Split(n.Groups, plan.Foldable)
		if len(constants) == 0 || len(n.Groups) == 1 {
			return n
		}
		if len(keys) == 0 {
			keys = []plan.Expr{build.Int(0)} // with no key at all, no rows would give one
		}
		return plan.Edit(n, func(n *plan.Aggregate) { n.Groups = keys })
	})

var removeRepetitionFromGroupExpressions = rule.Up("RemoveRepetitionFromGroupExpressions",
	"Drops repeated keys from GROUP BY.",
	func(_ *rule.Ctx, n *plan.Aggregate) plan.Node {
		keys := plan.Unique(n.Groups)
		if len(keys) == len(n.Groups) {
			return n
		}
		return plan.Edit(n, func(n *plan.Aggregate) { n.Groups = keys })
	})

var removeRedundantAggregates = rule.Up("RemoveRedundantAggregates",
	"Drops a grouping that only removes duplicates, below another that ignores them.",
	func(_ *rule.Ctx, upper *plan.Aggregate) plan.Node {
		lower, ok := upper.Child.(*plan.Aggregate)
		if !ok || len(lower.Groups) == 0 || len(plan.AggregateCalls(lower.Outputs)) > 0 {
			return upper
		}
		isDeterministic := plan.Deterministic(upper.Exprs()...) && plan.Deterministic(lower.Outputs...)
		if !isDeterministic || !slice.All(plan.AggregateCalls(upper.Outputs), ignoresDuplicates) {
			return upper
		}
		return build.Over(upper, &plan.Project{Origin: lower.Origin, List: lower.Outputs, Child: lower.Child})
	})
