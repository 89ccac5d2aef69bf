// Package arithmetic holds the operators on numbers, dates, timestamps and intervals.
package arithmetic

import (
	"fmt"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = []*fn.Def{
	plus, minus, times, divide, remainder, pmod, quotient, negative, positive, abs,
	trying("try_add", plus, "a + b, or NULL where that overflows.",
		fn.Examples{"try_add(100Y, 100Y)": "NULL", "try_add(20, 22)": "42"}),
	trying("try_subtract", minus, "a - b, or NULL where that overflows.",
		fn.Examples{"try_subtract(-100Y, 100Y)": "NULL"}),
	trying("try_multiply", times, "a * b, or NULL where that overflows.",
		fn.Examples{"try_multiply(65536, 65536)": "NULL"}),
	trying("try_divide", divide, "a / b, or NULL where b is zero.",
		fn.Examples{"try_divide(9, 0)": "NULL", "try_divide(9, 4)": "2.25"}),
	trying("try_mod", remainder, "a % b, or NULL where b is zero.", fn.Examples{"try_mod(9, 0)": "NULL"}),
}

var operands = fn.Args(fn.Any, fn.Any)

var plus = &fn.Def{
	Name:     "+",
	Doc:      "The sum of two numbers or intervals, or a date or timestamp moved later.",
	Examples: fn.Examples{"40 + 2": "42", "0.25 + 1.5": "1.75", "DATE'2024-01-31' + INTERVAL 1 MONTH": "2024-02-29"},
	Args:     operands,
	Overload: temporalSum,
	Spelling: fn.Infix("+"),
	Prepare:  coerceOperands(isAdditive),
	Result:   resultOf(decimal.AddType),
	Impl:     fn.PerCall(addition.impl),
}

var minus = &fn.Def{
	Name:     "-",
	Doc:      "The difference of two numbers, intervals, dates or timestamps, or a date or timestamp moved earlier.",
	Examples: fn.Examples{"5 - 8": "-3", "1 - 0.05": "0.95", "DATE'2024-03-01' - 1": "2024-02-29"},
	Args:     operands,
	Overload: temporalDifference,
	Spelling: fn.Infix("-"),
	Prepare:  coerceOperands(isAdditive),
	Result:   resultOf(decimal.AddType),
	Impl:     fn.PerCall(subtraction.impl),
}

var times = &fn.Def{
	Name:     "*",
	Doc:      "The product of two numbers, or of an interval and a number.",
	Examples: fn.Examples{"6 * 7": "42", "1.5 * 0.25": "0.375", "INTERVAL 5 MONTHS * 3": "1-3"},
	Args:     operands,
	Overload: intervalProduct,
	Spelling: fn.Infix("*"),
	Prepare:  coerceOperands((*types.Type).IsNumeric),
	Result:   resultOf(decimal.MulType),
	Impl:     fn.PerCall(multiplication.impl),
}

var divide = &fn.Def{
	Name:     "/",
	Doc:      "The quotient of two numbers, with its fraction, or of an interval and a number.",
	Examples: fn.Examples{"7 / 2": "3.5", "1.0 / 8": "0.125000"},
	Args:     operands,
	Overload: intervalQuotient,
	Spelling: fn.Infix("/"),
	Prepare: func(s *fn.Site) error {
		s.Fail(coerceOperands((*types.Type).IsNumeric)(s))
		if s.Type(0).Kind != types.DecimalKind {
			recast(s, types.Double)
		}
		return nil
	},
	Result:       resultOf(decimal.DivType),
	Impl:         fn.PerCall(division).NullUnlessANSI(),
	DivisorFirst: true,
}

var remainder = &fn.Def{
	Name:     "%",
	Aliases:  []string{"mod"},
	Doc:      "The remainder of a division, with the sign of the dividend.",
	Examples: fn.Examples{"17 % 5": "2", "mod(-7.5, 2)": "-1.5"},
	Args:     operands,
	Spelling: func(c *plan.Call, args []string, style plan.Style) string {
		if c.Name == "mod" {
			return fn.Named("mod")(c, args, style)
		}
		return fn.Infix("%")(c, args, style)
	},
	Prepare:      coerceOperands((*types.Type).IsNumeric),
	Result:       resultOf(decimal.RemType),
	Impl:         modulo(false).NullUnlessANSI(),
	DivisorFirst: true,
}

var pmod = &fn.Def{
	Name:         "pmod",
	Doc:          "The remainder of a division, which is never negative for a positive divisor.",
	Examples:     fn.Examples{"pmod(-1, 7)": "6"},
	Args:         operands,
	Prepare:      coerceOperands((*types.Type).IsNumeric),
	Result:       resultOf(decimal.RemType),
	Impl:         modulo(true).NullUnlessANSI(),
	DivisorFirst: true,
}

var quotient = &fn.Def{
	Name:     "div",
	Doc:      "The quotient of two whole numbers, decimals or intervals, without its fraction.",
	Examples: fn.Examples{"17 div 5": "3", "INTERVAL 2 DAYS div INTERVAL 5 HOURS": "9"},
	Args:     operands,
	Spelling: fn.Infix("div"),
	Prepare: func(s *fn.Site) error {
		if s.Type(0).Kind == types.NullKind && s.Type(1).Kind == types.NullKind {
			recast(s, types.Long)
		}
		s.Fail(coerceOperands(func(t *types.Type) bool { return isSigned(t) && !t.IsFloating() })(s))
		if s.Type(0).IsIntegral() {
			recast(s, types.Long)
		}
		return nil
	},
	Result:       fn.Returns(types.Long),
	Impl:         fn.PerCall(wholeDivision).NullUnlessANSI(),
	DivisorFirst: true,
}

var additive = fn.Family("a number or an interval", isAdditive, types.Double)

var negative = &fn.Def{
	Name:     "negative",
	Doc:      "A number or an interval with its sign reversed, as with a leading -.",
	Examples: fn.Examples{"negative(2.5)": "-2.5"},
	Args:     fn.Args(additive),
	Result:   fn.SameAs(0),
	Impl:     signChange(false),
	Spelling: func(c *plan.Call, args []string, style plan.Style) string {
		if !c.Nameless {
			return "negative(" + args[0] + ")"
		}
		return fmt.Sprintf(style.Pick("-%s", "(- %s)"), args[0])
	},
}

var positive = &fn.Def{
	Name:     "positive",
	Doc:      "A number or an interval as it is, as with a leading +.",
	Examples: fn.Examples{"positive(-4)": "-4"},
	Args:     fn.Args(additive),
	Rewrite:  func(s *fn.Site) plan.Expr { return s.Args[0] },
	Spelling: func(_ *plan.Call, args []string, style plan.Style) string {
		return fmt.Sprintf(style.Pick("positive(%s)", "(+ %s)"), args[0])
	},
}

var abs = &fn.Def{
	Name:     "abs",
	Doc:      "The magnitude of a number or an interval.",
	Examples: fn.Examples{"abs(-12.5)": "12.5"},
	Args:     fn.Args(fn.Family("a number or an interval", isSigned, types.Double)),
	Result:   fn.SameAs(0),
	Impl:     signChange(true),
}

func trying(name string, operator *fn.Def, doc string, examples fn.Examples) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     operands,
		Rewrite: func(s *fn.Site) plan.Expr {
			s.Env.Mode = plan.Try
			return s.CallDef(operator, s.Args...)
		},
	}
}

