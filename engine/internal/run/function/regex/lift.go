package regex

import (
	"context"
	"slices"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
)

// cursor moves over the rows of a function of a string, a regular expression and perhaps more arguments.
type cursor struct {
	ctx     context.Context
	text    string
	pattern *Pattern
	args    []*vec.Vector
	index   int
	compile func(string) (*Pattern, error)
}

func (r *cursor) open(in fn.Input) {
	r.ctx = in.Context
	r.args = in.Args
	r.pattern = nil
}

func (r *cursor) moveTo(i int) (err error) {
	r.index = i
	r.text = r.args[0].Str(i)
	if r.pattern == nil || !r.args[1].Const {
		r.pattern, err = r.compile(r.args[1].Str(i))
	}
	return err
}

func (r *cursor) number(arg int) int { return int(vec.Values[int32](r.args[arg])[r.index]) }

func compiler(c *plan.Call) func(string) (*Pattern, error) {
	ignoresCase := fn.CollationOf(c.Args[0].Type()).IgnoresCase
	return fn.Memo(func(pattern string) (*Pattern, error) {
		if ignoresCase && pattern != "" {
			pattern = "(?iu)" + pattern
		}
		return Compile(cast.ValidUTF8(pattern))
	})
}

// matching lifts a function of a string, a regular expression and perhaps more arguments.
func matching[R any](f func(*cursor) (R, error)) fn.Impl {
	return overValidText(fn.PerCall(func(c *plan.Call) fn.Impl {
		r := &cursor{compile: compiler(c)}
		return fn.CheckedRows(func(in fn.Input) func(int) (R, error) {
			r.open(in)
			return func(i int) (none R, err error) {
				if err := r.moveTo(i); err != nil {
					return none, err
				}
				return f(r)
			}
		}).Total()
	}))
}

// cutting is matching for a function that appends the pieces of the string that make up its result.
func cutting(f func([]vec.Span, *cursor) ([]vec.Span, error)) fn.Impl {
	return overValidText(fn.PerCall(func(c *plan.Call) fn.Impl {
		r := &cursor{compile: compiler(c)}
		return fn.Pieces(func(in fn.Input) fn.Cutter {
			r.open(in)
			return func(pieces []vec.Span, i int) ([]vec.Span, error) {
				if err := r.moveTo(i); err != nil {
					return nil, err
				}
				return f(pieces, r)
			}
		}).Total()
	}))
}

// overValidText gives impl its first argument as Java reads it, with U+FFFD for what is not UTF-8.
func overValidText(impl fn.Impl) fn.Impl {
	return func(c *plan.Call) fn.Body {
		body := impl(c)
		loop := body.Loop
		var mended vec.Vector
		body.Loop = func(in fn.Input, out *vec.Vector) error {
			if texts := in.Args[0]; !isValid(texts) {
				mended.ResetAs(texts.Type, in.Len).AddNulls(texts)
				for i := range in.Len {
					mended.SetStr(i, cast.ValidUTF8(texts.Str(i)))
				}
				in.Args = append([]*vec.Vector{&mended}, in.Args[1:]...)
			}
			return loop(in, out)
		}
		return body
	}
}

func isValid(texts *vec.Vector) bool {
	isMalformed := func(s vec.Span) bool { return !utf8.ValidString(texts.Text(s)) }
	return texts.KnownASCII() || !slices.ContainsFunc(vec.Values[vec.Span](texts), isMalformed)
}
