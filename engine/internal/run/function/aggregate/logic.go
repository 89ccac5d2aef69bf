package aggregate

import (
	"bytes"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var logicDefs = []*fn.Def{
	{
		Name:      "bool_and",
		Aliases:   []string{"every"},
		Doc:       "Whether every value that is not NULL is true.",
		Args:      fn.Args(types.Boolean),
		Result:    fn.SameAs(0),
		Aggregate: bitwise(and),
		Examples:  fn.Examples{"SELECT bool_and(id < 3) FROM range(3)": "true"},
	},
	{
		Name:      "bool_or",
		Aliases:   []string{"any", "some"},
		Doc:       "Whether at least one value is true.",
		Args:      fn.Args(types.Boolean),
		Result:    fn.SameAs(0),
		Aggregate: bitwise(or),
		Examples:  fn.Examples{"SELECT bool_or(id > 3) FROM range(3)": "false"},
	},
	{
		Name:      "bit_and",
		Doc:       "The bits that are set in every value.",
		Args:      fn.Args(fn.Integral),
		Result:    fn.SameAs(0),
		Aggregate: bitwise(and),
		Examples:  fn.Examples{"SELECT bit_and(x) FROM VALUES (12), (10) t(x)": "8"},
	},
	{
		Name:      "bit_or",
		Doc:       "The bits that are set in any value.",
		Args:      fn.Args(fn.Integral),
		Result:    fn.SameAs(0),
		Aggregate: bitwise(or),
		Examples:  fn.Examples{"SELECT bit_or(x) FROM VALUES (12), (10) t(x)": "14"},
	},
	{
		Name:      "bit_xor",
		Doc:       "The bits that are set in an odd number of values.",
		Args:      fn.Args(fn.Integral),
		Result:    fn.SameAs(0),
		Aggregate: bitwise(func(x, y int64) int64 { return x ^ y }),
		Examples:  fn.Examples{"SELECT bit_xor(x) FROM VALUES (12), (10) t(x)": "6"},
	},
	{
		Name:   "bitmap_construct_agg",
		Doc:    "A bitmap with a bit set at each position, which must be from 0 to 32767.",
		Args:   fn.Args(types.Long),
		Result: fn.Returns(types.Binary),
		Null:   plan.NeverNull,
		Aggregate: gathered(func(_ *plan.AggCall, g group) (any, error) {
			bitmap := make([]byte, bitmapBytes)
			for _, row := range g.rows {
				position := vec.Values[int64](g.columns[0])[row]
				if position < 0 || position >= 8*bitmapBytes {
					return nil, sqlerr.New("INVALID_BITMAP_POSITION", "A bitmap has no position %d.", position)
				}
				bitmap[position/8] |= 1 << (position % 8)
			}
			return string(bitmap), nil
		}),
		Examples: fn.Examples{"SELECT left(hex(bitmap_construct_agg(id)), 4) FROM range(9)": "FF01"},
	},
	{
		Name:      "bitmap_or_agg",
		Doc:       "The union of bitmaps.",
		Args:      fn.Args(bitmapType),
		Result:    fn.Returns(types.Binary),
		Null:      plan.NeverNull,
		Aggregate: bitmaps(0, or),
		Examples:  fn.Examples{"SELECT left(hex(bitmap_or_agg(b)), 2) FROM VALUES (X'0C'), (X'0A') t(b)": "0E"},
	},
	{
		Name:      "bitmap_and_agg",
		Doc:       "The intersection of bitmaps.",
		Args:      fn.Args(bitmapType),
		Result:    fn.Returns(types.Binary),
		Null:      plan.NeverNull,
		Aggregate: bitmaps(0xff, and),
		Examples:  fn.Examples{"SELECT left(hex(bitmap_and_agg(b)), 2) FROM VALUES (X'0C'), (X'0A') t(b)": "08"},
	},
}

func and(x, y int64) int64 { return x & y }
func or(x, y int64) int64  { return x | y }

type bitState struct {
	bits int64
	seen bool
}

func bitwise(combine func(x, y int64) int64) *fn.Aggregate {
	merge := func(into *bitState, from bitState) {
		if !into.seen {
			*into = from
		} else if from.seen {
			into.bits = combine(into.bits, from.bits)
		}
	}
	return folded(folding[bitState]{
		add: func(states []bitState, groups []int32, args []*vec.Vector) {
			for i, x := range vec.Words(args[0], new([]int64)) {
				merge(&states[groups[i]], bitState{x, true})
			}
		},
		merge: merge,
		result: func(state *bitState, out *vec.Vector, row int) error {
			switch {
			case !state.seen:
				out.SetNull(row)
			case out.Type.Kind == types.BooleanKind:
				out.Set(row, state.bits != 0)
			default:
				out.Set(row, cast.BoxInteger(state.bits, out.Type))
			}
			return nil
		},
	})
}

const bitmapBytes = 4096

var bitmapType = fn.Exactly("BINARY", fn.IsKind(types.BinaryKind), nil)

func bitmaps(start byte, combine func(x, y int64) int64) *fn.Aggregate {
	return gathered(func(_ *plan.AggCall, g group) (any, error) {
		bitmap := bytes.Repeat([]byte{start}, bitmapBytes)
		for _, row := range g.rows {
			var other [bitmapBytes]byte
			copy(other[:], g.columns[0].Str(int(row)))
			for i := range bitmap {
				bitmap[i] = byte(combine(int64(bitmap[i]), int64(other[i])))
			}
		}
		return string(bitmap), nil
	})
}
