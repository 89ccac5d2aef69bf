package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/unnest"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var pushDownPredicates = rule.Rule{
	Name: "PushDownPredicates",
	Doc:  "Moves each filter as close to the data as it can go, so that later steps see fewer rows.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return tree.Down(gatherFilters(c, root), rule.Polling(c, pushDown))
	},
}

func pushDown(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		return pushFilter(n)
	case *plan.Join:
		return pushJoinCondition(n)
	default:
		return n
	}
}

// pushFilter moves the terms of f one step down. The rule's descent then meets them again.
func pushFilter(f *plan.Filter) plan.Node {
	terms := plan.Conjuncts(f.Cond)
	if inner, ok := f.Child.(*plan.Filter); ok && plan.Deterministic(inner.Cond, f.Cond) {
		// The inner condition stays first: it may be what keeps the outer one from raising an error.
		merged := plan.Unique(append(plan.Conjuncts(inner.Cond), terms...))
		return pushFilter(&plan.Filter{Origin: f.Origin, Cond: plan.AllOf(merged...), Child: inner.Child})
	}
	if join, ok := f.Child.(*plan.Join); ok {
		return pushIntoJoin(f, join)
	}

	passes := passageThrough(f.Child)
	if passes == nil {
		return f
	}
	moving, staying := splitMovable(terms, passes)
	if p, ok := f.Child.(*plan.Project); ok && len(moving) > maxRecomputingTerms {
		moving, staying = splitMovable(terms, withoutPileUp(p, moving, passes))
	}
	if len(moving) == 0 {
		return f
	}
	return build.Filter(filterInputs(f.Child, moving), staying...)
}

// maxRecomputingTerms ends the pile-up in a chain of steps that each compute a column and filter on it,
// where every term would compute again all the steps that it has passed.
const maxRecomputingTerms = 16

// withoutPileUp narrows passes to the terms that read no column which p computes, if too many do and more steps follow.
func withoutPileUp(p *plan.Project, terms []plan.Expr, passes func(plan.Expr) bool) func(plan.Expr) bool {
	if !letsTermsPass(p.Child) {
		return passes
	}
	isGiven := func(e plan.Expr) bool { return isCheap(plan.Unalias(e)) }
	given := plan.SetOf(plan.ToAttributes(slice.Keep(p.List, isGiven)))
	if _, recomputing := slice.Split(terms, given.Covers); len(recomputing) <= maxRecomputingTerms {
		return passes
	}
	return func(term plan.Expr) bool { return given.Covers(term) && passes(term) }
}

// splitMovable returns the terms that may go ahead of the others, and then those others.
func splitMovable(terms []plan.Expr, passes func(plan.Expr) bool) (moving, staying []plan.Expr) {
	for _, term := range terms {
		if plan.Deterministic(term) && passes(term) && !isGuarded(term, staying) {
			moving = append(moving, term)
		} else {
			staying = append(staying, term)
		}
	}
	return moving, staying
}

// isGuarded reports whether term can fail and one of the earlier terms tests a column that it reads.
func isGuarded(term plan.Expr, earlier []plan.Expr) bool {
	if len(earlier) == 0 || !plan.CanFail(term) {
		return false
	}
	read := plan.SetOf(plan.References(term))
	return slices.ContainsFunc(earlier, func(guard plan.Expr) bool {
		return read.Covers(guard) && !unnest.NeedsJoin(guard)
	})
}

// passageThrough returns the test of whether a term may be applied below n, or nil if none may.
func passageThrough(n plan.Node) func(plan.Expr) bool {
	switch n := n.(type) {
	case *plan.Project:
		if plan.Deterministic(n.List...) {
			return restatableBy(n.List)
		}
	case *plan.Aggregate:
		if len(n.Groups) > 0 { // without keys, even no rows give one
			return restatableBy(n.Outputs)
		}
	case *plan.Window:
		return columnsAmong(n.Spec().Partition).Covers
	case *plan.Generate:
		if plan.Deterministic(n.Generator) {
			return plan.SetOf(n.Child.Output()).Covers
		}
	case *plan.Expand:
		return passedOn(n).Covers
	case *plan.Union:
		return func(term plan.Expr) bool { return !unnest.NeedsJoin(term) }
	case *plan.Sort, *plan.RepartitionByExpression, *plan.WithCTE:
		return func(plan.Expr) bool { return true }
	}
	return nil
}

// maxRestatedParts stops a term that is pushed through many projections, each of which may double it.
const maxRestatedParts = 100

// restatableBy returns the test of whether a term may have the definitions among named in place of their columns.
func restatableBy(named []plan.Expr) func(plan.Expr) bool {
	repeatable := plan.SetOf(plan.ToAttributes(slice.Keep(named, isRestatable)))
	definitions := build.Definitions(named)
	return func(term plan.Expr) bool {
		if !repeatable.Covers(term) {
			return false
		}
		return variableParts(plan.Substitute(term, definitions)) <= max(variableParts(term), maxRestatedParts)
	}
}

// isRestatable reports whether a filter below the operator that defines a column may compute it too.
func isRestatable(definition plan.Expr) bool {
	return !tree.Has[*plan.AggCall](definition) && !unnest.NeedsJoin(definition) && plan.Deterministic(definition)
}

func variableParts(e plan.Expr) (parts int) {
	tree.Walk(e, func(e plan.Expr) bool {
		if !build.Is[*plan.Literal](e) {
			parts++
		}
		return true
	})
	return parts
}

