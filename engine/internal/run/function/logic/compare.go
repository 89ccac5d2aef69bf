// Package logic holds comparisons, Boolean operators and conditionals. Most bind to nodes of
// their own, which the optimizer and the evaluator know.
package logic

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(comparisons, connectives, conditionals)

var comparisons = []*fn.Def{
	comparison(plan.Eq, "Whether two values are equal.", fn.Examples{"4 = 4.0": "true", "'a' = NULL": "NULL"}, "=="),
	comparison(plan.EqNullSafe, "Whether two values are equal or both NULL.",
		fn.Examples{"7 <=> NULL": "false", "'a' <=> 'a'": "true"}),
	comparison(plan.Lt, "Whether the first value is less than the second.", fn.Examples{"'ant' < 'bee'": "true"}),
	comparison(plan.Le, "Whether the first value is at most the second.", fn.Examples{"3 <= 2.5": "false"}),
	comparison(plan.Gt, "Whether the first value is greater than the second.",
		fn.Examples{"array(1, 9) > array(1, 2)": "true"}),
	comparison(plan.Ge, "Whether the first value is at least the second.",
		fn.Examples{"DATE'2024-03-01' >= '2024-02-29'": "true"}),
	{
		Name:     "!=",
		Aliases:  []string{"<>"},
		Doc:      "Whether two values differ.",
		Examples: fn.Examples{"4 != 5": "true"},
		Args:     fn.Args(fn.Any, fn.Any),
		Inline:   true,
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("not", s.Call("=", s.Args...)) },
	},
	{
		Name:     "equal_null",
		Doc:      "Whether two values are equal or both NULL, as with <=>.",
		Examples: fn.Examples{"equal_null(8, 8)": "true", "equal_null(8, NULL)": "false"},
		Args:     fn.Args(fn.Any, fn.Any),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("<=>", s.Args...) },
	},
	{
		Name:     "between",
		Doc:      "Whether a value lies within two bounds, both included.",
		Examples: fn.Examples{"5 BETWEEN 5 AND 9": "true"},
		Args:     fn.Args(fn.Any, fn.Any, fn.Any),
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Let(s.Args[0], func(x plan.Expr) plan.Expr {
				return s.Call("and", s.Call(">=", x, s.Args[1]), s.Call("<=", x, s.Args[2]))
			})
		},
	},
	{
		Name:      "in",
		Doc:       "Whether a value equals one in a list. With no match, a NULL in the list makes the answer NULL.",
		Examples:  fn.Examples{"'b' IN ('a', 'b')": "true", "3 IN (1, NULL)": "NULL"},
		Args:      fn.Args(fn.Repeated(fn.Any)),
		Collation: fn.Compares,
		Inline:    true,
		Prepare: func(s *fn.Site) error {
			if slices.ContainsFunc(s.Args, func(item plan.Expr) bool { return !fn.SameShape(item.Type(), s.Type(0)) }) {
				s.Fail(s.Unify(s.Rules().Wider))
			}
			return s.RequireOrder(s.Type(0))
		},
		Rewrite: func(s *fn.Site) plan.Expr { return &plan.In{Origin: s.Origin, Value: s.Args[0], List: s.Args[1:]} },
	},
}

func comparison(op plan.Op, doc string, examples fn.Examples, aliases ...string) *fn.Def {
	return &fn.Def{
		Name:      string(op),
		Aliases:   aliases,
		Doc:       doc,
		Examples:  examples,
		Args:      fn.Args(fn.Any, fn.Any),
		Collation: fn.Compares,
		Inline:    true,
		Rewrite: func(s *fn.Site) plan.Expr {
			if answer, ok := againstUnreachable(s, op); ok {
				return &plan.Literal{Origin: s.Origin, Value: answer, T: types.Boolean}
			}
			if !fn.SameShape(s.Type(0), s.Type(1)) {
				s.Fail(coerceComparands(s, op))
			}
			s.Fail(s.RequireOrder(s.Type(0)))
			return &plan.Compare{Origin: s.Origin, Op: op, Left: s.Args[0], Right: s.Args[1]}
		},
	}
}

// againstUnreachable orders a whole number and a literal beyond BIGINT's range.
// Spark answers from the literal alone, even for NULL.
func againstUnreachable(s *fn.Site, op plan.Op) (answer, ok bool) {
	for i, facing := range []plan.Op{op, op.Flip()} {
		bound, isLiteral := s.Args[1-i].(*plan.Literal)
		if !isLiteral || !s.Type(i).IsIntegral() || op == op.Flip() {
			continue
		}
		if value, isDecimal := bound.Value.(decimal.Int128); isDecimal && wholeBound(facing, bound) == nil {
			return (value.Sign() > 0) == (facing == plan.Lt || facing == plan.Le), true
		}
	}
	return false, false
}

func coerceComparands(s *fn.Site, op plan.Op) error {
	for i, facing := range []plan.Op{op, op.Flip()} {
		switch mine, other := s.Type(i), s.Type(1-i); {
		case mine.IsIntegral() && other.Kind == types.DecimalKind:
			if whole := wholeBound(facing, s.Args[1-i]); whole != nil {
				s.Args[1-i] = whole
			} else {
				s.CastArg(i, fn.DecimalFor(s.Args[i]))
			}
		case mine.Kind == types.BooleanKind && other.IsNumeric() && !s.Env.ANSI && op == op.Flip():
			s.CastArg(i, other)
		}
	}

	t := s.Rules().Comparison(s.Type(0), s.Type(1))
	if t == nil {
		return s.Mismatch("BINARY_OP_DIFF_TYPES", "%s cannot be compared with %s", s.Type(0).SQL(), s.Type(1).SQL())
	}
	s.CastArg(0, t)
	s.CastArg(1, t)
	return nil
}

// wholeBound returns the BIGINT that orders whole numbers as a decimal literal does, so that
// n > 1.5 is n > 1; or nil if there is none.
func wholeBound(op plan.Op, bound plan.Expr) plan.Expr {
	literal, ok := bound.(*plan.Literal)
	if !ok || literal.Value == nil || op == op.Flip() {
		return nil
	}
	rounding := decimal.Ceiling
	if op == plan.Gt || op == plan.Le {
		rounding = decimal.Floor
	}
	whole, _ := decimal.Rescale(literal.Value.(decimal.Int128), literal.T.Scale, 0, rounding)
	if !whole.IsInt64() {
		return nil
	}
	return &plan.Literal{Origin: literal.Origin, Value: int64(whole.Lo), T: types.Long}
}
