package fn

import (
	"context"
	"errors"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// Impl returns the Body of a call. It runs once when the call is bound, when its arguments may
// not be folded yet, and then once for each worker, so a Body may keep state without locks.
type Impl func(c *plan.Call) Body

// Body is a loop and what the optimizer may assume of it.
type Body struct {
	Loop    Loop
	Strict  bool // NULL whenever an argument is
	Total   bool // NULL only when an argument is
	CanFail bool
}

// Loop computes in.Len rows into out, which has been Reset to that many. It may instead make
// out a view of an argument.
type Loop func(in Input, out *vec.Vector) error

// Input is the arguments of a Loop. They are flat and hold only the rows wanted.
type Input struct {
	Args     []*vec.Vector // nil where the argument is a lambda
	Lambdas  []Lambda      // likewise by argument, and nil where it is not
	Len      int
	CanSlice bool            // whether the evaluator can go on with fewer rows at a time
	Context  context.Context // the same for every batch
}

// Interrupted reports whether the batch is to be discarded, so that a loop may stop short.
func (in *Input) Interrupted() bool { return in.Context.Err() != nil }

// Room returns how many bytes a loop may build for the batch.
func (in *Input) Room() int {
	if in.CanSlice {
		return SliceBytes
	}
	return maxBatchBytes
}

// Admit returns ErrBatchTooLarge if so many bytes are more than the Room.
func (in *Input) Admit(bytes int) error {
	if bytes > in.Room() {
		return ErrBatchTooLarge
	}
	return nil
}

// Lambda evaluates a lambda once for each of rows, which says which row of the Input it belongs
// to. Each of params has len(rows) values. The result is flat, and valid until the next call.
type Lambda func(rows []int32, params ...*vec.Vector) (*vec.Vector, error)

// ErrNull is returned by a checked function to give NULL.
var ErrNull = errors.New("the result is NULL")

// PerCall returns an Impl that depends on the call: on its types, its Env or its literals.
func PerCall(choose func(c *plan.Call) Impl) Impl {
	return func(c *plan.Call) Body { return choose(c)(c) }
}

// Interruptible is PerCall for a function that may work long on one row. Once ctx is done it may
// give any answer, because the evaluator then discards the batch.
func Interruptible(choose func(ctx context.Context, c *plan.Call) Impl) Impl {
	return func(c *plan.Call) Body {
		body := choose(context.Background(), c)(c) // for its traits alone
		var loop Loop
		body.Loop = func(in Input, out *vec.Vector) error {
			if loop == nil {
				loop = choose(in.Context, c)(c).Loop
			}
			return loop(in, out)
		}
		return body
	}
}

// Boxed lifts a function of boxed values, none NULL, for nested types and long argument lists.
// A nil result is NULL. The slice is borrowed until the return.
func Boxed(f func(args []any) (any, error)) Impl { return boxed(f, true) }

// BoxedWithNulls is Boxed for a function that sees NULL arguments, as nil.
func BoxedWithNulls(f func(args []any) (any, error)) Impl { return boxed(f, false) }

// Columns is the Impl of a loop that keeps no state, sees NULLs and may fail.
func Columns(loop Loop) Impl {
	return func(*plan.Call) Body { return Body{Loop: loop, CanFail: true} }
}

func boxed(f func(args []any) (any, error), strict bool) Impl {
	return func(c *plan.Call) Body {
		args := make([]any, len(c.Args))
		return Body{Strict: strict, CanFail: true, Loop: func(in Input, out *vec.Vector) error {
			if strict {
				out.AddNulls(in.Args...)
			}
			for i := range in.Len {
				if out.IsNull(i) {
					continue
				}
				for a, arg := range in.Args {
					args[a] = arg.Get(i)
				}

				result, err := f(args)
				if err == nil {
					out.Set(i, result)
				} else if err := nullOrFail(c, out, i, err); err != nil {
					return err
				}

				if err := CheckBatch(in, out); err != nil {
					return err
				}
			}
			return nil
		}}
	}
}

func total(loop Loop) Body { return Body{Loop: loop, Strict: true, Total: true} }

func nullOrFail(c *plan.Call, out *vec.Vector, row int, err error) error {
	if !errors.Is(err, ErrNull) && c.Env.Mode != plan.Try {
		return err
	}
	out.SetNull(row)
	return nil
}

// FromEnv is the Impl of a function that has no arguments, and one boxed value in each statement.
func FromEnv(value func(plan.Env) any) Impl {
	return func(c *plan.Call) Body {
		return total(func(in Input, out *vec.Vector) error {
			out.Fill(value(c.Env), in.Len)
			return nil
		})
	}
}
