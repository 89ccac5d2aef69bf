// Package build makes the small pieces of plan that the optimizer's rules put together.
package build

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function"
	"matchbook/engine/types"
)

// Filter returns the rows of child that satisfy every term.
func Filter(child plan.Node, terms ...plan.Expr) plan.Node {
	if len(terms) == 0 {
		return child
	}
	return &plan.Filter{Origin: plan.Origin{At: terms[0].Span()}, Cond: plan.AllOf(terms...), Child: child}
}

// Select returns exactly the given columns of child.
func Select(child plan.Node, attrs []*plan.Attribute) plan.Node {
	if SameColumns(child.Output(), attrs) {
		return child
	}
	return &plan.Project{List: plan.Exprs(attrs), Child: child}
}

// Extend returns child with further columns, and references to them.
func Extend(child plan.Node, named ...plan.Expr) (plan.Node, []*plan.Attribute) {
	return &plan.Project{List: append(plan.Exprs(child.Output()), named...), Child: child}, plan.ToAttributes(named)
}

// Distinct returns each combination of the given columns of child once.
func Distinct(child plan.Node, attrs []*plan.Attribute) *plan.Aggregate {
	return &plan.Aggregate{Groups: plan.Unique(plan.Exprs(attrs)), Outputs: plan.Exprs(attrs), Child: child}
}

// Over returns a unary operator with another input.
func Over(n, child plan.Node) plan.Node {
	if n.Children()[0] == child {
		return n
	}
	return n.WithChildren([]plan.Node{child})
}

// Empty returns no rows, with the columns of n.
func Empty(n plan.Node) plan.Node { return &plan.LocalRelation{Attrs: n.Output()} }

// Define returns e under the name and the id of a column.
func Define(column *plan.Attribute, e plan.Expr) plan.Expr {
	if attr, ok := e.(*plan.Attribute); ok && attr.ID == column.ID {
		return attr
	}
	return &plan.Alias{Origin: column.Origin, Child: e, Name: column.Name, ID: column.ID}
}

// Definitions returns what each Alias among named stands for.
func Definitions(named []plan.Expr) map[plan.ID]plan.Expr {
	definitions := make(map[plan.ID]plan.Expr, len(named))
	for _, e := range named {
		if alias, ok := e.(*plan.Alias); ok {
			definitions[alias.ID] = alias.Child
		}
	}
	return definitions
}

// Pairing maps each column of from to the expression in the same position.
func Pairing[E plan.Expr](from []*plan.Attribute, to []E) map[plan.ID]plan.Expr {
	pairs := make(map[plan.ID]plan.Expr, len(from))
	for i, a := range from {
		pairs[a.ID] = to[i]
	}
	return pairs
}

// SubstituteAll is plan.Substitute for each of exprs.
func SubstituteAll(exprs []plan.Expr, definitions map[plan.ID]plan.Expr) []plan.Expr {
	return slice.Map(exprs, func(e plan.Expr) plan.Expr { return plan.Substitute(e, definitions) })
}

// Matching returns the comparisons of two lists, position by position.
func Matching[L, R plan.Expr](op plan.Op, left []L, right []R) []plan.Expr {
	terms := make([]plan.Expr, len(left))
	for i := range terms {
		terms[i] = &plan.Compare{Op: op, Left: left[i], Right: right[i]}
	}
	return terms
}

// Null returns NULL in the type of e.
func Null(e plan.Expr) plan.Expr { return plan.Lit(nil, e.Type()) }

// Int returns an INT constant.
func Int(n int) plan.Expr { return plan.Lit(int32(n), types.Int) }

// Call binds a built-in function. If that fails, so does the rule, and the result is a placeholder.
func Call(c *rule.Ctx, name string, args ...plan.Expr) plan.Expr {
	call, err := function.Call(c.Context, c.Env, name, args...)
	if err != nil {
		c.Fail(err)
		return plan.Lit(nil, types.Null)
	}
	return call
}

// RowNumber returns child with a column that counts the rows of each partition from one.
func RowNumber(
	c *rule.Ctx, child plan.Node, partition []*plan.Attribute, order []*plan.SortOrder,
) (plan.Node, *plan.Attribute) {
	counter, ok := Call(c, "row_number").(*plan.AggCall)
	if !ok {
		return child, c.IDs.Attribute("row", types.Int, false)
	}

	frame := &plan.Frame{
		Rows:  true,
		Lower: plan.Bound{Kind: plan.UnboundedPreceding},
		Upper: plan.Bound{Kind: plan.CurrentRow},
	}
	spec := plan.WindowSpec{Partition: plan.Exprs(partition), Order: order, Frame: frame}
	number := c.IDs.Alias(&plan.WindowCall{Fn: counter, Spec: spec}, "row")
	return &plan.Window{Calls: []plan.Expr{number}, Child: child}, number.Attribute()
}

// SameColumns reports whether a and b are the same columns in the same order.
func SameColumns(a, b []*plan.Attribute) bool {
	return slices.EqualFunc(a, b, func(x, y *plan.Attribute) bool { return x.ID == y.ID })
}

// Is reports whether an expression is of type E.
func Is[E plan.Expr](e plan.Expr) bool {
	_, ok := e.(E)
	return ok
}