func columnsAmong(exprs []plan.Expr) plan.Set {
	return plan.SetOf(plan.As[*plan.Attribute](slice.Keep(exprs, build.Is[*plan.Attribute])))
}

// passedOn returns the columns of an Expand's input that every projection keeps as they are.
func passedOn(n *plan.Expand) plan.Set {
	set := plan.Set{}
	for i, a := range n.Attrs {
		set[a.ID] = slice.All(n.Projections, func(row []plan.Expr) bool { return plan.Equal(row[i], a) })
	}
	return set
}

// filterInputs applies terms, which are written in the columns of n, below n.
func filterInputs(n plan.Node, terms []plan.Expr) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		terms = build.SubstituteAll(terms, build.Definitions(n.List))
	case *plan.Aggregate:
		terms = build.SubstituteAll(terms, build.Definitions(n.Outputs))
	case *plan.WithCTE:
		return plan.Edit(n, func(n *plan.WithCTE) { n.Child = build.Filter(n.Child, terms...) })
	case *plan.Union:
		output := n.Inputs[0].Output()
		return n.WithChildren(slice.Map(n.Inputs, func(input plan.Node) plan.Node {
			return build.Filter(input, build.SubstituteAll(terms, build.Pairing(output, input.Output()))...)
		}))
	}
	return build.Over(n, build.Filter(n.Children()[0], terms...))
}

func pushIntoJoin(f *plan.Filter, join *plan.Join) plan.Node {
	var left, right, condition []plan.Expr
	sides := join.Sides()
	staying := plan.Conjuncts(f.Cond)
	if !padsLeft(join.Kind) {
		left, staying = splitMovable(staying, sides.InLeft)
	}
	if isInner(join.Kind) || join.Kind == plan.RightOuter {
		right, staying = splitMovable(staying, sides.InRight)
	}
	if isInner(join.Kind) {
		condition, staying = splitMovable(staying, func(term plan.Expr) bool { return !unnest.NeedsJoin(term) })
	}

	if len(left)+len(right)+len(condition) == 0 {
		return f
	}
	condition = plan.Unique(append(plan.Conjuncts(join.Cond), condition...))
	join = refiltered(join, nil, right, condition)
	join.Left = filterAlongJoins(join.Left, left)
	return build.Filter(pushJoinCondition(join), staying...)
}

// pushJoinCondition applies below a join those terms of its condition
// that read only a side whose unmatched rows it drops.
func pushJoinCondition(join *plan.Join) plan.Node {
	var left, right []plan.Expr
	sides := join.Sides()
	condition := plan.Conjuncts(join.Cond)
	if dropsUnmatchedLeft(join.Kind) {
		left, condition = splitMovable(condition, sides.InLeft)
	}
	if !padsLeft(join.Kind) {
		right, condition = splitMovable(condition, sides.InRight)
	}
	if len(left)+len(right) == 0 {
		return join
	}
	return refiltered(join, left, right, condition)
}

func refiltered(join *plan.Join, left, right, condition []plan.Expr) *plan.Join {
	return plan.Edit(join, func(j *plan.Join) {
		j.Left = build.Filter(j.Left, left...)
		j.Right = build.Filter(j.Right, right...)
		j.Cond = plan.AllOf(condition...)
	})
}

func isInner(kind plan.JoinType) bool { return kind == plan.Inner || kind == plan.Cross }

// padsLeft reports whether a join keeps unmatched right rows, with NULLs for the left columns.
func padsLeft(kind plan.JoinType) bool { return kind == plan.RightOuter || kind == plan.FullOuter }

func dropsUnmatchedLeft(kind plan.JoinType) bool {
	return isInner(kind) || kind == plan.LeftSemi || kind == plan.RightOuter
}

var pushExtraPredicateThroughJoin = rule.Down("PushExtraPredicateThroughJoin",
	"From an OR that spans both sides of a join, derives a filter for each side alone.",
	func(_ *rule.Ctx, join *plan.Join) plan.Node {
		var left, right []plan.Expr
		sides := join.Sides()
		if dropsUnmatchedLeft(join.Kind) {
			left = impliedTerms(join.Cond, sides.InLeft)
		}
		if !padsLeft(join.Kind) {
			right = impliedTerms(join.Cond, sides.InRight)
		}
		if len(left)+len(right) == 0 {
			return join
		}
		return refiltered(join, left, right, plan.Conjuncts(join.Cond))
	})

// impliedTerms returns conditions that hold wherever condition does, and read only the columns that are covered.
func impliedTerms(condition plan.Expr, covered func(plan.Expr) bool) (implied []plan.Expr) {
	for _, term := range plan.Conjuncts(condition) {
		if or, ok := term.(*plan.Or); ok {
			left, right := impliedTerms(or.Left, covered), impliedTerms(or.Right, covered)
			if len(left) > 0 && len(right) > 0 {
				alternatives := slices.Concat(plan.Disjuncts(plan.AllOf(left...)), plan.Disjuncts(plan.AllOf(right...)))
				implied = append(implied, plan.AnyOf(plan.Unique(alternatives)...))
			}
		} else if covered(term) && isPortable(term) {
			implied = append(implied, term)
		}
	}
	return implied
}

// isPortable reports whether a copy of term may be evaluated anywhere that its columns are.
func isPortable(term plan.Expr) bool {
	return isSelfContained(term) && !plan.CanFail(term)
}
