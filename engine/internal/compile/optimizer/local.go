package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
)

// What fails here is left as it is, and fails again if execution reaches it.
var convertToLocalRelation = rule.Up("ConvertToLocalRelation",
	"Computes, while planning, the projections, filters and limits of rows that are written in the query.",
	func(c *rule.Ctx, n plan.Node) plan.Node {
		if len(n.Children()) != 1 {
			return n
		}
		local, ok := n.Children()[0].(*plan.LocalRelation)
		if !ok || !slice.All(n.Exprs(), isSelfContained) || plan.IsExternal(n.Exprs()...) {
			return n
		}

		var rows [][]any
		var err error
		switch n := n.(type) {
		case *plan.Project:
			rows, err = eval.Rows(c.Context, n.List, local.Attrs, local.Rows)
		case *plan.Filter:
			rows, err = passingRows(c, n.Cond, local)
		case *plan.GlobalLimit, *plan.LocalLimit:
			rows = local.Rows[:min(len(local.Rows), plan.Count(n.Exprs()[0]))]
		default:
			return n
		}
		if err != nil {
			return n
		}
		return &plan.LocalRelation{Origin: local.Origin, Attrs: n.Output(), Rows: rows}
	})

func isSelfContained(e plan.Expr) bool {
	return plan.Deterministic(e) && !tree.Has[*plan.Subquery](e) && !tree.Has[*plan.OuterRef](e)
}

func passingRows(c *rule.Ctx, condition plan.Expr, local *plan.LocalRelation) (rows [][]any, err error) {
	results, err := eval.Rows(c.Context, []plan.Expr{condition}, local.Attrs, local.Rows)
	for i, result := range results {
		if result[0] == true {
			rows = append(rows, local.Rows[i])
		}
	}
	return rows, err
}

var propagateEmptyRelation = rule.Up("PropagateEmptyRelation",
	"Drops the work that an input with no rows makes pointless.",
	func(_ *rule.Ctx, n plan.Node) plan.Node {
		if !slices.ContainsFunc(n.Children(), isEmpty) {
			return n
		}
		switch n := n.(type) {
		case *plan.Join:
			return joinWithEmpty(n)
		case *plan.Union:
			return unionWithEmpty(n)
		case *plan.Aggregate:
			if len(n.Groups) > 0 {
				return build.Empty(n)
			}
		case *plan.Project, *plan.Filter, *plan.Sort, *plan.GlobalLimit, *plan.LocalLimit, *plan.Offset,
			*plan.Window, *plan.Generate, *plan.Expand, *plan.Sample, *plan.RepartitionByExpression:
			return build.Empty(n)
		}
		return n
	})

func isEmpty(n plan.Node) bool {
	local, ok := n.(*plan.LocalRelation)
	return ok && len(local.Rows) == 0
}

func joinWithEmpty(n *plan.Join) plan.Node {
	switch {
	case !isEmpty(n.Left) && !dropsUnmatchedLeft(n.Kind):
		return unmatched(n, n.Left)
	case !isEmpty(n.Right) && padsLeft(n.Kind):
		return unmatched(n, n.Right)
	default:
		return build.Empty(n)
	}
}

// unmatched returns what a join gives when no row of one side finds a partner.
func unmatched(n *plan.Join, side plan.Node) plan.Node {
	own, mark := plan.SetOf(side.Output()), plan.SetOf(n.Mark)
	return &plan.Project{Origin: n.Origin, Child: side, List: slice.Map(n.Output(), func(a *plan.Attribute) plan.Expr {
		switch {
		case own[a.ID]:
			return a
		case mark[a.ID]:
			return build.Define(a, plan.False)
		default:
			return build.Define(a, build.Null(a))
		}
	})}
}

func unionWithEmpty(n *plan.Union) plan.Node {
	_, inputs := slice.Split(n.Inputs, isEmpty)
	if len(inputs) == 0 {
		return build.Empty(n)
	}
	inputs[0] = renamed(inputs[0], n.Output())
	if len(inputs) == 1 {
		return inputs[0]
	}
	return n.WithChildren(inputs)
}

// renamed returns n with its columns under the names and ids of attrs.
func renamed(n plan.Node, attrs []*plan.Attribute) plan.Node { return redefined(n, attrs, n.Output()) }

// redefined returns some columns of n under the names and ids of attrs.
func redefined(n plan.Node, attrs, columns []*plan.Attribute) plan.Node {
	list := make([]plan.Expr, len(attrs))
	for i, column := range columns {
		list[i] = build.Define(attrs[i], column)
	}
	return &plan.Project{List: list, Child: n}
}
