package physical

import "matchbook/engine/internal/compile/plan"

// partitionFilters returns what a filter's terms say of the partition columns alone, and the terms that say more.
func partitionFilters(terms []plan.Expr, partitioning plan.Set) (filters, rest []plan.Expr) {
	if len(partitioning) == 0 {
		return nil, terms
	}
	for _, term := range terms {
		implied := impliedOf(term, partitioning)
		if implied != nil {
			filters = append(filters, implied)
		}
		if implied != term {
			rest = append(rest, term)
		}
	}
	return filters, rest
}

// impliedOf returns a condition on some columns that is true wherever e is, or nil.
// Of (d = 1 AND x = 2) OR (d = 3 AND x = 4), that on d is d = 1 OR d = 3.
func impliedOf(e plan.Expr, columns plan.Set) plan.Expr {
	if columns.Covers(e) && len(plan.References(e)) > 0 && plan.Deterministic(e) && !plan.IsExternal(e) {
		return e
	}
	switch e.(type) {
	case *plan.And:
		implied, _ := partitionFilters(plan.Conjuncts(e), columns)
		return plan.AllOf(implied...)
	case *plan.Or:
		alternatives := plan.Disjuncts(e)
		if implied, _ := partitionFilters(alternatives, columns); len(implied) == len(alternatives) {
			return plan.AnyOf(implied...)
		}
	}
	return nil
}
