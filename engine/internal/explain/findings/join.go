package findings

import (
	"cmp"
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// manyPairs is the fewest that are worth a remark.
const manyPairs = 1_000_000

// pairs reports a join that considers, or gives, far more pairs than it has rows.
func (in *inspector) pairs(n plan.Node, join *physical.Join) {
	m := join.Matching()
	pairs := in.metrics(n).Pairs
	left, right := in.rows(join.Left), in.rows(join.Right)
	if pairs.Candidates < manyPairs || pairs.Candidates < manyTimes*max(left, right) {
		return
	}

	f := Finding{OnSpark: true, Node: n}
	outcome := fmt.Sprintf("It tested %s and kept %s.", number(pairs.Tested), number(pairs.Kept))
	if pairs.Tested < pairs.Candidates {
		outcome = fmt.Sprintf("It kept %s. A search by range tested only %s here, but Spark has no such search.",
			number(pairs.Kept), number(pairs.Tested))
	}
	switch {
	case join.Cond == nil:
		f.Title = "Cartesian product"
		f.Evidence = fmt.Sprintf("%s paired each of %s rows with each of %s, and gave %s.",
			in.joinName(join), number(left), number(right), number(pairs.Kept))
		f.Advice = "Add the equality that relates the two sides. If every pair is meant, filter each side first."
	case len(m.Left) == 0:
		f.Title = "Join with no equality"
		f.Evidence = fmt.Sprintf("%s cannot look rows up, so %s and %s rows made %s pairs. %s",
			in.joinName(join), number(left), number(right), number(pairs.Candidates), outcome)
		f.Advice = narrowingAdvice(join.Cond)
		if pairs.Candidates < manyTimes*pairs.Kept {
			f.Advice = "Many of the pairs match, so filter or group each side first. " +
				"To compare rows of one table with earlier ones, use a window."
		}
	case pairs.Candidates >= manyTimes*pairs.Kept:
		f.Title = "Join keeps few of its pairs"
		f.Evidence = fmt.Sprintf("The key %s left %s pairs to be checked by %s. %s",
			in.keys(m.Left), number(pairs.Candidates), in.condition(plan.Conjuncts(m.Rest)), outcome)
		f.Advice = narrowingAdvice(m.Rest)
	case in.rows(n) >= manyTimes*max(left, right):
		f.Title = "Join explodes"
		f.Evidence = fmt.Sprintf("%s made %s rows of %s and %s, as its keys repeat on both sides.%s",
			in.joinName(join), number(in.rows(n)), number(left), number(right), in.repeatedKeys(join))
		f.Advice = "Look for a missing condition, or group one side by the key before the join."
	default:
		return
	}
	in.report(f)
}

// narrowingAdvice says how to get an equality out of a condition that has none.
func narrowingAdvice(condition plan.Expr) string {
	terms := plan.Conjuncts(condition)
	isInequality := func(term plan.Expr) bool {
		comparison, ok := term.(*plan.Compare)
		return ok && comparison.Op != plan.Eq && comparison.Op != plan.EqNullSafe
	}
	isAlternatives := func(term plan.Expr) bool { return len(plan.Disjuncts(term)) > 1 }
	switch {
	case slices.ContainsFunc(terms, isInequality):
		return "Add an equality on a coarse bucket of the range, such as the day, so that only near rows are paired."
	case slices.ContainsFunc(terms, isAlternatives):
		return "Write a join for each side of the OR, and UNION them. For keys that may both be NULL, use <=>, " +
			"and for NOT IN, use NOT EXISTS."
	default:
		return "Compute on each side a value that must be equal for a pair to match, and add that equality."
	}
}

// repeatedKeys is a sentence on the heavy keys of a join's first side that has any, or empty.
func (in *inspector) repeatedKeys(join *physical.Join) string {
	for _, input := range keyedInputs(join) {
		if spread := in.profile.Watched(input.node); len(heavyKeys(spread)) > 0 {
			return " " + in.shares(input, spread) + "."
		}
	}
	return ""
}

// castKeys reports the keys of a large join that are stored as different kinds of value.
func (in *inspector) castKeys(n plan.Node, join *physical.Join) {
	m := join.Matching()
	inputs := keyedInputs(join)
	rows := max(in.rows(inputs[0].node), in.rows(inputs[1].node))
	if rows < manyRows {
		return
	}
	for i := range m.Left {
		left, leftHarm := uncast(definitionOf(m.Left[i], join.Left))
		right, rightHarm := uncast(definitionOf(m.Right[i], join.Right))
		harm := cmp.Or(leftHarm, rightHarm)
		if harm == "" || left.Type().Equal(right.Type()) {
			continue
		}
		in.report(Finding{
			Title: "Join keys are cast",
			Evidence: fmt.Sprintf("%s is %s and %s is %s, so a join of %s rows compares them as %s. %s",
				in.quoted(left), left.Type().SQL(), in.quoted(right), right.Type().SQL(),
				number(rows), m.Left[i].Type().SQL(), harm),
			Advice:  "Store both columns as one type, or convert one of them once, where it is loaded.",
			OnSpark: true,
			Node:    n,
		})
	}
}

// definitionOf returns how a join's side computes a key, as a view or a subquery may.
func definitionOf(key plan.Expr, side plan.Node) plan.Expr {
	column, isColumn := key.(*plan.Attribute)
	for n := side; isColumn && len(n.Children()) == 1; n = n.Children()[0] {
		for _, e := range n.Exprs() {
			if alias, ok := e.(*plan.Alias); ok && alias.ID == column.ID {
				return alias.Child
			}
		}
	}
	return key
}

// uncast returns a key without its casts, and the harm that they do. Widening a whole number does none.
func uncast(key plan.Expr) (_ plan.Expr, harm string) {
	cast, ok := key.(*plan.Cast)
	if !ok {
		return key, ""
	}
	stored, harm := uncast(cast.Child)
	from, to := cast.Child.Type(), cast.To
	const hidden = "The cast keeps bucketing and statistics from being used"
	switch isText := from.Kind == types.StringKind; {
	case isText && to.Kind != types.StringKind:
		harm = hidden + ". It parses every row, and different texts can match one value."
	case !isText && to.Kind == types.StringKind:
		harm = hidden + ", and a match depends on how the text is spelled."
	case cast.Explicit:
	case to.IsFloating() && (from.Kind == types.LongKind || from.Kind == types.DecimalKind):
		harm = hidden + ", and rounds, so that different keys can match."
	case from.Kind == types.DateKind && to.IsDatetime():
		harm = hidden + ", and a date matches only its midnight."
	}
	return stored, harm
}
