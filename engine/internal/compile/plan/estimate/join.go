package estimate

import (
	"math"

	"matchbook/engine/internal/compile/plan"
)

// KeySelectivity returns the share of all pairs of rows of left and right whose keys are equal.
func KeySelectivity(left, right *Profile, leftKeys, rightKeys []plan.Expr) float64 {
	known, combinations, widest := 1.0, 1.0, 1.0
	var leftRows, rightRows float64
	for i := range leftKeys {
		l, r := left.Column(leftKeys[i]), right.Column(rightKeys[i])
		values := sharedValues(l, r)
		known = known * (1 - l.nulls) * (1 - r.nulls)
		combinations *= values
		widest = max(widest, values)
		leftRows, rightRows = max(leftRows, left.rowsBehind(l)), max(rightRows, right.rowsBehind(r))
	}
	// The parts of a compound key go together, so it has about as many values as one of its
	// tables has rows. Nothing says which, and the geometric mean errs least.
	return known / max(widest, min(combinations, math.Sqrt(leftRows*rightRows)))
}

// sharedValues returns how many values two keys are drawn from. The smaller domain is taken to lie within the larger.
func sharedValues(l, r Column) float64 {
	return max(l.Distinct, r.Distinct, min(l.domain, r.domain), 1)
}

func (p *Profile) rowsBehind(c Column) float64 {
	if c.origin == nil {
		return p.Rows
	}
	return c.origin.rows
}

func join(n *plan.Join, left, right *Profile) *Profile {
	leftKeys, rightKeys, rest := n.Keys()
	pairs := Beside(left, right)
	restShare := pairs.Selectivity(plan.AllOf(rest...))
	matches := atLeastOne(pairs.Rows, KeySelectivity(left, right, leftKeys, rightKeys)*restShare)
	leftShare := min(matchedShare(left, right, leftKeys, rightKeys), matches/max(left.Rows, 1))
	rightShare := min(matchedShare(right, left, rightKeys, leftKeys), matches/max(right.Rows, 1))
	leftAlone, rightAlone := left.Rows*(1-leftShare), right.Rows*(1-rightShare)
	switch n.Kind {
	case plan.Existence:
		return left
	case plan.LeftAnti:
		return left.thinned(max(1-leftShare, unknownShare))
	case plan.LeftSingle:
		pairs.Rows = left.Rows
	case plan.LeftOuter:
		pairs.Rows = matches + leftAlone
		pairs.pad(right, leftAlone)
	case plan.RightOuter:
		pairs.Rows = matches + rightAlone
		pairs.pad(left, rightAlone)
	case plan.FullOuter:
		pairs.Rows = matches + leftAlone + rightAlone
		pairs.pad(right, leftAlone)
		pairs.pad(left, rightAlone)
	default:
		pairs = Beside(left.thinned(leftShare), right.thinned(rightShare))
		pairs.Rows = matches
		if n.Kind == plan.LeftSemi {
			pairs.Rows = atLeastOne(left.Rows, leftShare)
		}
		for i := range leftKeys {
			pairs.equate(leftKeys[i], rightKeys[i], left.Column(leftKeys[i]), right.Column(rightKeys[i]))
		}
	}
	return pairs.capped(pairs.Rows)
}

// pad makes the columns of one side NULL in so many of the rows.
func (p *Profile) pad(side *Profile, rows float64) {
	for id, c := range side.columns {
		c.nulls += (1 - c.nulls) * max(rows/max(p.Rows, 1), unknownShare)
		p.columns[id] = c
	}
}

// matchedShare returns the share of the rows of p whose keys are found in other.
func matchedShare(p, other *Profile, keys, otherKeys []plan.Expr) float64 {
	share := 1.0
	for i := range keys {
		own := p.Column(keys[i])
		wanted := other.Column(otherKeys[i])
		share = min(share, wanted.Distinct/sharedValues(own, wanted))
	}
	return share
}

// equate narrows two joined keys to the values that they have in common.
func (p *Profile) equate(left, right plan.Expr, l, r Column) {
	distinct := atLeastOne(l.Distinct, r.Distinct/sharedValues(l, r))
	for _, key := range []plan.Expr{left, right} {
		if attr, ok := key.(*plan.Attribute); ok {
			c := p.Column(attr)
			c.Distinct = distinct
			c.domain = min(l.domain, r.domain)
			c.nulls = 0
			p.columns[attr.ID] = c
		}
	}
}
