package fn

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// RowSetter computes one row from its arguments, and stores it in out. It may return an error or ErrNull.
type RowSetter func(args []*vec.Vector, out *vec.Vector, row int) error

// Rowwise lifts a function that reads and writes vectors itself, as one of nested types must if it is to box nothing.
// The setter, of which each worker has its own, is not called for a row with a NULL argument.
func Rowwise(newSetter func(c *plan.Call) RowSetter) Impl { return rowwise(newSetter, true) }

// RowwiseWithNulls is Rowwise for a function that sees NULL arguments.
func RowwiseWithNulls(newSetter func(c *plan.Call) RowSetter) Impl { return rowwise(newSetter, false) }

// rowsPerMeasure is how often the size of a result is looked at.
const rowsPerMeasure = 8

//go:noinline // or else nothing is inlined into its loop
func rowwise(newSetter func(c *plan.Call) RowSetter, strict bool) Impl {
	return func(c *plan.Call) Body {
		var set RowSetter // made only once it runs, when the arguments have been folded
		return Body{Strict: strict, CanFail: true, Loop: func(in Input, out *vec.Vector) error {
			if set == nil {
				set = newSetter(c)
			}
			if strict {
				out.AddNulls(in.Args...)
			}
			for row := 0; row < in.Len && !in.Interrupted(); row++ {
				if row%rowsPerMeasure == rowsPerMeasure-1 {
					if err := in.Admit(int(out.Bytes())); err != nil {
						return err
					}
				}
				if out.IsNull(row) {
					continue
				}
				if err := set(in.Args, out, row); err != nil {
					if err := nullOrFail(c, out, row, err); err != nil {
						return err
					}
				}
			}
			return nil
		}}
	}
}
