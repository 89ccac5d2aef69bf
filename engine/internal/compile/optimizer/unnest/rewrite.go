package unnest

import (
	"slices"
	"strconv"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// RewriteCorrelatedScalarSubquery leaves only the scalar subqueries that run once.
var RewriteCorrelatedScalarSubquery = rule.Up("RewriteCorrelatedScalarSubquery",
	"Turns a subquery that gives a value for each row into one outer join.",
	func(c *rule.Ctx, n plan.Node) plan.Node {
		isWanted := func(sub *plan.Subquery) bool { return sub.Kind == plan.Scalar && becomesJoin(sub) }
		return rewriter{c: c, wanted: isWanted}.rewrite(n)
	}).Require()

// RewritePredicateSubquery leaves no IN or EXISTS subquery.
var RewritePredicateSubquery = rule.Up("RewritePredicateSubquery",
	"Turns IN and EXISTS into semi joins, their negations into anti joins, "+
		"and other uses into joins that mark each row.",
	func(c *rule.Ctx, n plan.Node) plan.Node { return rewriter{c: c, wanted: becomesJoin}.rewrite(n) }).Require()

// RewriteNonCorrelatedExists spares a join where one row decides.
var RewriteNonCorrelatedExists = rule.Exprs("RewriteNonCorrelatedExists",
	"Answers an EXISTS that does not depend on the row by looking once for one row.",
	func(c *rule.Ctx, sub *plan.Subquery) plan.Expr {
		if sub.Kind != plan.Exists || len(sub.Params) > 0 {
			return sub
		}
		one := &plan.Project{List: []plan.Expr{c.IDs.Alias(build.Int(1), "col")}, Child: sub.Plan}
		limited := plan.Limit(sub.Origin, build.Int(1), one)
		first := &plan.Subquery{Origin: sub.Origin, Kind: plan.Scalar, ID: c.IDs.Next(), Plan: limited}
		return &plan.IsNull{Origin: sub.Origin, Child: first, Negated: true}
	})

// rewriter turns the wanted subqueries of an operator into joins below it.
type rewriter struct {
	c               *rule.Ctx
	wanted          func(*plan.Subquery) bool
	inJoinCondition bool
}

func (r rewriter) inExpr(e plan.Expr) bool { return holds(e, r.wanted) }

// flatten gives new ids to each further copy of a subquery. Rules copy expressions, as when a comparison becomes
// a range, and two copies must not bring the same columns to one join.
func (r rewriter) flatten(outer plan.Node, sub *plan.Subquery) flat {
	if !r.c.IDs.Claim(sub.ID) {
		sub = sub.WithPlan(plan.Renumber(sub.Plan, r.c.IDs.Next))
	}
	return flatten(r.c, outer, sub)
}

func (r rewriter) rewrite(n plan.Node) plan.Node {
	if !slices.ContainsFunc(n.Exprs(), r.inExpr) {
		return n
	}
	switch n := n.(type) {
	case *plan.Filter:
		return build.Select(r.filter(n.Child, plan.Conjuncts(n.Cond)), n.Output())
	case *plan.Aggregate:
		calls, list := splitAggregate(r.c, n)
		return r.joinBelow(&plan.Project{Origin: n.Origin, List: list, Child: r.joinBelow(calls)})
	case *plan.Join:
		r.inJoinCondition = true
		if n.Kind == plan.Inner || n.Kind == plan.Cross {
			nested, plain := slice.Split(plan.Conjuncts(n.Cond), r.inExpr)
			join := plan.Edit(n, func(j *plan.Join) { j.Cond = plan.AllOf(plain...) })
			return build.Select(r.filter(join, nested), n.Output())
		}
	}
	return r.joinBelow(n)
}

func (r rewriter) filter(rows plan.Node, terms []plan.Expr) plan.Node {
	first := slices.IndexFunc(terms, r.inExpr)
	mayGoFirst := func(term plan.Expr) bool { return !NeedsJoin(term) && !plan.CanFail(term) }
	early, late := slice.Split(terms[first:], mayGoFirst)
	rows = build.Filter(rows, slices.Concat(terms[:first], early)...)

	for _, term := range late {
		kind, tested := plan.LeftSemi, term
		if not, ok := term.(*plan.Not); ok {
			kind, tested = plan.LeftAnti, not.Child
		}
		sub, ok := tested.(*plan.Subquery)
		if ok && sub.Kind != plan.Scalar && r.wanted(sub) && !slices.ContainsFunc(sub.Children(), NeedsJoin) {
			f := r.flatten(rows, sub)
			rows = f.join(kind, membership(sub, f, kind == plan.LeftAnti))
		} else {
			rows = r.joinBelow(build.Filter(rows, term))
		}
	}
	return rows
}

// membership returns the comparisons of an IN. Under NOT, one that is NULL counts as a match,
// since it too rejects the row.
func membership(sub *plan.Subquery, f flat, negated bool) []plan.Expr {
	terms := build.Matching(plan.Eq, sub.Values, f.values)
	for i, equal := range terms {
		if negated && equal.Nullable() {
			terms[i] = &plan.Or{Left: equal, Right: &plan.IsNull{Child: equal}}
		}
	}
	return terms
}

// joinBelow joins each wanted subquery of n to the input whose columns it reads, and puts its value in its place.
func (r rewriter) joinBelow(n plan.Node) plan.Node {
	inputs := slices.Clone(n.Children())
	values := map[string]plan.Expr{}
	replace := func(sub *plan.Subquery, negated bool) plan.Expr {
		key := plan.Key(sub) + strconv.FormatBool(negated)
		if values[key] != nil {
			return values[key]
		}
		side := slices.IndexFunc(inputs, func(input plan.Node) bool {
			return len(inputs) == 1 || plan.SetOf(input.Output()).Covers(sub)
		})
		if side < 0 {
			const what = "a subquery that reads both sides of an outer, semi or anti join in its condition"
			r.c.Fail(sqlerr.At(sqlerr.NotImplemented(what), sub.At))
			return sub
		}
		inputs[side], values[key] = r.attach(inputs[side], sub, negated)
		return values[key]
	}

	rewritten := plan.MapExprs(n, func(e plan.Expr) plan.Expr { return r.replaceIn(e, false, replace) })
	return build.Select(rewritten.WithChildren(inputs), n.Output())
}

// replaceIn replaces the wanted subqueries of e, innermost first, and says of each whether it stands under a NOT.
func (r rewriter) replaceIn(e plan.Expr, negated bool, replace func(*plan.Subquery, bool) plan.Expr) plan.Expr {
	var operandsNegated bool
	switch e.(type) {
	case *plan.Not:
		operandsNegated = !negated
	case *plan.And, *plan.Or:
		operandsNegated = negated
	}
	e = tree.MapChildren(e, func(operand plan.Expr) plan.Expr { return r.replaceIn(operand, operandsNegated, replace) })
	if sub, ok := e.(*plan.Subquery); ok && r.wanted(sub) {
		return replace(sub, negated)
	}
	return e
}

// attach returns outer joined with sub, and the expression that then stands for sub.
// As in Spark, IN is then never NULL, unless it is uncorrelated and in the condition of a join.
func (r rewriter) attach(outer plan.Node, sub *plan.Subquery, negated bool) (plan.Node, plan.Expr) {
	if sub.Kind == plan.InQuery && sub.Nullable() && len(sub.Params) == 0 && r.inJoinCondition {
		outer, found := r.mark(outer, sub, false)
		outer, possible := r.mark(outer, sub, true)
		return outer, &plan.Or{Left: found, Right: plan.If(possible, build.Null(found), plan.False)}
	}
	if sub.Kind != plan.Scalar {
		return r.mark(outer, sub, negated)
	}

	f := r.flatten(outer, sub)
	if _, ok := f.rows.(*plan.OneRowRelation); ok && len(f.on) == 0 {
		return outer, f.values[0]
	}
	kind := plan.LeftSingle
	if plan.MaxRows(sub.Plan) <= 1 {
		kind = plan.LeftOuter
	}
	joined, values := f.outerJoin(r.c, kind, nil)
	return joined, values[0]
}

func (r rewriter) mark(outer plan.Node, sub *plan.Subquery, negated bool) (plan.Node, plan.Expr) {
	f := r.flatten(outer, sub)
	mark := r.c.IDs.Attribute("exists", types.Boolean, false)
	return f.join(plan.Existence, membership(sub, f, negated), mark), mark
}
