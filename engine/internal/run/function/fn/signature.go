package fn

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Signature is a function's parameters.
type Signature []Param

// Param is one parameter.
type Param struct {
	Name     string // set on every parameter of a function that takes named arguments
	Accepts  Accepts
	Optional bool
	Default  plan.Expr // stands in for an Optional argument, and shows in the column's name
	Repeated bool      // the last parameter takes any further arguments
	Constant bool      // must be foldable, and reaches the function as a Literal
}

// Accepts says which types an argument may have.
type Accepts struct {
	Label string // for messages, such as "a number"
	// Coerce returns the type to cast an argument to, which may be its own, or nil to refuse it.
	Coerce func(rules coerce.Rules, from *types.Type) *types.Type
}

// Any accepts every type as it is. Function accepts a lambda too, for Prepare to bind.
var (
	Any      = Accepts{Label: "any type"}
	Function = Accepts{Label: "a lambda"}
)

// Common families of types.
var (
	Numeric  = Family("a number", (*types.Type).IsNumeric, types.Double)
	Integral = Exactly("a whole number", (*types.Type).IsIntegral, types.Int)
	// AsDecimal is Numeric, except that NULL and strings become a DECIMAL.
	AsDecimal = Family("a number", (*types.Type).IsNumeric, types.Decimal(types.MaxPrecision, 18))
	// ExactText casts nothing but NULL to a string.
	ExactText = Exactly("STRING", IsKind(types.StringKind), types.String)
	AnyArray  = Exactly("an ARRAY", IsKind(types.ArrayKind), nil)
	AnyMap    = Exactly("a MAP", IsKind(types.MapKind), types.Map(types.Null, types.Null, true))
)

// IsKind returns the test for a type of any of the given kinds.
func IsKind(kinds ...types.Kind) func(*types.Type) bool {
	return func(t *types.Type) bool { return slices.Contains(kinds, t.Kind) }
}

// OneOf accepts the listed types, and casts another to the first that it implicitly can.
// A string keeps its collation, and an interval its fields.
func OneOf(choices ...*types.Type) Accepts {
	labels := make([]string, len(choices))
	for i, t := range choices {
		labels[i] = t.SQL()
	}
	return Accepts{Label: strings.Join(labels, " or "), Coerce: func(rules coerce.Rules, from *types.Type) *types.Type {
		for _, t := range choices {
			if from.Equal(t) || from.Kind == t.Kind && (t.Kind == types.StringKind || t.IsInterval()) {
				return from
			}
		}
		for _, t := range choices {
			if rules.Implicit(from, t) {
				return t
			}
		}
		return nil
	}}
}

// Family accepts the types that match, and casts NULL and strings to fallback.
func Family(label string, match func(*types.Type) bool, fallback *types.Type) Accepts {
	return Accepts{Label: label, Coerce: func(rules coerce.Rules, from *types.Type) *types.Type {
		if from.Kind == types.StringKind && !match(from) {
			return fallback
		}
		return Exactly(label, match, fallback).Coerce(rules, from)
	}}
}

// Exactly accepts the types that match, and casts only NULL: to forNull, unless that is nil.
func Exactly(label string, match func(*types.Type) bool, forNull *types.Type) Accepts {
	return Accepts{Label: label, Coerce: func(_ coerce.Rules, from *types.Type) *types.Type {
		switch {
		case match(from):
			return from
		case from.Kind == types.NullKind:
			return forNull
		default:
			return nil
		}
	}}
}

// Args returns a signature. Each parameter is a *types.Type, an Accepts or a Param.
func Args(params ...any) Signature {
	signature := make(Signature, len(params))
	for i, p := range params {
		signature[i] = param(p)
	}
	return signature
}

func param(p any) Param {
	switch p := p.(type) {
	case *types.Type:
		return Param{Accepts: OneOf(p)}
	case Accepts:
		return Param{Accepts: p}
	default:
		return p.(Param)
	}
}

func modified(p any, change func(*Param)) Param {
	result := param(p)
	change(&result)
	return result
}

// Optional is a parameter that may be left out.
func Optional(p any) Param { return modified(p, func(p *Param) { p.Optional = true }) }

