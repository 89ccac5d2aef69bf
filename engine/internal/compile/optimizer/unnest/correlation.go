// Package unnest turns subqueries into joins. Only uncorrelated scalar subqueries outlive it.
//
// Most correlation is a few predicates, which PullupCorrelatedPredicates lifts to the top of the
// subquery, where they become the join's condition. Any other subquery is run once for each
// distinct value of its arguments, as a dependent join (Neumann and Kemper, "Unnesting Arbitrary Queries").
package unnest

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// NeedsJoin reports whether e, which may be nil, holds a subquery that must become a join.
func NeedsJoin(e plan.Expr) bool { return holds(e, becomesJoin) }

func becomesJoin(sub *plan.Subquery) bool { return sub.Kind != plan.Scalar || len(sub.Params) > 0 }

func holds(e plan.Expr, match func(*plan.Subquery) bool) bool {
	return e != nil && tree.Any(e, func(e plan.Expr) bool {
		sub, ok := e.(*plan.Subquery)
		return ok && match(sub)
	})
}

// params is the parameters of one subquery.
type params []*plan.Attribute

// position returns which parameter e refers to, or -1.
func (p params) position(e plan.Expr) int {
	if ref, ok := e.(*plan.OuterRef); ok {
		return plan.IndexOf(p, ref.Attr.ID)
	}
	return -1
}

func (p params) inExpr(e plan.Expr) bool {
	return tree.Any(e, func(e plan.Expr) bool { return p.position(e) >= 0 })
}

func (p params) inNode(n plan.Node) bool { return slices.ContainsFunc(n.Exprs(), p.inExpr) }

func (p params) inPlan(n plan.Node) bool { return len(p) > 0 && tree.Any(n, p.inNode) }

// bind returns a function that puts values in place of the parameters.
func (p params) bind(values []plan.Expr) func(plan.Expr) plan.Expr {
	return func(e plan.Expr) plan.Expr {
		return tree.Up(e, func(e plan.Expr) plan.Expr {
			if i := p.position(e); i >= 0 {
				return values[i]
			}
			return e
		})
	}
}

// DropUnusedParams returns sub without the parameters that its plan no longer refers to.
func DropUnusedParams(sub *plan.Subquery) *plan.Subquery {
	var used []*plan.Attribute
	var args []plan.Expr
	for i, param := range sub.Params {
		if (params{param}).inPlan(sub.Plan) {
			used, args = append(used, param), append(args, sub.Args[i])
		}
	}
	if len(used) == len(sub.Params) {
		return sub
	}
	return plan.Edit(sub, func(sub *plan.Subquery) { sub.Params, sub.Args = used, args })
}
