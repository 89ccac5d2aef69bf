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
	positions  map[plan.Node][]int
	outputs    plan.ExprList // of merged
	definition plan.ID       // the CTE that computes merged
}

// shareAggregates moves into a CTE each set of the eligible aggregates that can be one.
func shareAggregates(c *rule.Ctx, root plan.Node, eligible func(*plan.Aggregate) bool) plan.Node {
	scope, ok := root.(*plan.WithCTE)
	if !ok {
		scope = &plan.WithCTE{Child: root}
	}
	sets := findSharings(c, scope, eligible)
	if len(sets) == 0 {
		return root
	}

	estimator := estimate.New(root)
	defs := slices.Clip(scope.Defs)
	shared := map[plan.Node]*sharing{}
	for _, s := range sets {
		c.Poll()
		s.merged = plan.Edit(s.merged, func(n *plan.Aggregate) { n.Outputs = s.outputs.Exprs() })
		if rowsRead(estimator, s.merged) < worthSharing {
			continue
		}
		s.definition = c.IDs.Next()
		defs = append(defs, &plan.CTERelationDef{ID: s.definition, Child: plan.Renumber(s.merged, c.IDs.Next)})
		for n := range s.positions {
			shared[n] = s
		}
	}
	if len(shared) == 0 {
		return root
	}
	return &plan.WithCTE{Origin: scope.Origin, Defs: defs, Child: readShared(c, scope.Child, shared)}
}

// findSharings returns the sets that have several aggregates. It compares only those whose inputs have one fingerprint.
func findSharings(c *rule.Ctx, scope *plan.WithCTE, eligible func(*plan.Aggregate) bool) []*sharing {
	var candidates []*plan.Aggregate
	plan.WalkWithSubqueries(scope.Child, func(n plan.Node) {
		if aggregate, ok := n.(*plan.Aggregate); ok && eligible(aggregate) {
			candidates = append(candidates, aggregate)
		}
	})
	if len(candidates) < 2 {
		return nil
	}
	prints := fingerprints{}
	alike := map[uint64]int{}
	for _, n := range candidates {
		alike[prints.of(n.Child)]++
	}
	defined := plan.Set{}
	for _, def := range scope.Defs {
		defined[def.(*plan.CTERelationDef).ID] = true
	}

	var sets []*sharing
	byInput := map[uint64][]*sharing{}
	visitOutermost(scope.Child, func(n *plan.Aggregate) bool {
		c.Poll()
		if !eligible(n) {
			return false
		}
		input := prints.of(n.Child)
		if alike[input] < 2 || !isMovable(n, defined) {
			return false
		}
		if slices.ContainsFunc(byInput[input], func(s *sharing) bool { return s.admit(c, n) }) {
			return true
		}
		set := &sharing{merged: n, positions: map[plan.Node][]int{}}
		set.admit(c, n)
		sets = append(sets, set)
		byInput[input] = append(byInput[input], set)
		return false
	})
	return slice.Keep(sets, func(s *sharing) bool { return len(s.positions) > 1 })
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

// isMovable reports whether n means the same as a further definition, after those of the given CTEs.
func isMovable(n plan.Node, defined plan.Set) bool {
	movable := !dependsOnSurroundings(n)
	plan.WalkWithSubqueries(n, func(n plan.Node) {
		if ref, ok := n.(*plan.CTERelationRef); ok {
			movable = movable && defined[ref.ID]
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

// maxMergedColumns bounds a set, since each of its aggregates becomes a reference with all its columns.
const maxMergedColumns = 128

// admit adds n to the set, if it belongs there.
func (s *sharing) admit(c *rule.Ctx, n *plan.Aggregate) bool {
	c.Poll()
	if len(s.outputs.Exprs()) >= maxMergedColumns && len(n.Groups) == 0 {
		return false
	}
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
		if i := s.outputs.Index(value); i >= 0 {
			return i
		}
		return s.outputs.Append(c.IDs.Alias(value, plan.ToAttribute(output).Name))
	})
	return true
}

// readShared replaces each of the shared aggregates by a reference to its CTE.
func readShared(c *rule.Ctx, root plan.Node, shared map[plan.Node]*sharing) plan.Node {
	return tree.Down(root, func(n plan.Node) plan.Node {
		s := shared[n]
		if s == nil {
			return plan.MapSubqueries(n, func(query plan.Node) plan.Node { return readShared(c, query, shared) })
		}
		c.Poll()
		ref := &plan.CTERelationRef{ID: s.definition, Attrs: c.IDs.Attributes(plan.Schema(s.merged.Output()))}
		return redefined(ref, n.Output(), slice.Pick(ref.Attrs, s.positions[n]))
	})
}
