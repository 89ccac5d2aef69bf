// Package maths holds the functions of numbers other than the operators.
package maths

import (
	"math"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(reals, roundings, wholes)

var reals = []*fn.Def{
	constant("pi", "The ratio of a circle's circumference to its diameter.", "3.141592653589793", math.Pi),
	constant("e", "The base of natural logarithms.", "2.718281828459045", math.E),
	unary("sqrt", "The square root.", "sqrt(2.25)", "1.5", math.Sqrt),
	unary("cbrt", "The cube root.", "cbrt(-64)", "-4.0", math.Cbrt),
	unary("exp", "e to a power.", "exp(1)", "2.718281828459045", exp),
	unary("expm1", "e to a power, less 1, which is exact near zero.", "expm1(1e-20)", "1.0E-20", math.Expm1),
	unary("sin", "The sine of an angle in radians.", "sin(pi() / 2)", "1.0", sin),
	unary("cos", "The cosine of an angle in radians.", "cos(pi())", "-1.0", cos),
	unary("tan", "The tangent of an angle in radians.", "round(tan(1), 4)", "1.5574", tan),
	unary("cot", "The cotangent of an angle in radians.", "round(cot(2), 4)", "-0.4577", func(x float64) float64 {
		return 1 / tan(x)
	}),
	unary("sec", "The secant of an angle in radians.", "sec(pi())", "-1.0", func(x float64) float64 {
		return 1 / cos(x)
	}),
	unary("csc", "The cosecant of an angle in radians.", "csc(pi() / 2)", "1.0", func(x float64) float64 {
		return 1 / sin(x)
	}),
	unary("asin", "The angle in radians that has a sine.", "asin(1)", "1.5707963267948966", asin),
	unary("acos", "The angle in radians that has a cosine.", "acos(-1)", "3.141592653589793", acos),
	unary("atan", "The angle in radians that has a tangent.", "atan(1)", "0.7853981633974483", func(x float64) float64 {
		return atan2(x, 1)
	}),
	unary("sinh", "The hyperbolic sine.", "round(sinh(1), 4)", "1.1752", math.Sinh),
	unary("cosh", "The hyperbolic cosine.", "round(cosh(1), 4)", "1.5431", math.Cosh),
	unary("tanh", "The hyperbolic tangent.", "tanh(50)", "1.0", math.Tanh),
	unary("asinh", "The inverse of the hyperbolic sine.", "round(asinh(1), 4)", "0.8814", math.Asinh),
	unary("acosh", "The inverse of the hyperbolic cosine.", "round(acosh(2), 4)", "1.317", math.Acosh),
	unary("atanh", "The inverse of the hyperbolic tangent.", "atanh(1)", "Infinity", math.Atanh),
	unary("degrees", "Radians in degrees.", "degrees(pi() / 2)", "90.0", func(x float64) float64 {
		return x * (180 / math.Pi)
	}),
	unary("radians", "Degrees in radians.", "radians(90)", "1.5707963267948966", func(x float64) float64 {
		return x * (math.Pi / 180)
	}),
	logarithm("ln", "The natural logarithm, or NULL if there is none.", "ln(e())", "1.0", 0, math.Log, nil),
	logarithm("log2", "The logarithm to base 2, or NULL if there is none.", "log2(1024)", "10.0", 0,
		func(x float64) float64 { return math.Log(x) / math.Ln2 }, fn.Capitals),
	logarithm("log10",
		"The logarithm to base 10, or NULL if there is none.", "log10(1000)", "3.0", 0, log10, fn.Capitals),
	logarithm("log1p", "The natural logarithm of 1 more than a number, which is exact near zero.",
		"log1p(1e-20)", "1.0E-20", -1, math.Log1p, fn.Capitals),
	{
		Name:     "log",
		Doc:      "The logarithm of the second number to the base of the first, or the natural logarithm of one.",
		Examples: fn.Examples{"log(2, 32)": "5.0", "log(0)": "NULL"},
		Args:     fn.Args(types.Double, fn.Optional(types.Double)),
		Result:   fn.Returns(types.Double),
		Spelling: fn.Capitals,
		Prepare: func(s *fn.Site) error {
			if len(s.Args) == 1 {
				s.Args = slices.Insert(s.Args, 0, s.Call("e"))
			}
			return nil
		},
		Impl: fn.Checked2(func(base, x float64) (float64, error) {
			if base <= 0 || x <= 0 {
				return 0, fn.ErrNull
			}
			return math.Log(x) / math.Log(base), nil
		}).Safe(),
	},
	binary("power", "A number raised to a power.", "power(2, -2)", "0.25", pow, "pow"),
	binary("hypot", "The length of the hypotenuse of two sides.", "hypot(5, 12)", "13.0", hypot),
	binary("atan2", "The angle in radians of the point with a y and an x.", "atan2(1, -1)", "2.356194490192345",
		func(y, x float64) float64 { return atan2(y+0, x+0) }),
	{
		Name:     "rint",
		Doc:      "The nearest whole number as a DOUBLE; a half goes to the even one.",
		Examples: fn.Examples{"rint(4.5)": "4.0"},
		Args:     fn.Args(types.Double),
		Result:   fn.Returns(types.Double),
		Impl:     fn.Row1(math.RoundToEven),
	},
	{
		Name:     "signum",
		Aliases:  []string{"sign"},
		Doc:      "-1.0, 0.0 or 1.0, as a number or an interval is negative, zero or positive.",
		Examples: fn.Examples{"signum(-7.5)": "-1.0"},
		Args:     fn.Args(measurable),
		Result:   fn.Returns(types.Double),
		Spelling: fn.Capitals,
		Impl: fn.CheckedRows(func(in fn.Input) func(int) (float64, error) {
			return func(row int) (float64, error) {
				x := cast.DoubleAt(in.Args[0], row)
				if x == 0 || math.IsNaN(x) {
					return x, nil
				}
				return math.Copysign(1, x), nil
			}
		}).Total().Safe(),
	},
}

var measurable = fn.OneOf(types.Double, types.YearMonth, types.DayTime)

func constant(name, doc, spelled string, value float64) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: fn.Examples{name + "()": spelled},
		Result:   fn.Returns(types.Double),
		Spelling: fn.Capitals,
		Impl:     fn.FromEnv(func(plan.Env) any { return value }),
	}
}

func unary(name, doc, example, answer string, f func(float64) float64) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: fn.Examples{example: answer},
		Args:     fn.Args(types.Double),
		Result:   fn.Returns(types.Double),
		Spelling: fn.Capitals,
		Impl:     fn.Row1(f),
	}
}

func binary(name, doc, example, answer string, f func(x, y float64) float64, aliases ...string) *fn.Def {
	return &fn.Def{
		Name:     name,
		Aliases:  aliases,
		Doc:      doc,
		Examples: fn.Examples{example: answer},
		Args:     fn.Args(types.Double, types.Double),
		Result:   fn.Returns(types.Double),
		Spelling: fn.Capitals,
		Impl:     fn.Row2(f),
	}
}

func logarithm(
	name, doc, example, answer string, asymptote float64, f func(float64) float64, spelling fn.Spelling,
) *fn.Def {
	def := unary(name, doc, example, answer, f)
	def.Spelling = spelling
	def.Impl = fn.Checked1(func(x float64) (float64, error) {
		if x <= asymptote {
			return 0, fn.ErrNull
		}
		return f(x), nil
	}).Safe()
	return def
}
