package session

import (
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// storing is what a write does to its values. The second argument of "fit length" has the column's type,
// and is NULL if that is nested.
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
}, {
	Name:     "raise violation", // of a table's rule, with a class and a message
	Hidden:   true,
	Args:     fn.Args(types.String, types.String),
	Result:   fn.Returns(types.Null),
	Spelling: func(_ *plan.Call, args []string, _ plan.Style) string { return "raise_error(" + args[0] + ")" },
	Impl: fn.BoxedWithNulls(func(args []any) (any, error) {
		return nil, sqlerr.New(args[0].(string), "%s", args[1])
	}),
}}

// NextIdentity returns the function that gives each row the next number of a sequence.
func NextIdentity(sequence *source.Sequence) *fn.Def {
	fill := func(_ fn.Input, out *vec.Vector) error { return sequence.Fill(vec.Values[int64](out)) }
	return &fn.Def{
		Name:   "next_identity",
		Result: fn.Returns(types.Long),
		Random: true,
		Impl:   func(*plan.Call) fn.Body { return fn.Body{Total: true, CanFail: true, Loop: fill} },
	}
}

func appendChar(b []byte, s string, char *types.Type) ([]byte, error) {
	s, err := cast.TrimToLength(s, char)
	b = append(b, s...)
	for range char.Length - utf8.RuneCountInString(s) {
		b = append(b, ' ')
	}
	return b, err
}
