package fn

import (
	"context"
	"errors"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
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
	Args    []*vec.Vector // nil where the argument is a lambda
	Lambdas []Lambda      // likewise by argument, and nil where it is not
	Len     int
	Context context.Context // the same for every batch
}

// Interrupted reports whether the batch is to be discarded, so that a loop may stop short.
func (in *Input) Interrupted() bool { return in.Context.Err() != nil }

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

// The Row adapters lift a function that has an answer for all arguments, and the Checked ones
// a function that may return an error or ErrNull. In Try mode every error gives NULL. Neither
// is called for a row with a NULL argument. Each Go type is the element of the SQL type, except
// that text is a string and a DECIMAL is a decimal.Int128. A string is borrowed until the return.

// Row1 lifts a total function of one argument.
func Row1[A, R any](f func(A) R) Impl {
	return func(*plan.Call) Body {
		var as column[A]
		var rs column[R]
		takesText := isText[A]()
		return total(func(in Input, out *vec.Vector) error {
			a := as.read(in.Args[0])
			r := rs.open(out, in.Args)
			for i := range r {
				if takesText && in.Interrupted() {
					break
				}
				if !out.IsNull(i) {
					r[i] = f(a[i])
				}
			}
			return rs.close(out)
		})
	}
}

// Row2 lifts a total function of two arguments.
func Row2[A, B, R any](f func(A, B) R) Impl {
	return func(*plan.Call) Body {
		var as column[A]
		var bs column[B]
		var rs column[R]
		takesText := isText[A]()

		return total(func(in Input, out *vec.Vector) error {
			a := as.read(in.Args[0])
			b := bs.read(in.Args[1])
			r := rs.open(out, in.Args)
			for i := range r {
				if takesText && in.Interrupted() {
					break
				}
				if !out.IsNull(i) {
					r[i] = f(a[i], b[i])
				}
			}
			return rs.close(out)
		})
	}
}

// Row3 lifts a total function of three arguments.
func Row3[A, B, C, R any](f func(A, B, C) R) Impl {
	checked := Checked3(func(a A, b B, c C) (R, error) { return f(a, b, c), nil })
	return func(c *plan.Call) Body { return total(checked(c).Loop) }
}

// Checked1 lifts a function of one argument that may fail.
func Checked1[A, R any](f func(A) (R, error)) Impl {
	return func(c *plan.Call) Body {
		var as column[A]
		return checked(c, func(in Input) func(int) (R, error) {
			a := as.read(in.Args[0])
			return func(i int) (R, error) { return f(a[i]) }
		})
	}
}

// Checked2 lifts a function of two arguments that may fail.
func Checked2[A, B, R any](f func(A, B) (R, error)) Impl {
	return func(c *plan.Call) Body {
		var as column[A]
		var bs column[B]
		return checked(c, func(in Input) func(int) (R, error) {
			a, b := as.read(in.Args[0]), bs.read(in.Args[1])
			return func(i int) (R, error) { return f(a[i], b[i]) }
		})
	}
}

// Checked3 lifts a function of three arguments that may fail.
func Checked3[A, B, C, R any](f func(A, B, C) (R, error)) Impl {
	return func(call *plan.Call) Body {
		var as column[A]
		var bs column[B]
		var cs column[C]
		return checked(call, func(in Input) func(int) (R, error) {
			a, b, c := as.read(in.Args[0]), bs.read(in.Args[1]), cs.read(in.Args[2])
			return func(i int) (R, error) { return f(a[i], b[i], c[i]) }
		})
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

				if out.Bytes() > maxBatchBytes {
					return errBatchTooLarge
				}
				if err := in.Context.Err(); err != nil {
					return err
				}
			}
			return nil
		}}
	}
}

// isText tells the arguments of which one batch may be long work, so that a loop looks for an interrupt at each row.
func isText[T any]() bool {
	_, is := any(*new(T)).(string)
	return is
}

func total(loop Loop) Body { return Body{Loop: loop, Strict: true, Total: true} }

func checked[R any](c *plan.Call, over func(Input) func(row int) (R, error)) Body {
	var rs column[R]
	takesText := slices.ContainsFunc(c.Args, func(arg plan.Expr) bool { return vec.IsText(arg.Type()) })
	return Body{Strict: true, CanFail: true, Loop: func(in Input, out *vec.Vector) error {
		f := over(in)
		r := rs.open(out, in.Args)
		size := 0
		texts, _ := any(r).([]string)

		for i := range r {
			if takesText && in.Interrupted() {
				break
			}
			if out.IsNull(i) {
				continue
			}

			var err error
			r[i], err = f(i)
			if err != nil {
				if err := nullOrFail(c, out, i, err); err != nil {
					return err
				}
			}
			if texts != nil {
				size += len(texts[i])
				if size > maxBatchBytes {
					return errBatchTooLarge
				}
			}
		}
		return rs.close(out)
	}}
}

func nullOrFail(c *plan.Call, out *vec.Vector, row int, err error) error {
	if !errors.Is(err, ErrNull) && c.Env.Mode != plan.Try {
		return err
	}
	out.SetNull(row)
	return nil
}

// column presents a vector as a []T, through a buffer where T is not its element.
type column[T any] struct{ buffer []T }

func (c *column[T]) read(v *vec.Vector) []T {
	switch buffer := any(&c.buffer).(type) {
	case *[]string:
		*buffer = vec.Resize(*buffer, v.Len())
		for i, s := range vec.Values[vec.Span](v) {
			(*buffer)[i] = v.Text(s)
		}
	case *[]decimal.Int128:
		*buffer = vec.Resize(*buffer, v.Len())
		for i := range *buffer {
			(*buffer)[i] = v.Decimal(i)
		}
	default:
		return vec.Values[T](v)
	}
	return c.buffer
}

func (c *column[T]) open(out *vec.Vector, args []*vec.Vector) []T {
	out.AddNulls(args...)
	switch any(&c.buffer).(type) {
	case *[]string, *[]decimal.Int128:
		c.buffer = vec.Resize(c.buffer, out.Len())
		clear(c.buffer)
		return c.buffer
	default:
		return vec.Values[T](out)
	}
}

func (c *column[T]) close(out *vec.Vector) error {
	switch buffer := any(&c.buffer).(type) {
	case *[]string:
		for i, s := range *buffer {
			out.SetStr(i, s)
		}
	case *[]decimal.Int128:
		for i, x := range *buffer {
			out.SetDecimal(i, x)
		}
	}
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
