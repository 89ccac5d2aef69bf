// Package rule runs batches of rewrite rules over a plan and records what each did.
// The analyzer, the optimizer and the preparation of physical plans all use it.
package rule

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// Rule is a rewrite of a whole plan. It returns the same pointer when it changes nothing.
type Rule struct {
	Name     string // Spark's, where it does Spark's job
	Doc      string // a sentence for the user: what it does and why that helps
	Apply    func(*Ctx, plan.Node) plan.Node
	Required bool // execution depends on it, so it cannot be excluded
}

// Ctx is what rules share while they work on one statement.
type Ctx struct {
	Context  context.Context
	IDs      *plan.IDs
	Env      plan.Env
	Excluded map[string]bool // by Rule.Name
	Trace    *Trace          // nil records nothing
	// Strict validates the plan after every step, and fails a batch that does not converge.
	Strict bool

	err error
}

// Fail ends the run with err once the current rule returns. The first failure wins.
func (c *Ctx) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// Require returns r marked as one that cannot be excluded.
func (r Rule) Require() Rule {
	r.Required = true
	return r
}

// Up returns a rule that applies f to every node of type N, children first.
func Up[N plan.Node](name, doc string, f func(*Ctx, N) plan.Node) Rule {
	return Rule{Name: name, Doc: doc, Apply: func(c *Ctx, root plan.Node) plan.Node {
		return tree.Up(root, matching(c, f))
	}}
}

// Down returns a rule that applies f to every node of type N, parents first.
func Down[N plan.Node](name, doc string, f func(*Ctx, N) plan.Node) Rule {
	return Rule{Name: name, Doc: doc, Apply: func(c *Ctx, root plan.Node) plan.Node {
		return tree.Down(root, matching(c, f))
	}}
}

// Exprs returns a rule that applies f to every expression of type E in every node, operands first.
func Exprs[E plan.Expr](name, doc string, f func(*Ctx, E) plan.Expr) Rule {
	return Up(name, doc, func(c *Ctx, n plan.Node) plan.Node { return plan.RewriteExprs(n, matching(c, f)) })
}

func matching[N, T any](c *Ctx, f func(*Ctx, N) T) func(T) T {
	return func(t T) T {
		if n, ok := any(t).(N); ok {
			c.Poll()
			return f(c, n)
		}
		return t
	}
}
