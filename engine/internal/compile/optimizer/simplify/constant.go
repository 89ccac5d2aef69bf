// Package simplify holds the optimizer's rules for expressions. None changes a value, though
// one may drop an operand that would have raised an error, as Spark's do.
package simplify

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Rules lists the package's rules in the order in which they run.
var Rules = []rule.Rule{
	nullPropagation, constantPropagation, optimizeIn, constantFolding, reorderAssociativeOperator,
	likeSimplification, booleanSimplification, simplifyConditionals, simplifyBinaryComparison,
	replaceNullWithFalseInPredicate, simplifyCasts, simplifyCaseConversionExpressions,
	unwrapCastInBinaryComparison, simplifyExtractValueOps, combineConcats,
}

var constantFolding = rule.Exprs("ConstantFolding",
	"Computes once, while planning, what does not depend on the row.", Fold)

// Fold returns the value of e if its operands are constants. What fails stays as it is:
// it raises its error only if a row reaches it.
func Fold(c *rule.Ctx, e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Literal, *plan.Attribute, *plan.Alias, *plan.SortOrder, *plan.Lambda:
		return e
	case *plan.Call:
		if fn.Of(e).Generator {
			return e
		}
	}
	isSettled := func(operand plan.Expr) bool {
		return build.Is[*plan.Literal](operand) || build.Is[*plan.Lambda](operand)
	}
	if !slice.All(e.Children(), isSettled) || !plan.Foldable(e) {
		return e
	}
	value, err := eval.Constant(c.Context, e)
	if err != nil {
		return e
	}
	return &plan.Literal{Origin: plan.Origin{At: e.Span()}, Value: value, T: e.Type(), Zone: c.Env.Zone}
}

var constantPropagation = rule.Up("ConstantPropagation",
	"Where a filter fixes a column to a constant, uses that constant in its other comparisons.",
	func(_ *rule.Ctx, f *plan.Filter) plan.Node {
		terms := plan.Conjuncts(f.Cond)
		constants := map[plan.ID]plan.Expr{}
		defining := map[plan.Expr]bool{}
		for _, term := range terms {
			if attr, value := fixedColumn(term); attr != nil && constants[attr.ID] == nil {
				constants[attr.ID] = value
				defining[term] = true
			}
		}

		terms, changed := tree.Map(terms, func(term plan.Expr) plan.Expr {
			if defining[term] || !build.Is[*plan.Compare](term) || tree.Has[*plan.Subquery](term) {
				return term
			}
			return plan.Substitute(term, constants)
		})
		if !changed {
			return f
		}
		return f.WithExprs([]plan.Expr{plan.AllOf(terms...)})
	})

func fixedColumn(term plan.Expr) (*plan.Attribute, *plan.Literal) {
	eq, ok := term.(*plan.Compare)
	if !ok || eq.Op != plan.Eq && eq.Op != plan.EqNullSafe {
		return nil, nil
	}
	_, operand, value := againstConstant(eq)
	attr, ok := operand.(*plan.Attribute)
	if !ok || !Interchangeable(attr.T) || !attr.T.Equal(value.T) {
		return nil, nil
	}
	return attr, value
}

// Interchangeable reports whether nothing can tell equal values of t apart, as it can 0.0 from -0.0.
func Interchangeable(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool { return t.IsFloating() || t.Collation != "" })
}

var reorderAssociativeOperator = rule.Exprs("ReorderAssociativeOperator",
	"Gathers the constants of a sum or a product of integers, so that they fold into one.",
	func(c *rule.Ctx, call *plan.Call) plan.Expr {
		if name := call.Traits.Name; name != "+" && name != "*" || len(call.Args) != 2 || !call.T.IsIntegral() {
			return call
		}
		// The operands have been gathered already, so any constant is last in its own chain.
		if !endsInConstant(call.Args[0], call) && !endsInConstant(call.Args[1], call) {
			return call
		}

		constants, others := slice.Split(appendOperands(nil, call, call), build.Is[*plan.Literal])
		isGathered := len(constants) == 1 && constants[0] == call.Args[1]
		if len(constants) == 0 || len(others) == 0 || isGathered || !plan.Deterministic(call) {
			return call
		}
		constant := tree.Up(chain(call, constants), func(e plan.Expr) plan.Expr { return Fold(c, e) })
		if !build.Is[*plan.Literal](constant) {
			return call
		}
		return chain(call, append(others, constant))
	})

// sameOperator returns e if it continues the chain of top.
func sameOperator(e plan.Expr, top *plan.Call) (*plan.Call, bool) {
	call, ok := e.(*plan.Call)
	return call, ok && call.Fn == top.Fn && call.Env.Mode == top.Env.Mode && call.T.Equal(top.T) && len(call.Args) == 2
}

func endsInConstant(e plan.Expr, top *plan.Call) bool {
	if call, ok := sameOperator(e, top); ok {
		e = call.Args[1]
	}
	return build.Is[*plan.Literal](e)
}

func appendOperands(operands []plan.Expr, e plan.Expr, top *plan.Call) []plan.Expr {
	if call, ok := sameOperator(e, top); ok {
		return appendOperands(appendOperands(operands, call.Args[0], top), call.Args[1], top)
	}
	return append(operands, e)
}

func chain(operator *plan.Call, operands []plan.Expr) plan.Expr {
	result := operands[0]
	for _, operand := range operands[1:] {
		result = operator.WithChildren([]plan.Expr{result, operand})
	}
	return result
}

// isConstant reports whether e is the literal true, false or nil.
func isConstant(e plan.Expr, value any) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Value == value
}

func isNull(e plan.Expr) bool { return isConstant(e, nil) }
