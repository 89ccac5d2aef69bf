package optimizer

import (
	"matchbook/engine/internal/compile/optimizer/joinorder"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var costBasedJoinReorder = costBased("CostBasedJoinReorder",
	"Joins tables in the order that statistics say keeps the intermediate results smallest.",
	joinorder.Reorder)

// costBased returns a rule that applies f to the query and to each of its subqueries.
func costBased(name, doc string, f func(*rule.Ctx, *estimate.Estimator, plan.Node) plan.Node) rule.Rule {
	return rule.Rule{Name: name, Doc: doc, Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		estimator := estimate.New(root)
		return eachQuery(root, func(query plan.Node) plan.Node { return f(c, estimator, query) })
	}}
}

// inSubqueriesToo returns a batch whose rules also rewrite the plans of subqueries.
func inSubqueriesToo(batch rule.Batch) rule.Batch {
	batch.Rules = slice.Map(batch.Rules, func(r rule.Rule) rule.Rule {
		apply := r.Apply
		r.Apply = func(c *rule.Ctx, root plan.Node) plan.Node {
			return eachQuery(root, func(query plan.Node) plan.Node { return apply(c, query) })
		}
		return r
	})
	return batch
}

func eachQuery(root plan.Node, f func(plan.Node) plan.Node) plan.Node {
	return f(tree.Up(root, func(n plan.Node) plan.Node {
		return plan.MapSubqueries(n, func(query plan.Node) plan.Node { return eachQuery(query, f) })
	}))
}
