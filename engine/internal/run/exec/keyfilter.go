package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/exec/joinindex"
)

// keyFilter says that a join above drops every row whose column is not among its keys.
type keyFilter struct {
	column *plan.Attribute
	keys   *joinindex.KeySet
}

// maxKeyFilters keeps a long row of joins from having each scan test the keys of every join above it.
const maxKeyFilters = 24

// through returns the filters that hold for an operator's input, given that its columns are exprs.
func through(filters []keyFilter, columns []*plan.Attribute, exprs []plan.Expr) (below []keyFilter) {
	for _, f := range filters {
		if i := plan.IndexOf(columns, f.column.ID); i >= 0 {
			if column := sameWords(exprs[i]); column != nil {
				below = append(below, keyFilter{column, f.keys})
			}
		}
	}
	return below
}

// applicable returns the filters that are about one of columns.
func applicable(filters []keyFilter, columns []*plan.Attribute) []keyFilter {
	return through(filters, columns, plan.Exprs(columns))
}

// sameWords returns the column whose vec.Words are e's, or nil.
func sameWords(e plan.Expr) *plan.Attribute {
	switch e := plan.Unalias(e).(type) {
	case *plan.Attribute:
		return e
	case *plan.Cast:
		if from := e.Child.Type(); from.IsIntegral() && e.To.IsIntegral() && from.Kind <= e.To.Kind {
			return sameWords(e.Child)
		}
	}
	return nil
}
