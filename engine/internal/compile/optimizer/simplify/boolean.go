package simplify

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

var booleanSimplification = rule.Exprs("BooleanSimplification",
	"Drops true and false from AND and OR, moves NOT inwards, and takes out the terms that all alternatives share.",
	func(_ *rule.Ctx, e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.And:
			return conjunction.simplify(e, e.Left, e.Right, disjunction)
		case *plan.Or:
			return disjunction.simplify(e, e.Left, e.Right, conjunction)
		case *plan.Not:
			if negated := negate(e.Child); negated != nil {
				return negated
			}
		}
		return e
	})

// connective is AND or OR, whose laws mirror each other.
type connective struct {
	neutral bool
	terms   func(plan.Expr) []plan.Expr
	join    func(...plan.Expr) plan.Expr
}

var (
	conjunction = connective{true, plan.Conjuncts, plan.AllOf}
	disjunction = connective{false, plan.Disjuncts, plan.AnyOf}
)

func (op connective) simplify(e, left, right plan.Expr, dual connective) plan.Expr {
	switch {
	case isConstant(left, op.neutral), isConstant(right, !op.neutral):
		return right
	case isConstant(right, op.neutral), isConstant(left, !op.neutral):
		return left
	}

	leftTerms, rightTerms := dual.terms(left), dual.terms(right)
	onRight := plan.ListOf(rightTerms)
	shared, leftTerms := slice.Split(leftTerms, func(term plan.Expr) bool {
		return onRight.Contains(term) && plan.Deterministic(term)
	})
	if len(shared) == 0 {
		return e
	}
	rightTerms = slices.DeleteFunc(rightTerms, plan.ListOf(shared).Contains)
	if len(leftTerms) == 0 || len(rightTerms) == 0 {
		return dual.join(shared...)
	}

	rest := op.join(dual.join(leftTerms...), dual.join(rightTerms...))
	// A term that can fail must stay behind those that guarded it.
	failing, safe := slice.Split(shared, func(term plan.Expr) bool { return plan.CanFail(term) })
	return dual.join(slices.Concat(safe, []plan.Expr{rest}, failing)...)
}

var opposites = map[plan.Op]plan.Op{plan.Lt: plan.Ge, plan.Le: plan.Gt, plan.Gt: plan.Le, plan.Ge: plan.Lt}

// negate returns NOT e without a NOT at its top, or nil if there is no such form.
func negate(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Not:
		return e.Child
	case *plan.IsNull:
		return &plan.IsNull{Origin: e.Origin, Child: e.Child, Negated: !e.Negated}
	case *plan.And:
		return &plan.Or{Origin: e.Origin, Left: not(e.Left), Right: not(e.Right)}
	case *plan.Or:
		return &plan.And{Origin: e.Origin, Left: not(e.Left), Right: not(e.Right)}
	case *plan.Compare:
		if op, ok := opposites[e.Op]; ok {
			return &plan.Compare{Origin: e.Origin, Op: op, Left: e.Left, Right: e.Right}
		}
	}
	return nil
}

func not(e plan.Expr) plan.Expr {
	if negated := negate(e); negated != nil {
		return negated
	}
	return &plan.Not{Origin: plan.Origin{At: e.Span()}, Child: e}
}

var simplifyConditionals = rule.Exprs("SimplifyConditionals",
	"Drops the branches of CASE and IF that can never be taken.",
	func(_ *rule.Ctx, e *plan.Case) plan.Expr {
		otherwise := e.Else
		var branches []plan.Branch
		for _, b := range e.Branches {
			if isConstant(b.When, true) {
				otherwise = b.Then
				break
			}
			if !isConstant(b.When, false) && !isNull(b.When) {
				branches = append(branches, b)
			}
		}

		switch {
		case len(branches) == 0 && otherwise == nil:
			return build.Null(e)
		case len(branches) == 0:
			return otherwise
		case len(branches) < len(e.Branches):
			return &plan.Case{Origin: e.Origin, Branches: branches, Else: otherwise}
		case len(branches) == 1 && isConstant(branches[0].Then, true) && isConstant(otherwise, false):
			return isTrue(branches[0].When)
		default:
			return e
		}
	})

func isTrue(condition plan.Expr) plan.Expr {
	if !condition.Nullable() {
		return condition
	}
	return &plan.Compare{Op: plan.EqNullSafe, Left: condition, Right: plan.Lit(true, types.Boolean)}
}
