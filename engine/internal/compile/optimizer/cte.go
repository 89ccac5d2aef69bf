package optimizer

import (
	"math"
	"slices"
	"sync"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// worthSharing is the fewest stored rows that a CTE must read before computing it once repays keeping its result.
const worthSharing = 10_000

// maxCopiedOperators stops a chain of CTEs, each used twice by the next, from doubling the plan at every link.
const maxCopiedOperators = 500

var inlineCTE = everywhere("InlineCTE",
	"Puts the query of a CTE in the place of each use, where filters can reach it, unless it is better computed once.",
	inlineDefinitions).Require()

func inlineDefinitions(c *rule.Ctx, with *plan.WithCTE) plan.Node {
	estimator := sync.OnceValue(func() *estimate.Estimator { return estimate.New(with) })
	references := referenceCounts{}
	references.add(with.Child, 1)
	inlined := map[plan.ID]plan.Node{}
	var shared []plan.Node
	for _, def := range slices.Backward(with.Defs) { // inlining a later one adds uses of those before it
		c.Poll()
		definition := def.(*plan.CTERelationDef)
		uses := references[definition.ID]
		if mustShare(definition, uses, estimator) {
			shared = append(shared, definition)
			references.add(definition, 1)
		} else if uses.count > 0 {
			inlined[definition.ID] = definition.Child
			references.add(definition, uses.count)
		}
	}

	switch len(shared) {
	case len(with.Defs):
		return with
	case 0:
		return inline(c, inlined, with.Child)
	default:
		slices.Reverse(shared)
		return inline(c, inlined, &plan.WithCTE{Origin: with.Origin, Defs: shared, Child: with.Child})
	}
}

// referenceCounts says how often each CTE is read.
type referenceCounts map[plan.ID]referenceCount

type referenceCount struct {
	count     int
	unlimited bool // whether some reference is under LIMIT ALL
}

// add counts the references in so many copies of n.
func (counts referenceCounts) add(n plan.Node, copies int) {
	plan.WalkWithSubqueries(n, func(n plan.Node) {
		if ref, ok := n.(*plan.CTERelationRef); ok {
			before := counts[ref.ID]
			counts[ref.ID] = referenceCount{min(before.count+copies, math.MaxInt32), before.unlimited || ref.Unlimited}
		}
	})
}

func mustShare(definition *plan.CTERelationDef, uses referenceCount, estimator func() *estimate.Estimator) bool {
	if uses.count <= 1 || dependsOnSurroundings(definition) {
		return false
	}

	var isRandom, isReducing bool
	var copied int
	plan.WalkWithSubqueries(definition, func(n plan.Node) {
		isRandom = isRandom || !plan.Deterministic(n.Exprs()...)
		copied += uses.count
		switch n.(type) {
		case *plan.Aggregate, *plan.Distinct, *plan.Intersect, *plan.Except,
			*plan.Window, *plan.GlobalLimit, *plan.UnionLoop:
			isReducing = true
		}
	})

	if isRandom || copied > maxCopiedOperators {
		return true
	}
	return isReducing && !uses.unlimited && rowsRead(estimator(), definition) >= worthSharing
}

// dependsOnSurroundings reports whether n reads the row of an outer query,
// or a round of a recursion that it is part of.
func dependsOnSurroundings(n plan.Node) bool {
	loops := plan.Set{}
	return tree.Any(n, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.UnionLoop:
			loops[n.ID] = true
		case *plan.UnionLoopRef:
			return !loops[n.ID]
		}
		return slices.ContainsFunc(n.Exprs(), tree.Has[*plan.OuterRef, plan.Expr])
	})
}

// inline replaces each reference to one of the queries, those in the queries themselves too, by a copy.
func inline(c *rule.Ctx, queries map[plan.ID]plan.Node, scope plan.Node) plan.Node {
	return plan.UpWithSubqueries(scope, func(n plan.Node) plan.Node {
		ref, ok := n.(*plan.CTERelationRef)
		if !ok || queries[ref.ID] == nil {
			return n
		}
		c.Poll()
		query := plan.Renumber(queries[ref.ID], c.IDs.Next)
		if ref.Unlimited {
			query = tree.Up(query, withoutRowLimit)
		}
		return renamed(inline(c, queries, query), ref.Attrs)
	})
}

