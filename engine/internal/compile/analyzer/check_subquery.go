package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/sqlerr"
)

// The optimizer could run most of what this file rejects. It is rejected because Spark does,
// so that a query that works here works there.

const unsupportedSubquery = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY."

// checkCorrelation limits where a subquery may read the row of the query around it.
func checkCorrelation(sub *plan.Subquery) {
	if len(sub.Params) == 0 {
		return
	}
	isAggregated := func(ref *plan.OuterRef) bool {
		i := plan.IndexOf(sub.Params, ref.Attr.ID)
		return i >= 0 && tree.Has[*plan.AggCall](sub.Args[i])
	}
	tree.Walk(sub.Plan, func(n plan.Node) bool {
		refs := outerRefs(n)
		switch n := n.(type) {
		case *plan.Project:
			if i := slices.IndexFunc(refs, isAggregated); i >= 0 {
				reject(refs[i], unsupportedSubquery+"CORRELATED_REFERENCE",
					"A subquery cannot select an aggregate of the query around it.")
			}
		case *plan.Join:
			checkPaddedSides(n)
		case *plan.Aggregate, *plan.Sort, *plan.Window, *plan.Expand, *plan.RepartitionByExpression:
			if len(refs) > 0 {
				reject(refs[0], unsupportedSubquery+"CORRELATED_REFERENCE",
					"A subquery cannot use `%s`, of the query around it, while grouping, sorting or in a window.",
					refs[0].Attr.Name)
			}
		}
		return true
	})
}

func outerRefs(n plan.Node) (refs []*plan.OuterRef) {
	for _, e := range n.Exprs() {
		tree.Walk(e, func(e plan.Expr) bool {
			if ref, ok := e.(*plan.OuterRef); ok {
				refs = append(refs, ref)
			}
			return true
		})
	}
	return refs
}

func checkPaddedSides(join *plan.Join) {
	var sides []plan.Node
	switch join.Kind {
	case plan.LeftOuter, plan.LeftSemi, plan.LeftAnti:
		sides = []plan.Node{join.Right}
	case plan.RightOuter:
		sides = []plan.Node{join.Left}
	case plan.FullOuter:
		sides = join.Children()
	}
	for _, side := range sides {
		tree.Walk(side, func(n plan.Node) bool {
			if refs := outerRefs(n); len(refs) > 0 {
				reject(refs[0], unsupportedSubquery+"ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
					"The optional side of a join cannot use `%s`, of the query around this subquery.",
					refs[0].Attr.Name)
			}
			return true
		})
	}
}

// checkSubqueryPlaces limits which operators may hold which subqueries.
func (a analyzer) checkSubqueryPlaces(root plan.Node) plan.Node {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		a.poll()
		for _, sub := range plan.Subqueries(n) {
			checkPlace(n, sub)
		}
	})
	return root
}

func checkPlace(holder plan.Node, sub *plan.Subquery) {
	isTest := sub.Kind == plan.Exists || sub.Kind == plan.InQuery
	isCorrelated := len(sub.Params) > 0
	switch holder := holder.(type) {
	case *plan.Filter, *plan.Project, *plan.Aggregate, *plan.Window, *plan.Expand:
		return
	case *plan.LateralJoin:
		if sub == holder.Right && !plan.Deterministic(sub) && plan.MaxRows(holder.Left) > 1 {
			reject(sub, unsupportedSubquery+"NON_DETERMINISTIC_LATERAL_SUBQUERIES",
				"A LATERAL subquery of several rows cannot be random.")
		}
		return
	case *plan.Join:
		if isTest {
			checkReadsOneSide(holder, sub)
			return
		}
	}
	switch {
	case isTest:
		reject(sub, unsupportedSubquery+"UNSUPPORTED_IN_EXISTS_SUBQUERY",
			"IN and EXISTS cannot take a subquery here. Select the test as a column first.")
	case isCorrelated:
		reject(sub, unsupportedSubquery+"UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY",
			"A subquery cannot depend on the row here. Select it as a column first.")
	}
}

func checkReadsOneSide(join *plan.Join, sub *plan.Subquery) {
	readsOnly := func(side plan.Node) bool { return plan.SetOf(side.Output()).Covers(sub) }
	if !readsOnly(join.Left) && !readsOnly(join.Right) {
		reject(sub, unsupportedSubquery+"UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
			"A subquery in a join's condition can read only one side of the join.")
	}
}

func (a analyzer) lateralCondition(written plan.Expr, left, right rel) plan.Expr {
	cond, err := attempt(func() plan.Expr { return a.joinCondition(written, left, right) })
	if err != nil && sqlerr.From(err).Class == "INVALID_NON_DETERMINISTIC_EXPRESSIONS" {
		reject(written, unsupportedSubquery+"LATERAL_JOIN_CONDITION_NON_DETERMINISTIC",
			"A LATERAL join's condition cannot be random.")
	}
	if err != nil {
		check(written, err)
	}
	return cond
}