// Default is a parameter for which value stands in if it is left out.
func Default(p any, value plan.Expr) Param {
	return modified(p, func(p *Param) {
		p.Optional = true
		p.Default = value
	})
}

// Repeated is a last parameter that takes one argument or more, or any number if it is also Optional.
func Repeated(p any) Param { return modified(p, func(p *Param) { p.Repeated = true }) }

// Constant is a parameter whose argument must be foldable.
func Constant(p any) Param { return modified(p, func(p *Param) { p.Constant = true }) }

// Keyword is a parameter that may be given as name => value.
func Keyword(name string, p any) Param { return modified(p, func(p *Param) { p.Name = name }) }

// arrange puts named arguments in their places and fills in defaults.
func (sig Signature) arrange(name string, args []plan.Expr) ([]plan.Expr, error) {
	args = slices.Clone(args)
	if at := slices.IndexFunc(args, isNamedArg); at >= 0 {
		return sig.arrangeNamed(name, args[:at], args[at:])
	}

	required := slices.IndexFunc(sig, func(p Param) bool { return p.Optional })
	if required < 0 {
		required = len(sig)
	}
	open := len(sig) > 0 && sig[len(sig)-1].Repeated
	if len(args) < required || len(args) > len(sig) && !open {
		expected := fmt.Sprint(required)
		if open {
			expected += " or more"
		} else if required < len(sig) {
			expected += fmt.Sprint(" to ", len(sig))
		}
		return nil, WrongArgCount(name, expected, len(args))
	}

	for len(args) < len(sig) && sig[len(args)].Default != nil {
		args = append(args, sig[len(args)].Default)
	}
	return args, nil
}

// WrongArgCount is the error of a call with too few or too many arguments.
func WrongArgCount(name, expected string, got int) error {
	return sqlerr.New("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
		"`%s` takes %s argument(s), but has %d.", name, expected, got)
}

func isNamedArg(e plan.Expr) bool {
	_, ok := e.(*plan.NamedArg)
	return ok
}

func (sig Signature) arrangeNamed(name string, positional, named []plan.Expr) ([]plan.Expr, error) {
	if len(sig) == 0 || sig[0].Name == "" {
		return nil, sqlerr.New("NAMED_PARAMETERS_NOT_SUPPORTED", "`%s` takes its arguments by position only.", name)
	}

	names := make([]string, len(sig))
	for i, p := range sig {
		names[i] = p.Name
	}
	args, err := Arrange(name, names, positional, named)
	if err != nil {
		return nil, err
	}

	for i, p := range sig {
		if args[i] == nil && !p.Optional {
			return nil, sqlerr.New("REQUIRED_PARAMETER_NOT_FOUND", "`%s` needs a value for `%s`.", name, p.Name)
		} else if args[i] == nil {
			args[i] = p.Default
		}
	}
	return slices.DeleteFunc(args, func(e plan.Expr) bool { return e == nil }), nil
}

// Arrange returns an argument, or nil, for each of the named parameters of a routine.
func Arrange(routine string, params []string, positional, named []plan.Expr) ([]plan.Expr, error) {
	if len(positional) > len(params) {
		return nil, WrongArgCount(routine, fmt.Sprint("at most ", len(params)), len(positional)+len(named))
	}

	args := make([]plan.Expr, len(params))
	copy(args, positional)
	for _, e := range named {
		arg, ok := e.(*plan.NamedArg)
		if !ok {
			return nil, sqlerr.New("UNEXPECTED_POSITIONAL_ARGUMENT",
				"In a call of `%s`, an argument without a name follows a named one.", routine)
		}
		i := slices.IndexFunc(params, func(p string) bool { return strings.EqualFold(p, arg.Name) })
		if i < 0 {
			return nil, sqlerr.New("UNRECOGNIZED_PARAMETER_NAME", "`%s` has no parameter `%s`.", routine, arg.Name).
				Suggesting(arg.Name, params)
		}
		if args[i] != nil {
			return nil, sqlerr.New("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT",
				"`%s` is given `%s` twice.", routine, arg.Name)
		}
		args[i] = arg.Value
	}
	return args, nil
}
