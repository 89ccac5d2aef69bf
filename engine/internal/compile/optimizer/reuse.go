package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var mergeSubplans = rule.Rule{
	Name: "MergeSubplans",
	Doc:  "Computes in one pass the aggregates that several parts of a query take of the same rows.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return shareAggregates(c, root, func(n *plan.Aggregate) bool { return len(n.Groups) == 0 })
	},
}

var reuseSubplans = rule.Rule{
	Name: "ReuseSubplans",
	Doc:  "Computes once a grouping that the query has in several places.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node {
		return shareAggregates(c, root, func(n *plan.Aggregate) bool { return len(n.Groups) > 0 })
	},
}

// sharing is aggregates with the same keys over the same rows, and one that gives all their columns.
type sharing struct {
	merged *plan.Aggregate
	// positions says, for each of the aggregates, where its columns are among those of merged.
	positions map[plan.Node][]int
}

// shareAggregates moves into a CTE each set of the eligible aggregates that can be one.
func shareAggregates(c *rule.Ctx, root plan.Node, eligible func(*plan.Aggregate) bool) plan.Node {
	scope, ok := root.(*plan.WithCTE)
	if !ok {
		scope = &plan.WithCTE{Child: root}
	}
	estimator := estimate.New(root)

	var sets []*sharing
	visitOutermost(scope.Child, func(n *plan.Aggregate) bool {
		c.Poll()
		if !eligible(n) || !isMovable(n, scope) {
			return false
		}
		if slices.ContainsFunc(sets, func(s *sharing) bool { return s.admit(c, n) }) {
			return true
		}
		merged := plan.Edit(n, func(n *plan.Aggregate) { n.Outputs = nil })
		set := &sharing{merged: merged, positions: map[plan.Node][]int{}}
		set.admit(c, n)
		sets = append(sets, set)
		return false
	})

	sets = slice.Keep(sets, func(s *sharing) bool {
		return len(s.positions) > 1 && rowsRead(estimator, s.merged) >= worthSharing
	})
	if len(sets) == 0 {
		return root
	}

	for _, s := range sets {
		c.Poll()
		definition := &plan.CTERelationDef{ID: c.IDs.Next(), Child: plan.Renumber(s.merged, c.IDs.Next)}
		scope = &plan.WithCTE{
			Origin: scope.Origin,
			Defs:   append(slices.Clip(scope.Defs), definition),
			Child:  s.replaceIn(c, scope.Child, definition.ID),
		}
	}
	return scope
}

// visitOutermost visits aggregates from the top down, but not below one for which visit returns true.
func visitOutermost(root plan.Node, visit func(*plan.Aggregate) bool) {
	tree.Walk(root, func(n plan.Node) bool {
		if aggregate, ok := n.(*plan.Aggregate); ok && visit(aggregate) {
			return false
		}
		for _, sub := range plan.Subqueries(n) {
			visitOutermost(sub.Plan, visit)
		}
		return true
	})
}

// isMovable reports whether n means the same as a further definition of scope.
func isMovable(n plan.Node, scope *plan.WithCTE) bool {
	movable := !dependsOnSurroundings(n)
	plan.WalkWithSubqueries(n, func(n plan.Node) {
		if ref, ok := n.(*plan.CTERelationRef); ok {
			defines := func(def plan.Node) bool { return def.(*plan.CTERelationDef).ID == ref.ID }
			movable = movable && slices.ContainsFunc(scope.Defs, defines)
		}
	})
	return movable
}

func rowsRead(estimator *estimate.Estimator, root plan.Node) (rows float64) {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		switch n.(type) {
		case *plan.Relation, *plan.InMemoryRelation, *plan.Range, *plan.CTERelationRef:
			rows += estimator.Rows(n)
		}
	})
	return rows
}

// admit adds n to the set, if it belongs there.
func (s *sharing) admit(c *rule.Ctx, n *plan.Aggregate) bool {
	c.Poll()
	columns := matching(nil)
	same := n.Child == s.merged.Child
	if !same {
		columns, same = samePlan(s.merged.Child, n.Child)
	}
	if !same || !slices.EqualFunc(s.merged.Groups, n.Groups, columns.exprs) || !plan.Deterministic(n.Outputs...) {
		return false
	}

	s.positions[n] = slice.Map(n.Outputs, func(output plan.Expr) int {
		c.Poll()
		value := plan.Substitute(plan.Unalias(output), columns)
		if i := plan.Index(s.merged.Outputs, value); i >= 0 {
			return i
		}
		s.merged.Outputs = append(s.merged.Outputs, c.IDs.Alias(value, plan.ToAttribute(output).Name))
		return len(s.merged.Outputs) - 1
	})
	return true
}

func (s *sharing) replaceIn(c *rule.Ctx, root plan.Node, id plan.ID) plan.Node {
	return tree.Down(root, func(n plan.Node) plan.Node {
		positions, isShared := s.positions[n]
		if !isShared {
			return plan.MapSubqueries(n, func(query plan.Node) plan.Node { return s.replaceIn(c, query, id) })
		}
		ref := &plan.CTERelationRef{ID: id, Attrs: c.IDs.Attributes(plan.Schema(s.merged.Output()))}
		return redefined(ref, n.Output(), slice.Pick(ref.Attrs, positions))
	})
}
