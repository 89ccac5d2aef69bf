package query

import (
	"matchbook/engine/internal/compile/plan"
)

// IsOrdered reports whether an analyzed query asks for the order of its rows, itself or in what it passes on.
func (x *Execution) IsOrdered() bool {
	n, _ := x.Analyzed()
	for {
		switch top := n.(type) {
		case *plan.Sort:
			return true
		case *plan.WithCTE:
			n = top.Child
		case *plan.Project, *plan.Filter, *plan.SubqueryAlias, *plan.View, *plan.Offset, *plan.EventTimeWatermark,
			*plan.GlobalLimit, *plan.LocalLimit:
			n = top.Children()[0]
		case *plan.InMemoryRelation:
			return x.Uses.ordered[top.Table]
		default:
			return false
		}
	}
}

// HasLimit reports whether an analyzed query ends in a LIMIT of its own.
func (x *Execution) HasLimit() bool {
	n, _ := x.Analyzed()
	if with, ok := n.(*plan.WithCTE); ok {
		n = with.Child
	}
	_, isLimit := n.(*plan.GlobalLimit)
	return isLimit
}
