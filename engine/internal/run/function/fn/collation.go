package fn

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Collating says what a function does about the collations of its strings and arrays of strings.
type Collating uint8

// Carries and Compares both give the arguments one collation. Only a function that compares
// refuses arguments whose collations conflict without being explicit.
const (
	IgnoresCollation Collating = iota
	Carries
	Compares
)

// strength is how firmly an expression holds to its collation.
type strength uint8

const (
	byDefault strength = iota // a literal
	implicit                  // a column
	explicit                  // COLLATE
)

// CollationOf returns the collation of a string, or of the strings in an array.
func CollationOf(t *types.Type) *collation.Collation {
	t = stringIn(t)
	if t == nil {
		return collation.Of("")
	}
	return collation.Of(t.Collation)
}

func stringIn(t *types.Type) *types.Type {
	for t != nil && t.Kind == types.ArrayKind {
		t = t.Elem
	}
	if t == nil || t.Kind != types.StringKind {
		return nil
	}
	return t
}

func recollated(t *types.Type, name string) *types.Type {
	if t.Kind == types.ArrayKind {
		return types.Array(recollated(t.Elem, name), t.ElemNull)
	}
	return types.Collated(name)
}

func hasString(e plan.Expr) bool {
	return e.Type() != nil && e.Type().Contains(IsKind(types.StringKind))
}

func strengthOf(e plan.Expr) strength {
	switch e := e.(type) {
	case *plan.Attribute, *plan.OuterRef, *plan.Subquery, *plan.LambdaVar:
		return implicit
	case *plan.Cast:
		if e.Explicit && hasString(e.Child) {
			return implicit
		}
	case *plan.Call:
		if e.Traits.Name == "collate" {
			return explicit
		}
	}
	strongest := byDefault
	for _, child := range e.Children() {
		if hasString(child) {
			strongest = max(strongest, strengthOf(child))
		}
	}
	return strongest
}

// collate gives the strings among the arguments the collation of the strongest.
func (s *Site) collate(how Collating) {
	isCollated := func(e plan.Expr) bool { return CollationOf(e.Type()).Name != "" }
	if how == IgnoresCollation || !slices.ContainsFunc(s.Args, isCollated) {
		return
	}

	var rivals [explicit + 1][]string
	for _, arg := range s.Args {
		if t := stringIn(arg.Type()); t != nil {
			if rank := strengthOf(arg); !slices.Contains(rivals[rank], t.Collation) {
				rivals[rank] = append(rivals[rank], t.Collation)
			}
		}
	}

	rank := explicit
	for rivals[rank] == nil {
		rank--
	}
	winner := rivals[rank][0]
	if len(rivals[rank]) > 1 {
		winner = collation.Indeterminate
	}

	switch {
	case len(rivals[explicit]) > 1:
		s.Fail(sqlerr.New("COLLATION_MISMATCH.EXPLICIT", "The arguments of `%s` name different collations.", s.Name))
	case winner == collation.Indeterminate && how == Compares:
		s.Fail(sqlerr.New("INDETERMINATE_COLLATION_IN_EXPRESSION",
			"`%s` compares strings whose collations differ.", s.Name).
			WithHint("Choose one with COLLATE."))
	}

	for i, arg := range s.Args {
		if stringIn(arg.Type()) != nil {
			s.CastArg(i, recollated(arg.Type(), winner))
		}
	}
}
