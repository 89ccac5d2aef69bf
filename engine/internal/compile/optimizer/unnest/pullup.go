package unnest

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// PullupCorrelatedPredicates prepares the subqueries that need no dependent join.
var PullupCorrelatedPredicates = rule.Exprs("PullupCorrelatedPredicates",
	"Lifts a subquery's conditions on the outer row to its top, from where they can become the condition of a join.",
	func(c *rule.Ctx, sub *plan.Subquery) plan.Expr {
		return sub.WithPlan(lifter{c, sub.Params}.settle(sub.Plan))
	})

type lifter struct {
	c *rule.Ctx
	params
}

// settle returns n with the correlated terms that can reach its top in a filter there.
func (l lifter) settle(n plan.Node) plan.Node {
	rest, terms := l.lift(n)
	return build.Select(build.Filter(rest, terms...), n.Output())
}

// lift returns a plan and terms such that filtering the plan gives the rows of n, perhaps with further columns.
func (l lifter) lift(n plan.Node) (plan.Node, []plan.Expr) {
	if !l.inPlan(n) || !plan.Deterministic(n.Exprs()...) {
		return n, nil
	}
	switch n := n.(type) {
	case *plan.Filter:
		child, lifted := l.lift(n.Child)
		correlated, local := slice.Split(plan.Conjuncts(n.Cond), l.inExpr)
		if len(lifted) > 0 { // what may fail stays behind the terms that guarded it
			var failing []plan.Expr
			failing, local = slice.Split(local, func(term plan.Expr) bool { return plan.CanFail(term) })
			correlated = append(correlated, failing...)
		}
		return build.Filter(child, local...), append(lifted, correlated...)
	case *plan.Project:
		child, terms := l.lift(n.Child)
		if slice.All(n.List, build.Is[*plan.Attribute]) {
			return child, terms // it only prunes, which is done again later
		}
		return &plan.Project{Origin: n.Origin, List: including(n.List, plan.References(terms...)), Child: child}, terms
	case *plan.Aggregate:
		return l.liftThroughAggregate(n)
	case *plan.Join:
		return l.liftThroughJoin(n)
	default:
		return n, nil
	}
}

// including returns named, and after it those of attrs that it lacks.
func including(named []plan.Expr, attrs []*plan.Attribute) []plan.Expr {
	present := plan.SetOf(plan.ToAttributes(named))
	return slices.Concat(named, plan.Exprs(slice.Keep(attrs, func(a *plan.Attribute) bool { return !present[a.ID] })))
}

func (l lifter) liftThroughAggregate(n *plan.Aggregate) (plan.Node, []plan.Expr) {
	if len(n.Groups) == 0 { // it gives a row even where no input matches, which no filter above can
		return build.Over(n, l.settle(n.Child)), nil
	}
	child, terms := l.lift(n.Child)
	grouped, terms, ok := l.groupBy(build.Over(n, child).(*plan.Aggregate), terms)
	if !ok {
		return n, nil
	}
	return grouped, terms
}

// groupBy makes terms about the input of n hold of whole groups, by adding keys. That needs each to read only
// keys that n already has, or to equate an inner value with an outer one: then an outer row sees one of the new groups.
func (l lifter) groupBy(n *plan.Aggregate, terms []plan.Expr) (*plan.Aggregate, []plan.Expr, bool) {
	keys := plan.SetOf(plan.As[*plan.Attribute](slice.Keep(n.Groups, build.Is[*plan.Attribute])))
	child := n.Child
	restated := slices.Clone(terms)
	for i, term := range terms {
		if keys.Covers(term) {
			continue
		}
		side := l.innerSide(term)
		if side < 0 {
			return nil, nil, false
		}
		if operands := term.Children(); !build.Is[*plan.Attribute](operands[side]) {
			var added []*plan.Attribute
			child, added = build.Extend(child, l.c.IDs.Alias(operands[side], plan.SQL(operands[side])))
			operands[side] = added[0]
			restated[i] = term.WithChildren(operands)
		}
	}

	read := plan.References(restated...)
	groups := plan.Unique(slices.Concat(n.Groups, plan.Exprs(read)))
	outputs := including(n.Outputs, read)
	return &plan.Aggregate{Origin: n.Origin, Groups: groups, Outputs: outputs, Child: child}, restated, true
}

// innerSide returns which operand of an equality reads only inner columns while the other reads none, or -1.
func (l lifter) innerSide(term plan.Expr) int {
	if eq, ok := term.(*plan.Compare); ok && (eq.Op == plan.Eq || eq.Op == plan.EqNullSafe) {
		operands := eq.Children()
		for side, operand := range operands {
			if !l.inExpr(operand) && len(plan.References(operands[1-side])) == 0 {
				return side
			}
		}
	}
	return -1
}

func (l lifter) liftThroughJoin(n *plan.Join) (plan.Node, []plan.Expr) {
	if n.Kind == plan.RightOuter || n.Kind == plan.FullOuter {
		return n, nil
	}
	join := *n
	var left, right, own []plan.Expr
	join.Left, left = l.lift(n.Left)
	if n.Kind == plan.Inner || n.Kind == plan.Cross {
		var local []plan.Expr
		join.Right, right = l.lift(n.Right)
		own, local = slice.Split(plan.Conjuncts(n.Cond), l.inExpr)
		join.Cond = plan.AllOf(local...)
	}
	return &join, slices.Concat(left, right, own)
}
