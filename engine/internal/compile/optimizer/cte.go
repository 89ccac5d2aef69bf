package optimizer

import (
	"slices"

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
	func(c *rule.Ctx, with *plan.WithCTE) plan.Node {
		var n plan.Node = with
		for i := len(with.Defs) - 1; i >= 0; i-- { // inlining a later one adds uses of those before it
			c.Poll()
			current := n.(*plan.WithCTE)
			definition := current.Defs[i].(*plan.CTERelationDef)
			if !mustShare(definition, current) {
				others := slices.Delete(slices.Clone(current.Defs), i, i+1)
				n = inline(c, definition, &plan.WithCTE{Origin: with.Origin, Defs: others, Child: current.Child})
			}
		}
		if rest := n.(*plan.WithCTE); len(rest.Defs) == 0 {
			return rest.Child
		}
		return n
	}).Require()

func mustShare(definition *plan.CTERelationDef, scope *plan.WithCTE) bool {
	uses := referencesTo(definition.ID, scope)
	if len(uses) <= 1 || dependsOnSurroundings(definition) {
		return false
	}

	var isRandom, isReducing bool
	var copied int
	plan.WalkWithSubqueries(definition, func(n plan.Node) {
		isRandom = isRandom || !plan.Deterministic(n.Exprs()...)
		copied += len(uses)
		switch n.(type) {
		case *plan.Aggregate, *plan.Distinct, *plan.Intersect, *plan.Except,
			*plan.Window, *plan.GlobalLimit, *plan.UnionLoop:
			isReducing = true
		}
	})

	if isRandom || copied > maxCopiedOperators {
		return true
	}
	isUnlimited := slices.ContainsFunc(uses, func(ref *plan.CTERelationRef) bool { return ref.Unlimited })
	return isReducing && !isUnlimited && rowsRead(estimate.New(scope), definition) >= worthSharing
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

func referencesTo(id plan.ID, scope plan.Node) (refs []*plan.CTERelationRef) {
	plan.WalkWithSubqueries(scope, func(n plan.Node) {
		if ref, ok := n.(*plan.CTERelationRef); ok && ref.ID == id {
			refs = append(refs, ref)
		}
	})
	return refs
}

func inline(c *rule.Ctx, definition *plan.CTERelationDef, scope plan.Node) plan.Node {
	return plan.UpWithSubqueries(scope, func(n plan.Node) plan.Node {
		if ref, ok := n.(*plan.CTERelationRef); ok && ref.ID == definition.ID {
			query := plan.Renumber(definition.Child, c.IDs.Next)
			if ref.Unlimited {
				query = tree.Up(query, withoutRowLimit)
			}
			return renamed(query, ref.Attrs)
		}
		return n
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
	func(c *rule.Ctx, with *plan.WithCTE) plan.Node {
		for i := len(with.Defs) - 1; i >= 0; i-- {
			c.Poll()
			with = trimDefinition(with, i)
		}
		return with
	})

func trimDefinition(with *plan.WithCTE, i int) *plan.WithCTE {
	definition := with.Defs[i].(*plan.CTERelationDef)
	output := definition.Output()
	needed := plan.Set{}
	var wanted []plan.Expr
	filtered := true
	for _, u := range usesOf(definition.ID, with) {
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
		return with
	}

	trimmed := build.Over(definition, build.Select(query, slice.Pick(output, kept)))
	return plan.UpWithSubqueries(with, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.CTERelationRef:
			if n.ID == definition.ID {
				return n.WithProduced(slice.Pick(n.Attrs, kept))
			}
		case *plan.CTERelationDef:
			if n.ID == definition.ID {
				return trimmed
			}
		}
		return n
	}).(*plan.WithCTE)
}

// impliedByEach returns what a disjunction says of each column alone. Such terms can be pushed down apart.
func impliedByEach(condition plan.Expr) (terms []plan.Expr) {
	for _, column := range plan.References(condition) {
		terms = append(terms, impliedTerms(condition, plan.Set{column.ID: true})...)
	}
	return terms
}

// use is what one reference takes from a CTE.
type use struct {
	read, columns []*plan.Attribute
	terms         []plan.Expr
}

// usesOf relies on pushdown and pruning, which leave a reference below a Filter and a Project.
func usesOf(id plan.ID, scope plan.Node) (uses []use) {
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
		if !ok || ref.ID != id {
			return
		}

		seen[ref]++
		if seen[ref] == 1 {
			read := plan.Exprs(ref.Attrs)
			if p, ok := top.(*plan.Project); ok {
				read = slices.Concat(p.List, terms)
			}
			_, selective := slice.Split(constraintsOf(plan.AllOf(terms...)), build.Is[*plan.IsNull])
			uses = append(uses, use{plan.References(read...), ref.Attrs, selective})
		}
		if top == n {
			delete(seen, ref) // the same node may stand elsewhere too
		}
	})
	return uses
}
