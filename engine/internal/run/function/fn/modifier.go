package fn

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

func (impl Impl) with(change func(*Body)) Impl {
	return func(c *plan.Call) Body {
		body := impl(c)
		change(&body)
		return body
	}
}

// Safe declares that impl never raises an error.
func (impl Impl) Safe() Impl { return impl.with(func(b *Body) { b.CanFail = false }) }

// Failing declares that impl may raise an error.
func (impl Impl) Failing() Impl { return impl.with(func(b *Body) { b.CanFail = true }) }

// Then follows each batch of impl with a check of its result.
func (impl Impl) Then(check func(out *vec.Vector) error) Impl {
	return impl.Failing().with(func(b *Body) {
		compute := b.Loop
		b.Loop = func(in Input, out *vec.Vector) error {
			if err := compute(in, out); err != nil {
				return err
			}
			return check(out)
		}
	})
}

// Total declares that impl gives NULL only when an argument is NULL.
func (impl Impl) Total() Impl { return impl.with(func(b *Body) { b.Total = true }) }

// Strict declares that impl gives NULL whenever an argument is NULL.
func (impl Impl) Strict() Impl { return impl.with(func(b *Body) { b.Strict = true }) }

// NullUnlessANSI makes the errors of a Checked or Boxed impl NULL when ANSI mode is off.
func (impl Impl) NullUnlessANSI() Impl {
	return func(c *plan.Call) Body {
		if c.Env.Mode != plan.Legacy {
			return impl(c)
		}
		trying := *c
		trying.Env.Mode = plan.Try
		never := impl.with(func(b *Body) {
			b.CanFail = false
			b.Total = false
		})
		return never(&trying)
	}
}

// FastPath computes every row of a strict function without looking at NULLs, or reports that
// some row needs more care.
type FastPath func(args []*vec.Vector, out *vec.Vector) bool

// WithFastPath tries a fast path on each batch, and leaves to impl those that it declines.
func (impl Impl) WithFastPath(fastPath FastPath) Impl {
	return impl.with(func(b *Body) {
		careful := b.Loop
		b.Loop = func(in Input, out *vec.Vector) error {
			if fastPath(in.Args, out) {
				out.AddNulls(in.Args...)
				return nil
			}
			return careful(in, out.Reset(in.Len))
		}
	})
}

// Trying returns the form of d that gives NULL where d raises an error.
func (d *Def) Trying(name, doc string, examples Examples) *Def {
	try := *d
	try.Name = name
	try.Aliases = nil
	try.Doc = doc
	try.Examples = examples
	try.Prepare = func(s *Site) error {
		s.Env.Mode = plan.Try
		if d.Prepare == nil {
			return nil
		}
		return d.Prepare(s)
	}
	return &try
}

// Memo remembers what compile made of the last text, which is most often a constant, and of some others,
// as when a column has a few patterns or zones. Each Body needs its own.
func Memo[T any](compile func(text string) (T, error)) func(text string) (T, error) {
	const mostOthers, longestOther = 256, 256
	type outcome struct {
		text     string
		compiled T
		err      error
	}
	var last *outcome
	var others map[string]*outcome

	find := func(text string) *outcome {
		if known := others[text]; known != nil {
			return known
		}
		made := &outcome{text: strings.Clone(text)}
		made.compiled, made.err = compile(made.text)
		if last == nil || len(text) > longestOther {
			return made
		}
		if others == nil || len(others) == mostOthers {
			others = map[string]*outcome{}
		}
		others[made.text] = made
		return made
	}
	return func(text string) (T, error) {
		if last == nil || text != last.text {
			last = find(text)
		}
		return last.compiled, last.err
	}
}
