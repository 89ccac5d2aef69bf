package optimizer

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var columnPruning = rule.Rule{
	Name:  "ColumnPruning",
	Doc:   "Drops every column as soon as nothing above needs it, so that it is neither read nor carried.",
	Apply: func(c *rule.Ctx, root plan.Node) plan.Node { return pruner{c}.pruneBelow(root) },
}

type pruner struct{ c *rule.Ctx }

// pruneBelow prunes a plan whose own columns are all needed.
func (p pruner) pruneBelow(n plan.Node) plan.Node { return p.narrow(n, plan.SetOf(n.Output())) }

// maxRelisted keeps a long row of joins or windows, each of which adds a column, from listing them all at each step.
// Nothing is lost, since execution carries only the columns that are asked for.
const maxRelisted = 200

// narrow returns n with no columns but the needed ones, unless it would take a very long list to drop the others.
func (p pruner) narrow(n plan.Node, needed plan.Set) plan.Node {
	n = p.prune(n, needed)
	p.c.Poll()
	var kept []*plan.Attribute
	for _, a := range n.Output() {
		if needed[a.ID] {
			kept = append(kept, a)
		}
		if len(kept) > maxRelisted && addsColumns(n) {
			return n
		}
	}
	return build.Select(n, kept)
}

func addsColumns(n plan.Node) bool {
	switch n.(type) {
	case *plan.Join, *plan.Window:
		return true
	default:
		return false
	}
}

// prune returns n with at least the needed columns. It leaves others where dropping them would take a Project.
func (p pruner) prune(n plan.Node, needed plan.Set) plan.Node {
	p.c.Poll()
	switch n := n.(type) {
	case *plan.Project:
		if list := neededOf(n.List, needed); len(list) < len(n.List) {
			return p.prune(n.WithExprs(list), needed)
		}
		return build.Over(n, p.prune(n.Child, readBy(n)))
	case *plan.Aggregate:
		return p.pruneAggregate(n, needed)
	case *plan.Window:
		return p.pruneWindow(n, needed)
	case *plan.Expand:
		return p.pruneExpand(n, needed)
	case *plan.Union:
		return p.pruneUnion(n, needed)
	case *plan.Filter, *plan.GlobalLimit:
		return passingOn(n, needed, p.prune)
	case *plan.Join, *plan.LateralJoin, *plan.Sort, *plan.LocalLimit, *plan.Offset, *plan.Generate,
		*plan.Sample, *plan.RepartitionByExpression, *plan.WindowGroupLimit:
		return passingOn(n, needed, p.narrow)
	case *plan.WithCTE:
		return tree.MapChildren[plan.Node](n, func(input plan.Node) plan.Node {
			if input == n.Child {
				return p.prune(input, needed)
			}
			return p.pruneBelow(input)
		})
	default:
		return tree.MapChildren(n, p.pruneBelow)
	}
}

// readBy returns the columns that n's expressions read.
func readBy(n plan.Node) plan.Set { return plan.SetOf(plan.References(n.Exprs()...)) }

// passingOn prunes the inputs of n to the columns that it reads or must pass on.
// It adds the former to needed meanwhile, which spares a copy of the set at each operator.
func passingOn(n plan.Node, needed plan.Set, prune func(plan.Node, plan.Set) plan.Node) plan.Node {
	added := slice.Keep(plan.References(n.Exprs()...), func(a *plan.Attribute) bool { return !needed[a.ID] })
	for _, a := range added {
		needed[a.ID] = true
	}
	pruned := tree.MapChildren(n, func(input plan.Node) plan.Node { return prune(input, needed) })
	for _, a := range added {
		delete(needed, a.ID)
	}
	return pruned
}

func neededOf(named []plan.Expr, needed plan.Set) []plan.Expr {
	return slice.Keep(named, func(e plan.Expr) bool { return needed[plan.ToAttribute(e).ID] })
}

func (p pruner) pruneAggregate(n *plan.Aggregate, needed plan.Set) plan.Node {
	outputs := neededOf(n.Outputs, needed)
	if len(outputs) == 0 && len(n.Groups) == 0 {
		return &plan.OneRowRelation{}
	}
	if len(outputs) < len(n.Outputs) {
		n = plan.Edit(n, func(n *plan.Aggregate) { n.Outputs = outputs })
	}
	return build.Over(n, p.narrow(n.Child, readBy(n)))
}

func (p pruner) pruneWindow(n *plan.Window, needed plan.Set) plan.Node {
	calls := neededOf(n.Calls, needed)
	if len(calls) == 0 {
		return p.prune(n.Child, needed)
	}
	if len(calls) < len(n.Calls) {
		n = plan.Edit(n, func(n *plan.Window) { n.Calls = calls })
	}
	return passingOn(n, needed, p.narrow)
}

func (p pruner) pruneExpand(n *plan.Expand, needed plan.Set) plan.Node {
	if kept := positionsOf(n.Attrs, needed); len(kept) < len(n.Attrs) {
		n = plan.Edit(n, func(n *plan.Expand) {
			n.Attrs = slice.Pick(n.Attrs, kept)
			n.Projections = slice.Map(n.Projections, func(row []plan.Expr) []plan.Expr { return slice.Pick(row, kept) })
		})
	}
	return build.Over(n, p.narrow(n.Child, readBy(n)))
}

func (p pruner) pruneUnion(n *plan.Union, needed plan.Set) plan.Node {
	kept := positionsOf(n.Inputs[0].Output(), needed)
	return tree.MapChildren[plan.Node](n, func(input plan.Node) plan.Node { return p.pruneTo(input, kept) })
}

// pruneTo returns the columns of n in the given positions.
func (p pruner) pruneTo(n plan.Node, positions []int) plan.Node {
	attrs := slice.Pick(n.Output(), positions)
	return build.Select(p.prune(n, plan.SetOf(attrs)), attrs)
}

// positionsOf returns where the needed columns are among attrs, or the first position if none is.
func positionsOf(attrs []*plan.Attribute, needed plan.Set) (positions []int) {
	for i, a := range attrs {
		if needed[a.ID] {
			positions = append(positions, i)
		}
	}
	if len(positions) == 0 && len(attrs) > 0 {
		return []int{0}
	}
	return positions
}
