package rule

import "matchbook/engine/internal/compile/unwind"

// interrupt unwinds from Poll to the nearest Guard. A rule returns a plan and no error, and is full of loops
// that grow with the square of a large plan.
type interrupt struct{ Err error }

// Poll abandons the work in hand if the statement was interrupted. A loop calls it wherever one round may
// look at a whole plan, or a whole list of expressions. It must run under Guard, as every rule does.
func (c *Ctx) Poll() {
	if err := c.Context.Err(); err != nil {
		panic(interrupt{err})
	}
}

// Guard returns what work returns, or the context's error if Poll abandoned it.
func Guard[T any](work func() T) (T, error) { return unwind.Catch[interrupt](work) }

// Polling returns f with a Poll before each call.
func Polling[T, R any](c *Ctx, f func(T) R) func(T) R {
	return func(t T) R {
		c.Poll()
		return f(t)
	}
}
