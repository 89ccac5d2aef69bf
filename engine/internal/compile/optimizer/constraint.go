package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/simplify"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// constraintCache remembers the constraints of each node asked about: conditions that are true of all its rows.
type constraintCache struct {
	c      *rule.Ctx
	byNode map[plan.Node][]plan.Expr
}

func newConstraintCache(c *rule.Ctx) constraintCache {
	return constraintCache{c, map[plan.Node][]plan.Expr{}}
}

func (known constraintCache) of(n plan.Node) []plan.Expr {
	constraints, ok := known.byNode[n]
	if !ok {
		constraints = slices.Clip(known.derive(n))
		known.byNode[n] = constraints
		known.c.Poll()
	}
	return constraints
}

func (known constraintCache) derive(n plan.Node) []plan.Expr {
	switch n := n.(type) {
	case *plan.Filter:
		return append(known.of(n.Child), constraintsOf(n.Cond)...)
	case *plan.Project:
		return carriedThrough(n.List, known.of(n.Child))
	case *plan.Aggregate:
		return carriedThrough(n.Outputs, known.of(n.Child))
	case *plan.Join:
		switch {
		case isInner(n.Kind):
			return known.ofPairs(n)
		case n.Kind == plan.RightOuter:
			return known.of(n.Right)
		case n.Kind != plan.FullOuter:
			return known.of(n.Left)
		}
	case *plan.Sort, *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset, *plan.Window, *plan.Generate, *plan.Sample:
		return known.of(n.Children()[0])
	}
	return nil
}

// maxInherited is the most constraints that a join takes over from the one before it, in a row of them.
const maxInherited = 100

// ofPairs returns what is true of the pairs of rows that match.
func (known constraintCache) ofPairs(join *plan.Join) []plan.Expr {
	left := known.of(join.Left)
	if _, follows := join.Left.(*plan.Join); follows {
		left = left[max(len(left)-maxInherited, 0):]
	}
	return slices.Concat(left, known.of(join.Right), constraintsOf(join.Cond))
}

func constraintsOf(condition plan.Expr) []plan.Expr {
	return slice.Keep(plan.Conjuncts(condition), func(term plan.Expr) bool {
		return isPortable(term) && len(plan.References(term)) > 0
	})
}

// carriedThrough restates constraints about an input in the columns of a list that keep or rename its own.
func carriedThrough(named, constraints []plan.Expr) []plan.Expr {
	kept := plan.Set{}
	renamed := map[plan.ID]plan.Expr{}
	for _, e := range named {
		if attr, ok := plan.Unalias(e).(*plan.Attribute); ok && !kept[attr.ID] {
			kept[attr.ID] = true
			renamed[attr.ID] = plan.ToAttribute(e)
		}
	}
	return build.SubstituteAll(slice.Keep(constraints, kept.Covers), renamed)
}

// without returns the terms that are not among constraints, each once.
func (known constraintCache) without(terms, constraints []plan.Expr) []plan.Expr {
	_, unknown := slice.Split(terms, known.among(constraints))
	return plan.Unique(unknown)
}

// among returns a test of whether a term is one of constraints.
func (known constraintCache) among(constraints []plan.Expr) func(plan.Expr) bool {
	return rule.Polling(known.c, plan.ListOf(constraints).Contains)
}

var inferFiltersFromConstraints = rule.Rule{
	Name: "InferFiltersFromConstraints",
	Doc: "Adds the filters that others imply: a compared column is not NULL, " +
		"and what holds of a join key holds of its partner.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		known := newConstraintCache(c)
		return tree.Up(root, func(n plan.Node) plan.Node {
			switch n := n.(type) {
			case *plan.Filter:
				return known.inferForFilter(n)
			case *plan.Join:
				return known.inferForJoin(n)
			default:
				return n
			}
		})
	},
}

func (known constraintCache) inferForFilter(f *plan.Filter) plan.Node {
	constraints := known.of(f)
	inferred := known.without(append(notNullTerms(f.Cond), known.acrossEqualities(constraints)...), constraints)
	if len(inferred) == 0 {
		return f
	}
	return f.WithExprs([]plan.Expr{&plan.And{Left: plan.AllOf(inferred...), Right: f.Cond}})
}

