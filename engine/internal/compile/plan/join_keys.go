package plan

// Keys divides the join's condition into equalities (= or <=>) between its two sides, and the other terms.
func (n *Join) Keys() (left, right, rest []Expr) {
	leftColumns, rightColumns := SetOf(n.Left.Output()), SetOf(n.Right.Output())
	for _, term := range Conjuncts(n.Cond) {
		if l, r, ok := EqualityBetween(term, leftColumns, rightColumns); ok {
			left, right = append(left, l), append(right, r)
		} else {
			rest = append(rest, term)
		}
	}
	return left, right, rest
}

// EqualityBetween returns the operands of term if it is = or <=> between columns of one set and columns of the other.
func EqualityBetween(term Expr, left, right Set) (l, r Expr, ok bool) {
	eq, ok := term.(*Compare)
	if !ok || eq.Op != Eq && eq.Op != EqNullSafe || len(References(eq.Left)) == 0 || len(References(eq.Right)) == 0 {
		return nil, nil, false
	}
	if left.Covers(eq.Left) && right.Covers(eq.Right) {
		return eq.Left, eq.Right, true
	}
	return eq.Right, eq.Left, left.Covers(eq.Right) && right.Covers(eq.Left)
}
