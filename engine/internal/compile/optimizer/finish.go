package optimizer

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
)

// everywhere returns a rule that applies f to every node of type N, those of subqueries too.
func everywhere[N plan.Node](name, doc string, f func(*rule.Ctx, N) plan.Node) rule.Rule {
	return rule.Rule{Name: name, Doc: doc, Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return plan.UpWithSubqueries(root, func(n plan.Node) plan.Node {
			if n, ok := n.(N); ok {
				c.Poll()
				return f(c, n)
			}
			return n
		})
	}}
}

var finishAnalysis = everywhere("FinishAnalysis",
	"Removes what only name resolution needed, such as aliases and views, "+
		"and expands functions that are defined by others.",
	func(c *rule.Ctx, n plan.Node) plan.Node {
		n = plan.RewriteExprs(n, expandReplaced)
		if !c.Env.ANSI {
			n = plan.RewriteExprs(n, func(e plan.Expr) plan.Expr { return settleNullMembership(c, e) })
		}
		switch n := n.(type) {
		case *plan.SubqueryAlias:
			return n.Child
		case *plan.View:
			return n.Child
		case *plan.EventTimeWatermark: // a streaming query has taken out those that matter
			return n.Child
		case *plan.Aggregate:
			return pullOutGroupingExpressions(c, n)
		default:
			return n
		}
	}).Require()

func expandReplaced(e plan.Expr) plan.Expr {
	if replaced, ok := e.(*plan.Replaced); ok {
		return replaced.Impl
	}
	return e
}

// settleNullMembership keeps Spark's older meaning of NULL IN (query), which is NULL even if the query has no rows.
func settleNullMembership(c *rule.Ctx, e plan.Expr) plan.Expr {
	in, ok := e.(*plan.Subquery)
	if !ok || in.Kind != plan.InQuery || len(in.Values) != 1 || !plan.Foldable(in.Values[0]) {
		return e
	}
	if value, err := eval.Constant(c.Context, in.Values[0]); err == nil && value == nil {
		return build.Null(e)
	}
	return e
}

// pullOutGroupingExpressions computes keys below the aggregate. Otherwise a rule that rewrote
// an output could leave it no longer built of the keys.
func pullOutGroupingExpressions(c *rule.Ctx, n *plan.Aggregate) plan.Node {
	computed := plan.Unique(slice.Keep(n.Groups, func(key plan.Expr) bool {
		return !build.Is[*plan.Attribute](key) && !plan.Foldable(key)
	}))
	if len(computed) == 0 {
		return n
	}

	child, keys := build.Extend(n.Child, slice.Map(computed, func(key plan.Expr) plan.Expr {
		return c.IDs.Alias(plan.Unalias(key), "_groupingexpression")
	})...)
	positions := plan.ListOf(computed)
	useKey := func(e plan.Expr) (plan.Expr, bool) {
		if i := positions.Index(e); i >= 0 {
			return keys[i], true
		}
		return e, build.Is[*plan.AggCall](e)
	}
	return &plan.Aggregate{
		Origin: n.Origin, Child: child,
		Groups: slice.Map(n.Groups, func(key plan.Expr) plan.Expr { return tree.Replace(key, useKey) }),
		Outputs: slice.Map(n.Outputs, func(output plan.Expr) plan.Expr {
			return build.Define(plan.ToAttribute(output), tree.Replace(plan.Unalias(output), useKey))
		}),
	}
}

var eliminateResolvedHint = rule.Rule{
	Name: "EliminateResolvedHint", Required: true,
	Doc: "Hands each join hint to the nearest join above it, or to the subquery that will become that join.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		hinted := plan.UpWithSubqueries(root, rule.Polling(c, adoptHints))
		return plan.UpWithSubqueries(hinted, withoutHint)
	},
}

func withoutHint(n plan.Node) plan.Node {
	if hint, ok := n.(*plan.ResolvedHint); ok {
		return hint.Child
	}
	return n
}

func adoptHints(n plan.Node) plan.Node {
	n = plan.RewriteExprs(n, adoptSubqueryHint)
	join, ok := n.(*plan.Join)
	if !ok {
		return n
	}
	left, right := hintAbove(join.Left), hintAbove(join.Right)
	if left == "" && right == "" {
		return n
	}
	return plan.Edit(join, func(j *plan.Join) { j.LeftHint, j.RightHint = left, right })
}

func adoptSubqueryHint(e plan.Expr) plan.Expr {
	sub, ok := e.(*plan.Subquery)
	if !ok {
		return e
	}
	if hint := hintAbove(sub.Plan); hint != "" {
		return plan.Edit(sub, func(sub *plan.Subquery) { sub.Hint = hint })
	}
	return e
}

// hintAbove returns the first hint between n and the next operator that has several inputs.
func hintAbove(n plan.Node) plan.Strategy {
	if hint, ok := n.(*plan.ResolvedHint); ok {
		return hint.Strategy
	}
	if inputs := n.Children(); len(inputs) == 1 {
		return hintAbove(inputs[0])
	}
	return ""
}

func isHinted(j *plan.Join) bool { return j.LeftHint != "" || j.RightHint != "" }
