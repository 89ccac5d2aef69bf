package session

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
)

// storing is what a write does to its values. The second argument is a NULL of the column's type.
var storing = []*fn.Def{{
	Name:   "fit length",
	Hidden: true,
	Args:   fn.Args(fn.Any, fn.Any),
	Result: fn.SameAs(0),
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		bounded := c.Args[1].Type()
		return fn.BoxedWithNulls(func(args []any) (any, error) { return cast.Fit(args[0], bounded) })
	}),
	Spelling: func(c *plan.Call, args []string, _ plan.Style) string {
		return "fit_length(" + args[0] + " as " + c.Args[1].Type().String() + ")"
	},
}}
