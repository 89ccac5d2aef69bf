package aggregate

import (
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Product is a function of DataFrames alone. SQL has no name for it.
var Product = &fn.Def{
	Name:   "product",
	Args:   fn.Args(types.Double),
	Result: fn.Returns(types.Double),
	Aggregate: folded(folding[productState]{
		add: func(states []productState, groups []int32, args []*vec.Vector) {
			for i, x := range vec.Values[float64](args[0]) {
				states[groups[i]].multiply(productState{x, true})
			}
		},
		merge: (*productState).multiply,
		result: func(state *productState, out *vec.Vector, row int) error {
			if state.seen {
				out.Set(row, state.product)
			} else {
				out.SetNull(row)
			}
			return nil
		},
	}),
}

type productState struct {
	product float64
	seen    bool
}

func (s *productState) multiply(by productState) {
	if !s.seen {
		*s = by
	} else if by.seen {
		s.product *= by.product
	}
}
