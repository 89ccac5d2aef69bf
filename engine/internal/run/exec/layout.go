package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// layout is expressions as the columns of a batch in which those that are alike are one.
type layout struct {
	unique    []plan.Expr
	positions []int // of each expression among the unique ones
}

func layoutOf(exprs []plan.Expr) (l layout) {
	places := map[string]int{}
	for _, e := range exprs {
		key := plan.Key(e)
		if _, seen := places[key]; !seen || !plan.Deterministic(e) {
			places[key] = len(l.unique)
			l.unique = append(l.unique, e)
		}
		l.positions = append(l.positions, places[key])
	}
	return l
}

// types returns the type of each expression.
func (l layout) types() []*types.Type { return slice.Pick(plan.Types(l.unique), l.positions) }

// spread returns a column for each expression.
func (l layout) spread(b *vec.Batch) *vec.Batch {
	return &vec.Batch{Cols: slice.Pick(b.Cols, l.positions), Len: b.Len}
}
