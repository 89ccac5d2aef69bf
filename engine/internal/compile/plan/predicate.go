package plan

import (
	"slices"

	"matchbook/engine/types"
)

// The expressions in this file are not calls, because the optimizer reasons
// about them, and most evaluate an operand only for the rows still undecided.

type predicate struct{}

func (predicate) Type() *types.Type { return types.Boolean }

// binary is an And, an Or or a Compare.
type binary interface{ operands() (left, right Expr) }

// And is SQL's three-valued conjunction. Right is not evaluated where Left is false.
type And struct {
	Origin
	predicate
	Left, Right Expr
}

func (e *And) Children() []Expr           { return []Expr{e.Left, e.Right} }
func (e *And) WithChildren(c []Expr) Expr { return &And{Origin: e.Origin, Left: c[0], Right: c[1]} }
func (e *And) Nullable() bool             { return e.Left.Nullable() || e.Right.Nullable() }
func (e *And) operands() (Expr, Expr)     { return e.Left, e.Right }

// Or is SQL's three-valued disjunction. Right is not evaluated where Left is true.
type Or struct {
	Origin
	predicate
	Left, Right Expr
}

func (e *Or) Children() []Expr           { return []Expr{e.Left, e.Right} }
func (e *Or) WithChildren(c []Expr) Expr { return &Or{Origin: e.Origin, Left: c[0], Right: c[1]} }
func (e *Or) Nullable() bool             { return e.Left.Nullable() || e.Right.Nullable() }
func (e *Or) operands() (Expr, Expr)     { return e.Left, e.Right }

// Not negates. As in Spark, a <> b is Not over a Compare.
type Not struct {
	Origin
	predicate
	Child Expr
}

func (e *Not) Children() []Expr           { return []Expr{e.Child} }
func (e *Not) WithChildren(c []Expr) Expr { return &Not{Origin: e.Origin, Child: c[0]} }
func (e *Not) Nullable() bool             { return e.Child.Nullable() }

// Op is a comparison, spelled as in SQL.
type Op string

// The comparisons.
const (
	Eq         Op = "="
	EqNullSafe Op = "<=>"
	Lt         Op = "<"
	Le         Op = "<="
	Gt         Op = ">"
	Ge         Op = ">="
)

// Flip returns the comparison that holds with the operands exchanged.
func (op Op) Flip() Op {
	switch op {
	case Lt:
		return Gt
	case Le:
		return Ge
	case Gt:
		return Lt
	case Ge:
		return Le
	default:
		return op
	}
}

// Compare compares two values, which after analysis are of one type.
type Compare struct {
	Origin
	predicate
	Op          Op
	Left, Right Expr
}

func (e *Compare) Children() []Expr       { return []Expr{e.Left, e.Right} }
func (e *Compare) operands() (Expr, Expr) { return e.Left, e.Right }

func (e *Compare) WithChildren(c []Expr) Expr {
	return &Compare{Origin: e.Origin, Op: e.Op, Left: c[0], Right: c[1]}
}

func (e *Compare) Nullable() bool {
	return e.Op != EqNullSafe && (e.Left.Nullable() || e.Right.Nullable())
}

// IsNull is IS NULL, or IS NOT NULL when Negated.
type IsNull struct {
	Origin
	predicate
	Child   Expr
	Negated bool
}

func (e *IsNull) Children() []Expr           { return []Expr{e.Child} }
func (e *IsNull) WithChildren(c []Expr) Expr { return Edit(e, func(e *IsNull) { e.Child = c[0] }) }
func (e *IsNull) Nullable() bool             { return false }

// In looks for a value in a list of the same type.
type In struct {
	Origin
	predicate
	Value Expr
	List  []Expr
}

func (e *In) Children() []Expr           { return append([]Expr{e.Value}, e.List...) }
func (e *In) WithChildren(c []Expr) Expr { return &In{Origin: e.Origin, Value: c[0], List: c[1:]} }
func (e *In) Nullable() bool             { return e.Value.Nullable() || AnyNullable(e.List) }

// Branch is one WHEN of a Case.
type Branch struct{ When, Then Expr }

// Case is a searched CASE; the parser turns the simple form into comparisons. Else may be nil.
type Case struct {
	Origin
	Branches []Branch
	Else     Expr
	IsIf     bool // written, and so spelled, as if(a, b, c)
}

// If returns if(condition, then, otherwise).
func If(condition, then, otherwise Expr) *Case {
	return &Case{Branches: []Branch{{condition, then}}, Else: otherwise, IsIf: true}
}

func (e *Case) Type() *types.Type { return e.Branches[0].Then.Type() }

func (e *Case) Children() []Expr {
	children := make([]Expr, 0, 2*len(e.Branches)+1)
	for _, b := range e.Branches {
		children = append(children, b.When, b.Then)
	}
	return append(children, optional(e.Else)...)
}

func (e *Case) WithChildren(c []Expr) Expr {
	branches := make([]Branch, len(e.Branches))
	for i := range branches {
		branches[i] = Branch{When: c[2*i], Then: c[2*i+1]}
	}
	return &Case{Origin: e.Origin, Branches: branches, Else: first(c[2*len(branches):]), IsIf: e.IsIf}
}

func (e *Case) Nullable() bool {
	return e.Else == nil || e.Else.Nullable() ||
		slices.ContainsFunc(e.Branches, func(b Branch) bool { return b.Then.Nullable() })
}

// Coalesce is the first of its arguments that is not NULL.
type Coalesce struct {
	Origin
	Args []Expr
}

func (e *Coalesce) Children() []Expr           { return e.Args }
func (e *Coalesce) WithChildren(c []Expr) Expr { return &Coalesce{Origin: e.Origin, Args: c} }
func (e *Coalesce) Type() *types.Type          { return e.Args[0].Type() }

func (e *Coalesce) Nullable() bool {
	return !slices.ContainsFunc(e.Args, func(arg Expr) bool { return !arg.Nullable() })
}

// AnyNullable reports whether one of exprs may be NULL.
func AnyNullable(exprs []Expr) bool { return slices.ContainsFunc(exprs, Expr.Nullable) }

// Conjuncts returns the terms of a chain of ANDs, in order. A nil condition has none.
func Conjuncts(e Expr) []Expr { return appendTerms[*And](nil, e) }

// Disjuncts returns the terms of a chain of ORs, in order.
func Disjuncts(e Expr) []Expr { return appendTerms[*Or](nil, e) }

func appendTerms[Connective binary](terms []Expr, e Expr) []Expr {
	switch chain := e.(type) {
	case nil:
		return terms
	case Connective:
		left, right := chain.operands()
		return appendTerms[Connective](appendTerms[Connective](terms, left), right)
	default:
		return append(terms, e)
	}
}

// AllOf joins terms with AND in a balanced tree. It is nil for no terms.
func AllOf(terms ...Expr) Expr {
	if len(terms) <= 1 {
		return first(terms)
	}
	half := (len(terms) + 1) / 2
	return &And{Left: AllOf(terms[:half]...), Right: AllOf(terms[half:]...)}
}

// AnyOf joins terms with OR in a balanced tree. It is nil for no terms.
func AnyOf(terms ...Expr) Expr {
	if len(terms) <= 1 {
		return first(terms)
	}
	half := (len(terms) + 1) / 2
	return &Or{Left: AnyOf(terms[:half]...), Right: AnyOf(terms[half:]...)}
}

func optional(e Expr) []Expr {
	if e == nil {
		return nil
	}
	return []Expr{e}
}

func first(exprs []Expr) Expr {
	if len(exprs) == 0 {
		return nil
	}
	return exprs[0]
}