func (known constraintCache) inferForJoin(join *plan.Join) plan.Node {
	constraints := known.ofPairs(join)
	inferred := append(known.acrossEqualities(constraints), notNullTerms(join.Cond)...)
	sides := join.Sides()

	var left, right []plan.Expr
	if dropsUnmatchedLeft(join.Kind) {
		left = known.without(slice.Keep(inferred, sides.InLeft), known.of(join.Left))
	}
	if !padsLeft(join.Kind) {
		right = known.without(slice.Keep(inferred, sides.InRight), known.of(join.Right))
	}
	if len(left)+len(right) == 0 {
		return join
	}
	return refiltered(join, left, right, plan.Conjuncts(join.Cond))
}

func notNullTerms(condition plan.Expr) (terms []plan.Expr) {
	for _, term := range plan.Conjuncts(condition) {
		if test, ok := term.(*plan.IsNull); ok && test.Negated {
			term = test.Child
		}
		if tree.Has[*plan.OuterRef](term) {
			continue // it is about to become the condition of a join
		}
		tree.Walk(term, func(e plan.Expr) bool {
			if attr, ok := e.(*plan.Attribute); ok && attr.Null {
				terms = append(terms, &plan.IsNull{Origin: attr.Origin, Child: attr, Negated: true})
			}
			return simplify.Strict(e)
		})
	}
	return terms
}

// maxRestated is the most constraints that equal columns pass to one another. Without it, a chain of joins on one key
// whose inputs each have a filter would have every filter on every input.
const maxRestated = 32

// acrossEqualities restates each constraint on one column for the columns that others make equal to it.
func (known constraintCache) acrossEqualities(constraints []plan.Expr) (inferred []plan.Expr) {
	partners := map[plan.ID][]*plan.Attribute{}
	for _, constraint := range constraints {
		if eq, ok := constraint.(*plan.Compare); ok && (eq.Op == plan.Eq || eq.Op == plan.EqNullSafe) {
			a, isColumn := eq.Left.(*plan.Attribute)
			if b, ok := eq.Right.(*plan.Attribute); ok && isColumn && a.T.Equal(b.T) && simplify.Interchangeable(a.T) {
				partners[a.ID] = append(partners[a.ID], b)
				partners[b.ID] = append(partners[b.ID], a)
			}
		}
	}

	restated := map[plan.ID]int{}
	for _, constraint := range constraints {
		if len(partners) == 0 || build.Is[*plan.IsNull](constraint) {
			continue
		}
		reached := plan.References(constraint)
		if len(reached) != 1 || restated[reached[0].ID] >= maxRestated {
			continue
		}
		isReached := plan.SetOf(reached)
		for i := 0; i < len(reached); i++ {
			known.c.Poll()
			restated[reached[i].ID]++
			for _, partner := range partners[reached[i].ID] {
				if !isReached[partner.ID] {
					isReached[partner.ID] = true
					reached = append(reached, partner)
					replacement := map[plan.ID]plan.Expr{reached[0].ID: partner}
					inferred = append(inferred, plan.Substitute(constraint, replacement))
				}
			}
		}
	}
	return inferred
}

var pruneFilters = rule.Rule{
	Name: "PruneFilters",
	Doc:  "Drops a filter that every row passes, and the whole input of one that none can.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		known := newConstraintCache(c)
		return tree.Up(root, func(n plan.Node) plan.Node {
			if f, ok := n.(*plan.Filter); ok {
				return known.prune(f)
			}
			return n
		})
	},
}

func (known constraintCache) prune(f *plan.Filter) plan.Node {
	if literal, ok := f.Cond.(*plan.Literal); ok {
		if literal.Value == true {
			return f.Child
		}
		return build.Empty(f)
	}
	constraints := known.of(f.Child)
	if len(constraints) == 0 {
		return f
	}
	implied, needed := slice.Split(plan.Conjuncts(f.Cond), known.among(constraints))
	if len(implied) == 0 {
		return f
	}
	return build.Filter(f.Child, needed...)
}
