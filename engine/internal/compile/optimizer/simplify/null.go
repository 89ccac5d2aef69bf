package simplify

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var nullPropagation = rule.Exprs("NullPropagation",
	"Settles what a NULL constant decides, and drops tests for NULL where there can be none.",
	func(_ *rule.Ctx, e plan.Expr) plan.Expr {
		if Strict(e) && slices.ContainsFunc(e.Children(), isNull) {
			return build.Null(e)
		}
		switch e := e.(type) {
		case *plan.IsNull:
			if !e.Child.Nullable() {
				return plan.Lit(e.Negated, types.Boolean)
			}
		case *plan.Compare:
			if _, operand, value := againstConstant(e); value != nil && value.Value == nil {
				return &plan.IsNull{Origin: e.Origin, Child: operand}
			}
		case *plan.Coalesce:
			return shortenCoalesce(e)
		case *plan.AggCall:
			return countRows(e)
		}
		return e
	})

// Strict reports whether e is NULL whenever one of its operands is.
func Strict(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Compare:
		return e.Op != plan.EqNullSafe
	case *plan.Call:
		return e.Traits.Strict && !fn.Of(e).Generator
	case *plan.Not, *plan.Cast, *plan.GetField:
		return true
	default:
		return false
	}
}

func shortenCoalesce(e *plan.Coalesce) plan.Expr {
	_, args := slice.Split(e.Args, isNull)
	if last := slices.IndexFunc(args, func(arg plan.Expr) bool { return !arg.Nullable() }); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return build.Null(e)
	case 1:
		return args[0]
	case len(e.Args):
		return e
	default:
		return e.WithChildren(args)
	}
}

func countRows(e *plan.AggCall) plan.Expr {
	args := e.Call.Args
	if e.Call.Traits.Name != "count" || e.Distinct || len(args) != 1 {
		return e
	}
	if !build.Is[*plan.Attribute](args[0]) || args[0].Nullable() {
		return e
	}
	return e.WithChildren(append([]plan.Expr{build.Int(1)}, e.Children()[1:]...))
}

var replaceNullWithFalseInPredicate = rule.Up("ReplaceNullWithFalseInPredicate",
	"Writes false for NULL in a condition, where they mean the same, so that other rules can simplify it.",
	func(_ *rule.Ctx, n plan.Node) plan.Node {
		switch n.(type) {
		case *plan.Filter, *plan.Join:
			return plan.MapExprs(n, nullAsFalse)
		default:
			return n
		}
	})

func nullAsFalse(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Literal:
		if e.Value == nil {
			return plan.False
		}
	case *plan.And, *plan.Or:
		return tree.MapChildren(e, nullAsFalse)
	case *plan.Case:
		if e.Else == nil {
			e = plan.Edit(e, func(e *plan.Case) { e.Else = plan.False })
		}
		return tree.MapChildren[plan.Expr](e, nullAsFalse)
	}
	return e
}