func withoutRowLimit(n plan.Node) plan.Node {
	if loop, ok := n.(*plan.UnionLoop); ok {
		return plan.Edit(loop, func(loop *plan.UnionLoop) { loop.MaxRows = -1 })
	}
	return n
}

var pushdownPredicatesAndPruneColumnsForCTEDef = everywhere("PushdownPredicatesAndPruneColumnsForCTEDef",
	"Has a shared CTE compute only the rows and columns that one of its uses wants.",
	trimDefinitions)

func trimDefinitions(c *rule.Ctx, with *plan.WithCTE) plan.Node {
	uses := map[plan.ID][]use{}
	addUses(uses, with.Child)
	defs := slices.Clone(with.Defs)
	kept := map[plan.ID][]int{}
	for i, def := range slices.Backward(defs) { // trimming a later one changes what it wants of those before it
		c.Poll()
		definition := def.(*plan.CTERelationDef)
		defs[i], kept[definition.ID] = trimDefinition(definition, uses[definition.ID])
		addUses(uses, defs[i])
	}
	if slices.Equal(defs, with.Defs) {
		return with
	}

	return plan.UpWithSubqueries(with.WithChildren(append(defs, with.Child)), func(n plan.Node) plan.Node {
		if ref, ok := n.(*plan.CTERelationRef); ok && kept[ref.ID] != nil {
			return ref.WithProduced(slice.Pick(ref.Attrs, kept[ref.ID]))
		}
		return n
	})
}

// trimDefinition also returns the positions of the columns that remain, or nil if nothing changes.
func trimDefinition(definition *plan.CTERelationDef, uses []use) (plan.Node, []int) {
	output := definition.Output()
	needed := plan.Set{}
	var wanted []plan.Expr
	filtered := true
	for _, u := range uses {
		columns := build.Pairing(u.columns, output)
		for _, a := range u.read {
			needed[columns[a.ID].(*plan.Attribute).ID] = true
		}
		filtered = filtered && len(u.terms) > 0
		wanted = append(wanted, plan.AllOf(build.SubstituteAll(u.terms, columns)...))
	}

	query := definition.Child
	kept := positionsOf(output, needed)
	if filtered && len(wanted) > 0 {
		query = build.Filter(query, impliedByEach(plan.AnyOf(plan.Unique(wanted)...))...)
	}
	if query == definition.Child && len(kept) == len(output) {
		return definition, nil
	}
	return build.Over(definition, build.Select(query, slice.Pick(output, kept))), kept
}

// impliedByEach returns what a disjunction says of each column alone. Such terms can be pushed down apart.
func impliedByEach(condition plan.Expr) (terms []plan.Expr) {
	for _, column := range plan.References(condition) {
		terms = append(terms, impliedTerms(condition, plan.Set{column.ID: true}.Covers)...)
	}
	return terms
}

// use is what one reference takes from a CTE.
type use struct {
	read, columns []*plan.Attribute
	terms         []plan.Expr
}

// addUses files those in scope under their CTEs.
// It relies on pushdown and pruning, which leave a reference below a Filter and a Project.
func addUses(uses map[plan.ID][]use, scope plan.Node) {
	seen := map[*plan.CTERelationRef]int{} // the topmost operator of each use speaks for it
	plan.WalkWithSubqueries(scope, func(top plan.Node) {
		n := top
		var terms []plan.Expr
		if p, ok := n.(*plan.Project); ok {
			n = p.Child
		}
		if f, ok := n.(*plan.Filter); ok {
			n = f.Child
			terms = plan.Conjuncts(f.Cond)
		}
		ref, ok := n.(*plan.CTERelationRef)
		if !ok {
			return
		}

		seen[ref]++
		if seen[ref] == 1 {
			read := plan.Exprs(ref.Attrs)
			if p, ok := top.(*plan.Project); ok {
				read = slices.Concat(p.List, terms)
			}
			_, selective := slice.Split(constraintsOf(plan.AllOf(terms...)), build.Is[*plan.IsNull])
			uses[ref.ID] = append(uses[ref.ID], use{plan.References(read...), ref.Attrs, selective})
		}
		if top == n {
			delete(seen, ref) // the same node may stand elsewhere too
		}
	})
}
