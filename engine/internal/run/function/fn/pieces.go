package fn

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// Cutter appends to pieces where in a row's first argument each element of its result lies.
type Cutter func(pieces []vec.Span, row int) ([]vec.Span, error)

// Pieces lifts a function whose result is an array of pieces of its first argument, and copies no text.
// over makes the function for each batch.
func Pieces(over func(Input) Cutter) Impl {
	const spanBytes = 8
	return func(c *plan.Call) Body {
		var pieces []vec.Span
		return Body{Strict: true, CanFail: true, Loop: func(in Input, out *vec.Vector) error {
			out.AddNulls(in.Args...)
			cut := over(in)
			texts := vec.Values[vec.Span](in.Args[0])
			arrays := vec.Values[vec.Span](out)
			pieces = pieces[:0]

			for from, to := range in.stretches(out) {
				for i := from; i < to; i++ {
					first := len(pieces)
					longer, err := cut(pieces, i)
					switch {
					case err != nil:
						if err := nullOrFail(c, out, i, err); err != nil {
							return err
						}
						continue
					case len(longer)-first > MaxElements:
						return ErrTooManyElements
					case len(longer) > in.Room()/spanBytes:
						return ErrBatchTooLarge
					}
					pieces = vec.Reserve(longer, len(longer)-first)
					for p := first; p < len(pieces); p++ {
						pieces[p].Off += texts[i].Off
					}
					arrays[i] = vec.Span{Off: uint32(first), Len: uint32(len(pieces) - first)}
				}
			}

			elements := out.Kids[0].Reset(len(pieces))
			elements.BorrowHeap(in.Args[0])
			copy(vec.Values[vec.Span](elements), pieces)
			return nil
		}}
	}
}
