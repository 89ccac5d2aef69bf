package plan

import (
	"slices"

	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/types"
)

// SubqueryKind is how a query is used as an expression.
type SubqueryKind uint8

// A Lateral subquery appears only as the right side of a LateralJoin.
const (
	Scalar SubqueryKind = iota
	Exists
	InQuery
	Lateral
)

// Subquery is a query inside an expression. Its children are Values and then Args.
//
// A correlated subquery is like a call: Plan refers to Params through OuterRefs,
// and Args are their values in the enclosing operator. So a rule may rewrite the
// enclosing operator's expressions without looking inside.
type Subquery struct {
	Origin
	Kind   SubqueryKind
	ID     ID
	Plan   Node
	Values []Expr // the left side of IN, one for each of Plan's columns
	Params []*Attribute
	Args   []Expr
	Hint   Strategy // for the join that it becomes

	random cached[bool]
}

func (e *Subquery) Children() []Expr { return slices.Concat(e.Values, e.Args) }

func (e *Subquery) WithChildren(c []Expr) Expr {
	return Edit(e, func(e *Subquery) { e.Values, e.Args = take(&c, len(e.Values)), c })
}

// WithPlan returns e over another plan.
func (e *Subquery) WithPlan(p Node) *Subquery {
	if p == e.Plan {
		return e
	}
	return Edit(e, func(e *Subquery) { e.Plan = p })
}

func (e *Subquery) Type() *types.Type {
	switch {
	case e.ID == 0:
		return nil
	case e.Kind == Scalar:
		return e.Plan.Output()[0].T
	default:
		return types.Boolean
	}
}

func (e *Subquery) Nullable() bool {
	if e.Kind == InQuery && e.ID != 0 {
		return AnyNullable(e.Values) || AnyNullable(Exprs(e.Plan.Output()))
	}
	return e.Kind != Exists
}

func (e *Subquery) isRandom() bool {
	return e.random.get(func() bool {
		return tree.Any(e.Plan, func(n Node) bool { return !Deterministic(n.Exprs()...) })
	})
}

// mentions returns the argument behind each OuterRef of Plan, from the top down. Spark names the column by them.
func (e *Subquery) mentions() (args []Expr) {
	tree.Walk(e.Plan, func(n Node) bool {
		anyPart(n.Exprs(), func(part Expr) bool {
			if ref, ok := part.(*OuterRef); ok {
				if i := IndexOf(e.Params, ref.Attr.ID); i >= 0 {
					args = append(args, e.Args[i])
				}
			}
			return false
		})
		return true
	})
	return args
}

// OuterRef refers, inside a Subquery's plan, to one of its Params.
type OuterRef struct {
	Origin
	leafExpr
	Attr *Attribute
}

func (e *OuterRef) WithChildren([]Expr) Expr { return e }
func (e *OuterRef) Type() *types.Type        { return e.Attr.T }
func (e *OuterRef) Nullable() bool           { return e.Attr.Null }

// Subqueries returns the subqueries in n's own expressions.
func Subqueries(n Node) []*Subquery {
	var found []*Subquery
	for _, e := range n.Exprs() {
		tree.Walk(e, func(e Expr) bool {
			if sub, ok := e.(*Subquery); ok {
				found = append(found, sub)
			}
			return true
		})
	}
	return found
}

// MapSubqueries applies f to the plan of each subquery in n's own expressions.
func MapSubqueries(n Node, f func(Node) Node) Node {
	return RewriteExprs(n, func(e Expr) Expr {
		if sub, ok := e.(*Subquery); ok {
			return sub.WithPlan(f(sub.Plan))
		}
		return e
	})
}

// UpWithSubqueries is tree.Up that also enters subqueries.
func UpWithSubqueries(n Node, f func(Node) Node) Node {
	return tree.Up(n, func(n Node) Node {
		return f(MapSubqueries(n, func(sub Node) Node { return UpWithSubqueries(sub, f) }))
	})
}

// WalkWithSubqueries visits every node of a plan and of its subqueries.
func WalkWithSubqueries(n Node, visit func(Node)) {
	tree.Walk(n, func(n Node) bool {
		visit(n)
		for _, sub := range Subqueries(n) {
			WalkWithSubqueries(sub.Plan, visit)
		}
		return true
	})
}
