package unnest

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
)

// RewriteLateralSubquery leaves no LateralJoin.
var RewriteLateralSubquery = rule.Up("RewriteLateralSubquery",
	"Turns a LATERAL subquery into an ordinary join, or into steps on the outer rows themselves.",
	func(c *rule.Ctx, n *plan.LateralJoin) plan.Node {
		if n.Kind != plan.LeftOuter || isBareGenerator(n) {
			if rows := graft(n, n.Right.Plan); rows != nil {
				return build.Filter(rows, plan.Conjuncts(n.Cond)...)
			}
		}

		f := flatten(c, n.Left, n.Right)
		columns := n.Right.Plan.Output()
		terms := build.SubstituteAll(plan.Conjuncts(n.Cond), build.Pairing(columns, f.values))
		joined := f.join(n.Kind, terms)
		values := f.values
		if n.Kind == plan.LeftOuter {
			joined, values = f.outerJoin(c, n.Kind, terms)
		}

		list := plan.Exprs(n.Left.Output())
		for i, column := range columns {
			list = append(list, define(column, values[i], f.rows))
		}
		return &plan.Project{Origin: n.Origin, List: list, Child: joined}
	}).Require()

// define names a value as column. Where rows already has that column, the join has padded it, and it needs no guard.
func define(column *plan.Attribute, value plan.Expr, rows plan.Node) plan.Expr {
	if plan.IndexOf(rows.Output(), column.ID) >= 0 && !build.Is[*plan.Attribute](value) {
		return column.AsNullable()
	}
	return build.Define(column, value)
}

// graft runs the right side of join on its left rows, if all its correlated operators work row by row.
// Otherwise it is nil.
func graft(join *plan.LateralJoin, n plan.Node) plan.Node {
	p := params(join.Right.Params)
	if _, ok := n.(*plan.OneRowRelation); ok {
		return join.Left
	}
	if !p.inPlan(n) {
		return &plan.Join{Origin: join.Origin, Kind: plan.Inner, Left: join.Left, Right: n}
	}

	switch original := n.(type) {
	case *plan.Project:
		n = original.WithExprs(slices.Concat(plan.Exprs(join.Left.Output()), original.List))
	case *plan.Generate:
		// Spark forgets LEFT for a bare generator that has no ON clause.
		if join.Kind == plan.LeftOuter && join.Cond != nil {
			n = plan.Edit(original, func(g *plan.Generate) {
				g.Outer = true
				g.Attrs = plan.AsNullable(g.Attrs)
			})
		}
	case *plan.Filter:
	default:
		return nil
	}

	input := graft(join, n.Children()[0])
	if input == nil {
		return nil
	}
	return plan.MapExprs(build.Over(n, input), p.bind(join.Right.Args))
}

// isBareGenerator reports whether a lateral join is just a generator.
func isBareGenerator(join *plan.LateralJoin) bool {
	generate, ok := join.Right.Plan.(*plan.Generate)
	if !ok || !params(join.Right.Params).inNode(generate) {
		return false
	}
	_, standsAlone := generate.Child.(*plan.OneRowRelation)
	return standsAlone && (join.Cond == nil || plan.Equal(join.Cond, plan.True))
}
