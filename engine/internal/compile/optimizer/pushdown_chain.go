package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
)

// PushDownPredicates moves terms one operator at a time, which is quadratic where many terms pass many operators.
// The functions here take them along such a chain in one go, to where those steps would have led.

// gatherFilters moves the filters in each run of filters, projections, groupings and sorts
// down to the lowest one that they can reach.
func gatherFilters(c *rule.Ctx, n plan.Node) plan.Node {
	c.Poll()
	var run []plan.Node
	filters := 0
	for ; letsTermsPass(n); n = n.Children()[0] {
		run = append(run, n)
		if _, ok := n.(*plan.Filter); ok {
			filters++
		}
	}
	n = tree.MapChildren(n, func(input plan.Node) plan.Node { return gatherFilters(c, input) })

	slices.Reverse(run)
	for len(run) > 0 {
		c.Poll()
		if f, ok := run[0].(*plan.Filter); ok && filters > 1 && plan.Deterministic(f.Cond) {
			n, run = gatherInto(f, n, run[1:])
		} else {
			n, run = build.Over(run[0], n), run[1:]
		}
	}
	return n
}

func letsTermsPass(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter, *plan.Project, *plan.Sort:
		return true
	case *plan.Aggregate:
		return len(n.Groups) > 0
	default:
		return false
	}
}

// gatherInto rebuilds over input the filter lowest and the operators above it, from the bottom up, with the terms
// of their filters moved into lowest. It stops at the first operator that prevents this, and returns the rest.
func gatherInto(lowest *plan.Filter, input plan.Node, above []plan.Node) (top plan.Node, rest []plan.Node) {
	r := restatement{definitions: map[plan.ID]plan.Expr{}, blocked: plan.Set{}}
	var gathered []plan.Expr
	var passed []plan.Node
	for rest = above; len(rest) > 0 && plan.Deterministic(rest[0].Exprs()...); rest = rest[1:] {
		f, ok := rest[0].(*plan.Filter)
		if !ok {
			r.define(rest[0].Exprs())
			passed = append(passed, rest[0])
			continue
		}
		terms, ok := r.terms(f.Cond)
		if !ok {
			break
		}
		gathered = append(gathered, terms...)
	}

	top = build.Over(lowest, input)
	if len(gathered) > 0 {
		// The lower terms stay first: they may be what keeps the others from raising an error.
		top = build.Filter(input, plan.Unique(append(plan.Conjuncts(lowest.Cond), gathered...))...)
	}
	for _, n := range passed {
		top = build.Over(n, top)
	}
	return top, rest
}

// restatement writes expressions over a stack of operators in the columns below it.
type restatement struct {
	definitions map[plan.ID]plan.Expr
	blocked     plan.Set // the columns that cannot be written so
}

// define adds the columns that the aliases among named define.
func (r restatement) define(named []plan.Expr) {
	restated := map[plan.ID]plan.Expr{}
	for id, definition := range build.Definitions(named) {
		restated[id] = nil
		if isRestatable(definition) {
			restated[id] = r.expr(definition, maxRestatedParts)
		}
	}
	for id, definition := range restated {
		r.definitions[id] = definition
		r.blocked[id] = definition == nil
	}
}

func (r restatement) terms(condition plan.Expr) ([]plan.Expr, bool) {
	terms := plan.Conjuncts(condition)
	for i, term := range terms {
		terms[i] = r.expr(term, max(variableParts(term), maxRestatedParts))
	}
	return terms, !slices.Contains(terms, nil)
}

// expr returns nil if e reads a blocked column, or would have more than so many parts.
func (r restatement) expr(e plan.Expr, maxParts int) plan.Expr {
	isBlocked := func(e plan.Expr) bool {
		attr, ok := e.(*plan.Attribute)
		return ok && r.blocked[attr.ID]
	}
	if tree.Any(e, isBlocked) {
		return nil
	}
	restated := plan.Substitute(e, r.definitions)
	if variableParts(restated) > maxParts {
		return nil
	}
	return restated
}

// filterAlongJoins filters n by deterministic terms. If n is a left-deep row of joins,
// each term goes just above the last join that gives one of its columns.
func filterAlongJoins(n plan.Node, terms []plan.Expr) plan.Node {
	if len(terms) == 0 {
		return n
	}
	var joins []*plan.Join // from the top down
	depths := map[plan.ID]int{}
	for {
		join, ok := n.(*plan.Join)
		if !ok || padsLeft(join.Kind) {
			break
		}
		for _, a := range slices.Concat(join.Right.Output(), join.Mark) {
			depths[a.ID] = len(joins)
		}
		joins = append(joins, join)
		n = join.Left
	}

	byDepth := make([][]plan.Expr, len(joins)+1)
	for _, term := range terms {
		depth := len(joins)
		for _, a := range plan.References(term) {
			if d, ok := depths[a.ID]; ok {
				depth = min(depth, d)
			}
		}
		byDepth[depth] = append(byDepth[depth], term)
	}

	n = build.Filter(n, byDepth[len(joins)]...)
	for depth, join := range slices.Backward(joins) {
		n = build.Filter(join.WithChildren([]plan.Node{n, join.Right}), byDepth[depth]...)
	}
	return n
}
