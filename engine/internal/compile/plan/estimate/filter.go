package estimate

import (
	"maps"
	"math"

	"matchbook/engine/internal/compile/plan"
)

// The shares of rows that pass conditions of which statistics say nothing.
const (
	inequalityShare = 1.0 / 3
	unknownShare    = 0.1
)

// Selectivity returns the share of the rows for which condition is true. A nil condition keeps all.
func (p *Profile) Selectivity(condition plan.Expr) float64 {
	share, _ := p.narrow(condition)
	return share
}

// Where returns the profile of the rows for which condition is true.
func (p *Profile) Where(condition plan.Expr) *Profile {
	share, narrowed := p.narrow(condition)
	out := p.thinned(share)
	for id, c := range narrowed {
		if c.domain == p.columns[id].domain {
			c.Distinct = out.columns[id].Distinct
		}
		c.Distinct = min(c.Distinct, out.Rows)
		out.columns[id] = c
	}
	return out
}

// narrowing applies the terms of a conjunction in turn, so that the two ends of a range are not taken as independent.
type narrowing struct {
	*Profile
	narrowed map[plan.ID]Column
}

func (p *Profile) narrow(condition plan.Expr) (share float64, narrowed map[plan.ID]Column) {
	n := narrowing{Profile: p, narrowed: map[plan.ID]Column{}}
	share = 1
	for _, term := range plan.Conjuncts(condition) {
		share *= n.apply(term)
	}
	maps.DeleteFunc(n.narrowed, func(id plan.ID, _ Column) bool { return id == 0 })
	return share, n.narrowed
}

// column returns what is left of e's values, and the id of the column that it is, or zero.
func (n narrowing) column(e plan.Expr) (plan.ID, Column) {
	if cast, ok := e.(*plan.Cast); ok && cast.To.IsNumeric() && cast.Child.Type().IsNumeric() {
		return n.column(cast.Child)
	}
	attr, ok := e.(*plan.Attribute)
	if !ok {
		return 0, n.Column(e)
	}
	if c, ok := n.narrowed[attr.ID]; ok {
		return attr.ID, c
	}
	return attr.ID, n.Column(e)
}

func (n narrowing) apply(term plan.Expr) float64 {
	switch term := term.(type) {
	case *plan.Literal:
		if term.Value == true {
			return 1
		}
		return 0
	case *plan.Not:
		return max(1-n.Selectivity(term.Child), unknownShare)
	case *plan.Or:
		return n.either(term)
	case *plan.IsNull:
		id, c := n.column(term.Child)
		if !term.Negated {
			return max(c.nulls, unknownShare/10)
		}
		return n.keep(id, c, 1)
	case *plan.In:
		id, c := n.column(term.Value)
		return n.keep(id, c, min(float64(len(term.List))/max(c.Distinct, 1), 1))
	case *plan.Compare:
		return n.compare(term.Op, term.Left, term.Right)
	case *plan.Attribute, *plan.Subquery, *plan.Case:
		return 0.5
	default:
		return unknownShare
	}
}

// either takes the alternatives to exclude each other, and narrows the columns that all of them do.
func (n narrowing) either(or *plan.Or) float64 {
	leftShare, left := n.narrow(or.Left)
	rightShare, right := n.narrow(or.Right)
	for id, l := range left {
		if r, ok := right[id]; ok {
			_, c := n.column(&plan.Attribute{ID: id})
			c.Distinct = min(l.Distinct+r.Distinct, c.Distinct)
			c.domain = min(l.domain+r.domain, c.domain)
			c.nulls = 0
			n.narrowed[id] = c
		}
	}
	return min(leftShare+rightShare, 1)
}

// keep narrows a column to a share of its values, and returns the share of the rows that hold them.
func (n narrowing) keep(id plan.ID, c Column, share float64) float64 {
	rows := share * (1 - c.nulls)
	c.Distinct = atLeastOne(c.Distinct, share)
	c.domain = atLeastOne(c.domain, share)
	c.nulls = 0
	n.narrowed[id] = c
	return rows
}

func (n narrowing) compare(op plan.Op, left, right plan.Expr) float64 {
	if len(plan.References(left)) == 0 {
		op, left, right = op.Flip(), right, left
	}
	id, c := n.column(left)
	_, other := n.column(right)
	isConstant := len(plan.References(right)) == 0
	switch isEquality := op == plan.Eq || op == plan.EqNullSafe; {
	case isEquality && isConstant:
		c.least, c.greatest, c.ranged = other.least, other.greatest, other.ranged
		return n.keep(id, c, 1/max(c.Distinct, 1))
	case isEquality:
		return 1 / max(c.Distinct, other.Distinct, 1)
	case isConstant && c.ranged && other.ranged:
		return n.cut(id, c, op, other.least)
	default:
		return inequalityShare
	}
}

// cut narrows a column to one side of a value. Its values are taken to be evenly spaced.
func (n narrowing) cut(id plan.ID, c Column, op plan.Op, at float64) float64 {
	gap := (c.greatest - c.least) / max(c.domain-1, 1)
	before := c.greatest - c.least + gap
	switch op {
	case plan.Lt:
		c.greatest = math.Min(c.greatest, at-gap)
	case plan.Le:
		c.greatest = math.Min(c.greatest, at)
	case plan.Gt:
		c.least = math.Max(c.least, at+gap)
	default:
		c.least = math.Max(c.least, at)
	}
	c.greatest = math.Max(c.greatest, c.least)
	if before <= 0 {
		return 1
	}
	return n.keep(id, c, (c.greatest-c.least+gap)/before)
}
