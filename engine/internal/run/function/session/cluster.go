package session

import (
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// clustering is what OPTIMIZE sorts by. "z order" takes a row's rank, from 0 to 1, in each of some columns, and
// interleaves their bits. So rows that are near in its order are near in every column.
var clustering = []*fn.Def{{
	Name:   "z order",
	Hidden: true,
	Args:   fn.Args(fn.Repeated(types.Double)),
	Result: fn.Returns(types.Long),
	Impl: fn.CheckedRows(func(in fn.Input) func(row int) (int64, error) {
		ranks := make([][]float64, min(len(in.Args), placeBits))
		for i := range ranks {
			ranks[i] = vec.Values[float64](new(vec.Vector).Flatten(in.Args[i]))
		}
		return func(row int) (int64, error) { return interleave(ranks, row), nil }
	}),
}}

const placeBits, rankBits = 63, 16

func interleave(ranks [][]float64, row int) (place int64) {
	for bit := range min(rankBits, placeBits/max(len(ranks), 1)) {
		for _, column := range ranks {
			rank := int64(column[row] * (1<<rankBits - 1))
			place = place<<1 | rank>>(rankBits-1-bit)&1
		}
	}
	return place
}
