package plan

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Set is a set of columns.
type Set map[ID]bool

// SetOf returns the set of attrs.
func SetOf(attrs []*Attribute) Set {
	set := make(Set, len(attrs))
	for _, a := range attrs {
		set[a.ID] = true
	}
	return set
}

// Covers reports whether every column that e refers to is in s.
func (s Set) Covers(e Expr) bool {
	return !tree.Any(e, func(e Expr) bool {
		attr, ok := e.(*Attribute)
		return ok && !s[attr.ID]
	})
}

// References returns the columns that exprs refer to, each once, in order of appearance.
func References(exprs ...Expr) []*Attribute {
	var attrs []*Attribute
	seen := make(Set, len(exprs))
	for _, e := range exprs {
		tree.Walk(e, func(e Expr) bool {
			if attr, ok := e.(*Attribute); ok && !seen[attr.ID] {
				seen[attr.ID] = true
				attrs = append(attrs, attr)
			}
			return true
		})
	}
	return attrs
}

// Substitute replaces the columns in e that have a definition.
func Substitute(e Expr, definitions map[ID]Expr) Expr {
	return tree.Up(e, func(e Expr) Expr {
		if attr, ok := e.(*Attribute); ok && definitions[attr.ID] != nil {
			return definitions[attr.ID]
		}
		return e
	})
}

// TraitsOf returns the properties of a Call or an AggCall, and none for other expressions.
func TraitsOf(e Expr) Traits {
	switch e := e.(type) {
	case *Call:
		return e.Traits
	case *AggCall:
		return e.Call.Traits
	default:
		return Traits{}
	}
}

// IsSequence reports whether e gives a series of values, one for each evaluation, that is the same in every run.
func IsSequence(e Expr) bool {
	call, ok := e.(*Call)
	if !ok || !call.Traits.Random {
		return false
	}
	switch call.Traits.Name {
	case "rand", "randn", "uuid":
		return len(call.Args) > 0 // the seed
	case "randstr", "shuffle":
		return len(call.Args) > 1
	default:
		return call.Traits.Name == "monotonically_increasing_id"
	}
}

// Deterministic reports whether exprs give the same values whenever they are evaluated on the same row.
func Deterministic(exprs ...Expr) bool {
	return !anyPart(exprs, func(e Expr) bool {
		if sub, ok := e.(*Subquery); ok {
			return sub.isRandom()
		}
		return TraitsOf(e).Random
	})
}

// CanFail reports whether evaluating exprs may raise an error. Such an expression must not
// be moved to where it sees rows that it would not have seen.
func CanFail(exprs ...Expr) bool {
	return anyPart(exprs, func(e Expr) bool {
		if cast, ok := e.(*Cast); ok {
			return cast.Env.Mode == ANSI && !cast.Total()
		}
		return TraitsOf(e).CanFail && !dividesSafely(e)
	})
}

// dividesSafely reports whether e divides a number by a constant that is not zero, into a type that holds any result.
func dividesSafely(e Expr) bool {
	call, ok := e.(*Call)
	if !ok || call.Traits.Name != "/" {
		return false
	}
	constant, ok := call.Args[1].(*Literal)
	if !ok {
		return false
	}
	switch divisor := constant.Value.(type) {
	case float64:
		return call.T.IsFloating() && divisor != 0
	case decimal.Int128:
		dividend := call.Args[0].Type()
		if dividend.Kind != types.DecimalKind || call.T.Kind != types.DecimalKind {
			return false
		}
		wholeDigits := dividend.Precision - dividend.Scale
		if call.T.Scale < dividend.Scale {
			wholeDigits++ // rounding may carry
		}
		shrinks := decimal.Compare(divisor.Abs(), constant.T.Scale, decimal.FromInt64(1), 0) >= 0
		return shrinks && wholeDigits <= call.T.Precision-call.T.Scale
	default:
		return false
	}
}

// Foldable reports whether e can be computed without a row.
func Foldable(e Expr) bool { return foldable(e, nil) }

func foldable(e Expr, bound []*LambdaVar) bool {
	switch e := e.(type) {
	case *Attribute, *OuterRef, *Subquery, *AggCall, *WindowCall, Unresolved, Placeholder:
		return false
	case *LambdaVar:
		return slices.ContainsFunc(bound, func(v *LambdaVar) bool { return v.ID == e.ID })
	case *Lambda:
		return foldable(e.Body, slices.Concat(bound, e.Params))
	}
	if traits := TraitsOf(e); traits.Random || traits.External {
		return false
	}
	return !slices.ContainsFunc(e.Children(), func(c Expr) bool { return !foldable(c, bound) })
}

// IsExternal reports whether evaluating exprs runs the user's own code.
func IsExternal(exprs ...Expr) bool {
	return anyPart(exprs, func(e Expr) bool { return TraitsOf(e).External })
}

// ExternalLast returns the terms of a condition in the order in which Spark tests them. A UDF sees only the rows
// that pass every other term, wherever it was written, and programs rely on that to keep NULLs from it.
func ExternalLast(terms []Expr) []Expr {
	external, own := slice.Split(terms, func(term Expr) bool { return IsExternal(term) })
	return append(own, external...)
}

func anyPart(exprs []Expr, match func(Expr) bool) bool {
	return slices.ContainsFunc(exprs, func(e Expr) bool { return e != nil && tree.Any(e, match) })
}

// Validate checks that a resolved plan refers only to columns that are there, with their own types.
func Validate(root Node) (err error) {
	WalkWithSubqueries(root, func(n Node) {
		var input []*Attribute
		for _, child := range n.Children() {
			input = append(input, child.Output()...)
		}
		switch n := n.(type) {
		case *LateralJoin:
			input = append(input, n.Right.Plan.Output()...)
		case Producer:
			input = append(input, n.Produced()...)
		}
		for _, ref := range References(n.Exprs()...) {
			if i := IndexOf(input, ref.ID); i < 0 {
				err = fmt.Errorf("%s is not in the input of %s", Text(ref), Label(n))
			} else if input[i].T.Kind != ref.T.Kind || input[i].T.Scale != ref.T.Scale {
				err = fmt.Errorf("%s is %s, but %s reads it as %s", Text(ref), input[i].T, Label(n), ref.T)
			}
		}
	})
	return err
}
