package joinorder

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

const (
	// exhaustiveParts is the most parts of which every order is tried, in 3^n steps.
	exhaustiveParts = 11
	// Past manyRelations, each step costs so much more that the parts are fewer.
	manyRelations, exhaustivePartsOfMany = 24, 7
	// The written order stays unless it costs at least this much, and another saves this share of it.
	leastCost, leastSaving = 10_000, 0.02
)

// Reorder returns n with each run of joins in its cheapest order.
func Reorder(c *rule.Ctx, estimator *estimate.Estimator, n plan.Node) plan.Node {
	c.Poll()
	reorder := func(n plan.Node) plan.Node { return Reorder(c, estimator, n) }
	g := newGraph(c, estimator, n)
	if g == nil {
		return tree.MapChildren(n, reorder)
	}

	inputs := make(map[plan.Node]plan.Node, len(g.relations))
	for _, r := range g.relations {
		inputs[r.node] = reorder(r.node)
	}
	if written := g.writtenOrder(); written.cost >= leastCost {
		if best := g.search(); best.products < written.products || best.cost < written.cost*(1-leastSaving) {
			n = build.Select(g.assemble(best), n.Output())
		}
	}
	return tree.Replace(n, func(n plan.Node) (plan.Node, bool) { return inputs[n], inputs[n] != nil })
}

func (g *graph) leaves() []*order {
	leaves := make([]*order, len(g.relations))
	for i := range leaves {
		leaves[i] = g.leaf(i)
	}
	return leaves
}

func (g *graph) writtenOrder() *order {
	orders := map[set]*order{}
	for _, leaf := range g.leaves() {
		orders[leaf.relations] = leaf
	}
	for _, sides := range g.written {
		o := joined(orders[sides[0]], orders[sides[1]], g.link(sides[0], sides[1]), g.rows(sides[0]|sides[1]))
		orders[o.relations] = &o
	}
	return orders[g.all()]
}

func (g *graph) search() *order {
	parts := g.leaves()
	most := exhaustiveParts
	if len(parts) > manyRelations {
		most = exhaustivePartsOfMany
	}
	for len(parts) > most {
		merged := g.cheapestPair(parts)
		parts = slices.DeleteFunc(parts, func(part *order) bool { return merged.relations.holds(part.relations) })
		parts = append(parts, merged)
	}
	return g.cheapestOrder(parts)
}

func (g *graph) cheapestPair(parts []*order) (best *order) {
	for _, left := range parts {
		g.c.Poll()
		for _, right := range parts {
			if how := g.link(left.relations, right.relations); left != right && how != impossible {
				if o := joined(left, right, how, g.rows(left.relations|right.relations)); o.beats(best) {
					winner := o // only a winner moves to the heap
					best = &winner
				}
			}
		}
	}
	return best
}

// cheapestOrder finds the best order of each subset of parts from those of its subsets.
func (g *graph) cheapestOrder(parts []*order) *order {
	best := make([]*order, 1<<len(parts))
	for i, part := range parts {
		best[1<<i] = part
	}

	for subset := 1; subset < len(best); subset++ {
		g.c.Poll()
		var rows float64
		for half := (subset - 1) & subset; half > subset^half; half = (half - 1) & subset {
			left, right := best[subset^half], best[half]
			if left == nil || right == nil {
				continue
			}
			if best[subset] != nil && left.products+right.products > best[subset].products {
				continue
			}
			if g.isAttachment(left.relations) {
				left, right = right, left
			}
			how := g.link(left.relations, right.relations)
			if how == impossible {
				continue
			}
			if rows == 0 {
				rows = g.rows(left.relations | right.relations)
			}
			if o := joined(left, right, how, rows); o.beats(best[subset]) {
				winner := o // only a winner moves to the heap
				best[subset] = &winner
			}
		}
	}
	return best[len(best)-1]
}

// assemble returns the plan of an order, with the smaller side of each inner join on its right.
func (g *graph) assemble(o *order) plan.Node {
	if o.left == nil {
		return build.Filter(g.relations[o.relations.first()].node, g.termsWithin(o.relations)...)
	}
	left, right := o.left, o.right
	if g.isAttachment(right.relations) {
		attachment := g.relations[right.relations.first()].attachment
		attached := plan.Edit(attachment, func(j *plan.Join) { j.Left = g.assemble(left) })
		needsRight := func(p predicate) bool { return o.relations.holds(p.needs) && !left.relations.holds(p.needs) }
		return build.Filter(attached, g.termsWhere(needsRight)...)
	}

	if left.rows < right.rows {
		left, right = right, left
	}
	var terms []plan.Expr
	for _, c := range g.classes {
		l, r := c.within(left.relations), c.within(right.relations)
		if len(l) > 0 && len(r) > 0 {
			terms = append(terms, &plan.Compare{Op: plan.Eq, Left: l[0], Right: r[0]})
		}
	}
	isReady := func(p predicate) bool { return p.becomesReady(left.relations, right.relations) }
	terms = append(terms, g.termsWhere(isReady)...)
	return &plan.Join{Kind: plan.Inner, Left: g.assemble(left), Right: g.assemble(right), Cond: plan.AllOf(terms...)}
}

func (g *graph) termsWithin(one set) []plan.Expr {
	terms := g.termsWhere(func(p predicate) bool { return p.needs == one })
	for _, c := range g.classes {
		if values := c.within(one); len(values) > 1 {
			terms = append(terms, build.Matching(plan.Eq, values[1:], values)...)
		}
	}
	return terms
}

func (g *graph) termsWhere(match func(predicate) bool) []plan.Expr {
	return slice.Map(slice.Keep(g.predicates, match), func(p predicate) plan.Expr { return p.term })
}
