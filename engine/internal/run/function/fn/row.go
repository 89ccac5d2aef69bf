package fn

import (
	"iter"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
)

// The Row adapters lift a function that has an answer for all arguments, and the Checked ones
// a function that may return an error or ErrNull. In Try mode every error gives NULL. Neither
// is called for a row with a NULL argument. Each Go type is the element of the SQL type, except
// that text is a string and a DECIMAL is a decimal.Int128.
//
// A string argument is borrowed until the return. A string result is borrowed until the next call,
// so it may lie in a Scratch. Results that are all pieces of one argument are not copied.

// Row1 lifts a total function of one argument.
func Row1[A, R any](f func(A) R) Impl {
	return func(*plan.Call) Body {
		var as column[A]
		var rs results[R]
		return total(func(in Input, out *vec.Vector) error {
			a := as.read(in.Args[0])
			r := rs.open(in, out)
			for from, to := range in.stretches(out) {
				for i := from; i < to; i++ {
					r[i] = f(a[i])
					rs.keep(i)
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
		var rs results[R]
		return total(func(in Input, out *vec.Vector) error {
			a, b := as.read(in.Args[0]), bs.read(in.Args[1])
			r := rs.open(in, out)
			for from, to := range in.stretches(out) {
				for i := from; i < to; i++ {
					r[i] = f(a[i], b[i])
					rs.keep(i)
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
		return CheckedRows(func(in Input) func(int) (R, error) {
			a := as.read(in.Args[0])
			return func(i int) (R, error) { return f(a[i]) }
		})(c)
	}
}

// Checked2 lifts a function of two arguments that may fail.
func Checked2[A, B, R any](f func(A, B) (R, error)) Impl {
	return func(c *plan.Call) Body {
		var as column[A]
		var bs column[B]
		return CheckedRows(func(in Input) func(int) (R, error) {
			a, b := as.read(in.Args[0]), bs.read(in.Args[1])
			return func(i int) (R, error) { return f(a[i], b[i]) }
		})(c)
	}
}

// Checked3 lifts a function of three arguments that may fail.
func Checked3[A, B, C, R any](f func(A, B, C) (R, error)) Impl {
	return func(call *plan.Call) Body {
		var as column[A]
		var bs column[B]
		var cs column[C]
		return CheckedRows(func(in Input) func(int) (R, error) {
			a, b, c := as.read(in.Args[0]), bs.read(in.Args[1]), cs.read(in.Args[2])
			return func(i int) (R, error) { return f(a[i], b[i], c[i]) }
		})(call)
	}
}

// CheckedRows lifts a function that reads its own arguments. over makes it for each batch.
func CheckedRows[R any](over func(Input) func(row int) (R, error)) Impl {
	return func(c *plan.Call) Body {
		var rs results[R]
		return Body{Strict: true, CanFail: true, Loop: func(in Input, out *vec.Vector) error {
			f := over(in)
			r := rs.open(in, out)
			for from, to := range in.stretches(out) {
				for i := from; i < to; i++ {
					value, err := f(i)
					if err == nil {
						r[i] = value
						rs.keep(i)
					} else if err := nullOrFail(c, out, i, err); err != nil {
						return err
					}
					if rs.texts != nil && rs.writer.Copied() > in.Room() {
						return ErrBatchTooLarge
					}
				}
			}
			return rs.close(out)
		}}
	}
}

// Between two looks for an interrupt lie at most so many rows, or one if the batch has long text.
const (
	rowsPerLook = 64
	longText    = 1 << 10
)

// stretches yields the runs of rows that are not NULL in out, and stops short at an interrupt.
func (in *Input) stretches(out *vec.Vector) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		most := in.stride()
		for from := 0; from < in.Len; {
			if out.IsNull(from) {
				from++
				continue
			}
			to := endOfStretch(out.Nulls, from, min(from+most, in.Len))
			if in.Interrupted() || !yield(from, to) {
				return
			}
			from = to
		}
	}
}

func endOfStretch(nulls []bool, from, limit int) int {
	if nulls == nil {
		return limit
	}
	for from < limit && !nulls[from] {
		from++
	}
	return from
}

func (in *Input) stride() int {
	if slices.ContainsFunc(in.Args, hasLongText) {
		return 1
	}
	return rowsPerLook
}

func hasLongText(v *vec.Vector) bool {
	isLong := func(s vec.Span) bool { return s.Len > longText }
	return len(v.Heap) > longText && slices.ContainsFunc(vec.Values[vec.Span](v), isLong)
}

// column presents a vector as a []T, through a buffer where T is not its element.
type column[T any] struct{ buffer []T }

func (c *column[T]) read(v *vec.Vector) []T {
	switch buffer := any(&c.buffer).(type) {
	case *[]string:
		texts := vec.Resize(*buffer, v.Len())
		for i, s := range vec.Values[vec.Span](v) {
			texts[i] = v.Text(s)
		}
		*buffer = texts
	case *[]decimal.Int128:
		if v.Wide {
			return vec.Values[T](v)
		}
		wide := vec.Resize(*buffer, v.Len())
		for i, x := range vec.Values[int64](v) {
			wide[i] = decimal.FromInt64(x)
		}
		*buffer = wide
	default:
		return vec.Values[T](v)
	}
	return c.buffer
}

// results is the counterpart of column, for the vector that a loop fills.
type results[T any] struct {
	buffer []T
	texts  []string // the buffer, if T is string
	writer vec.TextWriter
}

func (r *results[T]) open(in Input, out *vec.Vector) []T {
	out.AddNulls(in.Args...)
	switch buffer := any(&r.buffer).(type) {
	case *[]string:
		*buffer = vec.Resize(*buffer, in.Len)
		r.texts = *buffer
		r.writer = out.WriteText(subject(in.Args))
	case *[]decimal.Int128:
		*buffer = vec.Resize(*buffer, in.Len)
		clear(*buffer)
	default:
		return vec.Values[T](out)
	}
	return r.buffer
}

// subject returns the argument of which results are most likely pieces, or nil.
func subject(args []*vec.Vector) *vec.Vector {
	for _, arg := range args {
		if vec.IsText(arg.Type) && !arg.Const {
			return arg
		}
	}
	return nil
}

// keep stores a row's text before the function reuses its memory.
func (r *results[T]) keep(i int) {
	if r.texts != nil {
		r.writer.Set(i, r.texts[i])
	}
}

func (r *results[T]) close(out *vec.Vector) error {
	clear(r.texts) // which would keep what they point to from the collector
	if decimals, ok := any(r.buffer).([]decimal.Int128); ok {
		for i, x := range decimals {
			out.SetDecimal(i, x)
		}
	}
	return nil
}

// Scratch is memory in which one Body builds its results, one after another.
type Scratch struct{ bytes []byte }

// Empty returns the memory, to be appended to.
func (s *Scratch) Empty() []byte { return s.bytes[:0] }

// Text returns what was appended as a string, which is valid until the next is built.
func (s *Scratch) Text(built []byte) string {
	s.bytes = built
	return vec.Borrow(built)
}

// Append1 lifts a total function of one argument that appends its result, text, to b.
func Append1[A any](f func(b []byte, a A) []byte) Impl {
	return PerCall(func(*plan.Call) Impl {
		var scratch Scratch
		return Row1(func(a A) string { return scratch.Text(f(scratch.Empty(), a)) })
	})
}

// Append2 is Append1 for two arguments, and a function that may fail.
func Append2[A, B any](f func(b []byte, first A, second B) ([]byte, error)) Impl {
	return PerCall(func(*plan.Call) Impl {
		var scratch Scratch
		return Checked2(func(first A, second B) (string, error) {
			built, err := f(scratch.Empty(), first, second)
			return scratch.Text(built), err
		})
	})
}

// Append3 is Append2 for three arguments.
func Append3[A, B, C any](f func(b []byte, first A, second B, third C) ([]byte, error)) Impl {
	return PerCall(func(*plan.Call) Impl {
		var scratch Scratch
		return Checked3(func(first A, second B, third C) (string, error) {
			built, err := f(scratch.Empty(), first, second, third)
			return scratch.Text(built), err
		})
	})
}

// Compiled lifts a function of a value and of a setting, such as a pattern or a zone, which is compiled only when
// it changes. The setting is text, and is the first or the second argument.
func Compiled[S, A, R any](setting int, compile func(string) (S, error), f func(S, A) (R, error)) Impl {
	return func(c *plan.Call) Body {
		var as column[A]
		compiled := Memo(compile)
		return CheckedRows(func(in Input) func(int) (R, error) {
			a := as.read(in.Args[1-setting])
			texts := in.Args[setting]
			if texts.Const && in.Len > 0 && !texts.IsNull(0) {
				if s, err := compiled(texts.Str(0)); err == nil {
					return func(i int) (R, error) { return f(s, a[i]) }
				}
			}
			return func(i int) (none R, err error) {
				s, err := compiled(texts.Str(i))
				if err != nil {
					return none, err
				}
				return f(s, a[i])
			}
		})(c)
	}
}