func isAdditive(t *types.Type) bool { return t.IsNumeric() || t.IsInterval() }

func isSigned(t *types.Type) bool { return isAdditive(t) && t.Kind != types.CalendarIntervalKind }

// coerceOperands gives both operands one type, except that decimals and intervals keep their own.
func coerceOperands(accepted func(*types.Type) bool) func(*fn.Site) error {
	return func(s *fn.Site) error {
		promoteStrings(s)
		t := s.Rules().WiderWithoutStrings(s.Type(0), s.Type(1))
		switch {
		case t == nil:
			return s.Mismatch("BINARY_OP_DIFF_TYPES", "%s does not go with %s", s.Type(0).SQL(), s.Type(1).SQL())
		case t.Kind == types.NullKind:
			t = types.Double
		case !accepted(t):
			return s.Mismatch("BINARY_OP_WRONG_TYPE", "the operator does not take %s", t.SQL())
		}

		for i, arg := range s.Args {
			if t.Kind == types.DecimalKind && arg.Type().IsIntegral() {
				s.CastArg(i, fn.DecimalFor(arg))
			} else if arg.Type().Kind != t.Kind {
				s.CastArg(i, t)
			}
		}
		return nil
	}
}

// promoteStrings reads a string as the other operand suggests or, outside ANSI mode, as a DOUBLE.
func promoteStrings(s *fn.Site) {
	for i, arg := range s.Args {
		if arg.Type().Kind != types.StringKind {
			continue
		}
		if !s.Env.ANSI {
			s.Args[i] = s.Convert(arg, types.Double)
		} else if t := s.Rules().Wider(arg.Type(), s.Type(1-i)); t != nil {
			s.Args[i] = s.Convert(arg, t)
		}
	}
}

// recast casts both operands to t, in place of any implicit cast of a number that they have.
func recast(s *fn.Site, t *types.Type) {
	for i, arg := range s.Args {
		c, ok := arg.(*plan.Cast)
		if ok && !c.Explicit && c.Child.Type().IsIntegral() && c.To.IsIntegral() && c.Total() {
			s.Args[i] = c.Child
		}
		s.CastArg(i, t)
	}
}

func resultOf(ofDecimals func(a, b *types.Type) *types.Type) fn.Result {
	return func(s *fn.Site) *types.Type {
		if s.Type(0).Kind == types.DecimalKind {
			return ofDecimals(s.Type(0), s.Type(1))
		}
		return s.Rules().Tightest(s.Type(0), s.Type(1))
	}
}

var (
	errDivideByZero = sqlerr.New("DIVIDE_BY_ZERO", "The divisor is zero.").
			WithHint("Use try_divide to get NULL for such rows.")
	errRemainderByZero = sqlerr.New("REMAINDER_BY_ZERO", "The divisor is zero.").
				WithHint("Use try_mod to get NULL for such rows.")
)
