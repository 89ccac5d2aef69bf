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

// constraints remembers, for each node asked about, conditions that are true of all its rows.
type constraints struct {
	c     *rule.Ctx
	facts map[plan.Node][]plan.Expr
}

func newConstraints(c *rule.Ctx) constraints { return constraints{c, map[plan.Node][]plan.Expr{}} }

func (known constraints) of(n plan.Node) []plan.Expr {
	facts, ok := known.facts[n]
	if !ok {
		facts = slices.Clip(known.derive(n))
		known.facts[n] = facts
		known.c.Poll()
	}
	return facts
}

func (known constraints) derive(n plan.Node) []plan.Expr {
	switch n := n.(type) {
	case *plan.Filter:
		return append(known.of(n.Child), factsOf(n.Cond)...)
	case *plan.Project:
		return carriedThrough(n.List, known.of(n.Child))
	case *plan.Aggregate:
		return carriedThrough(n.Outputs, known.of(n.Child))
	case *plan.Join:
		switch {
		case isInner(n.Kind):
			return slices.Concat(known.of(n.Left), known.of(n.Right), factsOf(n.Cond))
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

func factsOf(condition plan.Expr) []plan.Expr {
	return slice.Keep(plan.Conjuncts(condition), func(term plan.Expr) bool {
		return isPortable(term) && len(plan.References(term)) > 0
	})
}

// carriedThrough restates facts about an input in the columns of a list that keep or rename its own.
func carriedThrough(named, facts []plan.Expr) []plan.Expr {
	kept, renamed := plan.Set{}, map[plan.ID]plan.Expr{}
	for _, e := range named {
		if attr, ok := plan.Unalias(e).(*plan.Attribute); ok && !kept[attr.ID] {
			kept[attr.ID], renamed[attr.ID] = true, plan.ToAttribute(e)
		}
	}
	return build.SubstituteAll(slice.Keep(facts, kept.Covers), renamed)
}

// without returns the terms that are not among facts, each once.
func (known constraints) without(terms, facts []plan.Expr) []plan.Expr {
	_, unknown := slice.Split(terms, known.among(facts))
	return plan.Unique(unknown)
}

// among returns a test of whether a term is one of facts.
func (known constraints) among(facts []plan.Expr) func(plan.Expr) bool {
	return rule.Polling(known.c, func(term plan.Expr) bool { return plan.Index(facts, term) >= 0 })
}

var inferFiltersFromConstraints = rule.Rule{
	Name: "InferFiltersFromConstraints",
	Doc:  "Adds the filters that others imply: a compared column is not NULL, and what holds of a join key holds of its partner.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		known := newConstraints(c)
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

func (known constraints) inferForFilter(f *plan.Filter) plan.Node {
	facts := known.of(f)
	inferred := known.without(append(notNullTerms(f.Cond), known.acrossEqualities(facts)...), facts)
	if len(inferred) == 0 {
		return f
	}
	return f.WithExprs([]plan.Expr{&plan.And{Left: plan.AllOf(inferred...), Right: f.Cond}})
}

func (known constraints) inferForJoin(join *plan.Join) plan.Node {
	facts := slices.Concat(known.of(join.Left), known.of(join.Right), factsOf(join.Cond))
	inferred := append(known.acrossEqualities(facts), notNullTerms(join.Cond)...)
	news := func(side plan.Node) []plan.Expr {
		return known.without(slice.Keep(inferred, plan.SetOf(side.Output()).Covers), known.of(side))
	}
	var left, right []plan.Expr
	if dropsUnmatchedLeft(join.Kind) {
		left = news(join.Left)
	}
	if !padsLeft(join.Kind) {
		right = news(join.Right)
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

// acrossEqualities restates each fact about one column for the columns that other facts make equal to it.
func (known constraints) acrossEqualities(facts []plan.Expr) (inferred []plan.Expr) {
	partners := map[plan.ID][]*plan.Attribute{}
	for _, fact := range facts {
		if eq, ok := fact.(*plan.Compare); ok && (eq.Op == plan.Eq || eq.Op == plan.EqNullSafe) {
			a, isColumn := eq.Left.(*plan.Attribute)
			if b, ok := eq.Right.(*plan.Attribute); ok && isColumn && a.T.Equal(b.T) && simplify.Interchangeable(a.T) {
				partners[a.ID], partners[b.ID] = append(partners[a.ID], b), append(partners[b.ID], a)
			}
		}
	}
	for _, fact := range facts {
		reached := plan.References(fact)
		if len(reached) != 1 || build.Is[*plan.IsNull](fact) {
			continue
		}
		for i := 0; i < len(reached); i++ {
			known.c.Poll()
			for _, partner := range partners[reached[i].ID] {
				if plan.IndexOf(reached, partner.ID) < 0 {
					reached = append(reached, partner)
					inferred = append(inferred, plan.Substitute(fact, map[plan.ID]plan.Expr{reached[0].ID: partner}))
				}
			}
		}
	}
	return inferred
}

var pruneFilters = rule.Up("PruneFilters",
	"Drops a filter that every row passes, and the whole input of one that none can.",
	func(c *rule.Ctx, f *plan.Filter) plan.Node {
		if literal, ok := f.Cond.(*plan.Literal); ok {
			if literal.Value == true {
				return f.Child
			}
			return build.Empty(f)
		}
		known := newConstraints(c)
		facts := known.of(f.Child)
		implied, needed := slice.Split(plan.Conjuncts(f.Cond), known.among(facts))
		if len(implied) == 0 {
			return f
		}
		return build.Filter(f.Child, needed...)
	})
