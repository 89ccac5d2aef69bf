package optimizer

import (
	"maps"
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/simplify"
	"matchbook/engine/internal/compile/optimizer/unnest"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

var eliminateOuterJoin = rule.Down("EliminateOuterJoin",
	"Narrows an outer join whose padded rows a filter above would drop anyway.",
	func(_ *rule.Ctx, f *plan.Filter) plan.Node {
		join, ok := f.Child.(*plan.Join)
		if !ok || join.Kind != plan.LeftOuter && !padsLeft(join.Kind) {
			return f
		}

		keepsLeft := join.Kind != plan.RightOuter && !rejectsNulls(f.Cond, plan.SetOf(join.Right.Output()))
		keepsRight := join.Kind != plan.LeftOuter && !rejectsNulls(f.Cond, plan.SetOf(join.Left.Output()))
		kind := plan.Inner
		switch {
		case keepsLeft && keepsRight:
			kind = plan.FullOuter
		case keepsLeft:
			kind = plan.LeftOuter
		case keepsRight:
			kind = plan.RightOuter
		}
		if kind == join.Kind {
			return f
		}
		return build.Over(f, plan.Edit(join, func(j *plan.Join) { j.Kind = kind }))
	})

// rejectsNulls reports whether condition cannot be true when all the given columns are NULL.
func rejectsNulls(condition plan.Expr, columns plan.Set) bool {
	switch e := condition.(type) {
	case *plan.And:
		return rejectsNulls(e.Left, columns) || rejectsNulls(e.Right, columns)
	case *plan.Or:
		return rejectsNulls(e.Left, columns) && rejectsNulls(e.Right, columns)
	case *plan.IsNull:
		return e.Negated && turnsNull(e.Child, columns)
	default:
		return turnsNull(e, columns)
	}
}

func turnsNull(e plan.Expr, columns plan.Set) bool {
	switch e := e.(type) {
	case *plan.Attribute:
		return columns[e.ID]
	case *plan.In:
		return len(e.List) > 0 && turnsNull(e.Value, columns)
	default:
		isNull := func(operand plan.Expr) bool { return turnsNull(operand, columns) }
		return simplify.Strict(e) && slices.ContainsFunc(e.Children(), isNull)
	}
}

var reorderJoin = rule.Down("ReorderJoin",
	"Joins next a table that has a condition with those already joined, which avoids cartesian products.",
	func(c *rule.Ctx, top *plan.Join) plan.Node {
		inputs, terms := innerChain(top)
		if len(inputs) < 3 {
			return top
		}

		joined := inputs[0]
		waiting := inputs[1:]
		moved := false
		columns := plan.SetOf(joined.Output())
		for len(waiting) > 0 {
			c.Poll()
			isConnected := func(input plan.Node) bool { return connects(terms, columns, plan.SetOf(input.Output())) }
			next := max(slices.IndexFunc(waiting, isConnected), 0)
			maps.Copy(columns, plan.SetOf(waiting[next].Output()))
			join := &plan.Join{Origin: top.Origin, Kind: plan.Inner, Left: joined, Right: waiting[next]}
			var ready []plan.Expr
			ready, terms = slice.Split(terms, columns.Covers)
			join.Cond = plan.AllOf(ready...)
			joined = join
			waiting = slices.Delete(waiting, next, next+1)
			moved = moved || next > 0
		}

		if !moved {
			return top
		}
		return build.Select(joined, top.Output())
	})

// innerChain returns the inputs and the conditions of a left-deep run of inner joins.
func innerChain(n plan.Node) (inputs []plan.Node, terms []plan.Expr) {
	if p, ok := n.(*plan.Project); ok && slice.All(p.List, build.Is[*plan.Attribute]) {
		inputs, terms = innerChain(p.Child)
		if len(inputs) > 1 {
			return inputs, terms
		}
	}
	join, ok := n.(*plan.Join)
	if !ok || !isInner(join.Kind) || isHinted(join) || !plan.Deterministic(join.Cond) || unnest.NeedsJoin(join.Cond) {
		return []plan.Node{n}, nil
	}
	inputs, terms = innerChain(join.Left)
	return append(inputs, join.Right), append(terms, plan.Conjuncts(join.Cond)...)
}

func connects(terms []plan.Expr, left, right plan.Set) bool {
	return slices.ContainsFunc(terms, func(term plan.Expr) bool {
		return !left.Covers(term) && !right.Covers(term) &&
			slice.All(plan.References(term), func(a *plan.Attribute) bool { return left[a.ID] || right[a.ID] })
	})
}
