package session

import (
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// storing is what a write does to its values. The second argument has the column's type, and is NULL
// if that is nested.
var storing = []*fn.Def{{
	Name:   "fit length",
	Hidden: true,
	Args:   fn.Args(fn.Any, fn.Any),
	Result: fn.SameAs(0),
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		bounded := c.Args[1].Type()
		switch {
		case bounded.IsNested():
			return fn.BoxedWithNulls(func(args []any) (any, error) { return cast.Fit(args[0], bounded) })
		case bounded.Bound == types.CharBound:
			return fn.Append2(func(b []byte, s, _ string) ([]byte, error) { return appendChar(b, s, bounded) })
		default:
			return fn.Checked1(func(s string) (string, error) { return cast.TrimToLength(s, bounded) })
		}
	}),
	Spelling: func(c *plan.Call, args []string, _ plan.Style) string {
		return "fit_length(" + args[0] + " as " + c.Args[1].Type().String() + ")"
	},
}}

func appendChar(b []byte, s string, char *types.Type) ([]byte, error) {
	s, err := cast.TrimToLength(s, char)
	b = append(b, s...)
	for range char.Length - utf8.RuneCountInString(s) {
		b = append(b, ' ')
	}
	return b, err
}
