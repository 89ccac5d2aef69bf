package plan

import "matchbook/engine/internal/compile/plan/tree"

// Sides tells which input of a join an expression over its columns reads.
// It lists the right side's alone, since the left side of a row of joins has nearly all of them.
type Sides struct{ right, mark Set }

// Sides returns those of n.
func (n *Join) Sides() Sides {
	sides := Sides{right: SetOf(n.Right.Output())}
	if len(n.Mark) > 0 {
		sides.mark = SetOf(n.Mark)
	}
	return sides
}

// InLeft reports whether every column that e refers to is the left side's.
func (s Sides) InLeft(e Expr) bool {
	return !tree.Any(e, func(e Expr) bool {
		attr, ok := e.(*Attribute)
		return ok && (s.right[attr.ID] || s.mark[attr.ID])
	})
}

// InRight reports whether every column that e refers to is the right side's.
func (s Sides) InRight(e Expr) bool { return s.right.Covers(e) }

// Equality returns the operands of term, the left side's first, if it is = or <=> between the two sides.
func (s Sides) Equality(term Expr) (left, right Expr, ok bool) {
	eq, ok := term.(*Compare)
	if !ok || eq.Op != Eq && eq.Op != EqNullSafe || !tree.Has[*Attribute](eq.Left) || !tree.Has[*Attribute](eq.Right) {
		return nil, nil, false
	}
	if s.InLeft(eq.Left) && s.InRight(eq.Right) {
		return eq.Left, eq.Right, true
	}
	return eq.Right, eq.Left, s.InLeft(eq.Right) && s.InRight(eq.Left)
}

// Keys divides the join's condition into equalities (= or <=>) between its two sides, and the other terms.
func (n *Join) Keys() (left, right, rest []Expr) {
	sides := n.Sides()
	for _, term := range Conjuncts(n.Cond) {
		if l, r, ok := sides.Equality(term); ok {
			left, right = append(left, l), append(right, r)
		} else {
			rest = append(rest, term)
		}
	}
	return left, right, rest
}
