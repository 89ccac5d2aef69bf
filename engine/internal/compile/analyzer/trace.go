package analyzer

import (
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

const phase = "analyzer"

// step is one of the things that the pass does to an operator, under the name of Spark's rule for it.
type step struct{ name, doc string }

var (
	resolveRelations = step{
		"ResolveRelations", "Looks a table's name up and puts its columns, each with a new id, in its place.",
	}
	resolveReferences = step{
		"ResolveReferences", "Binds each name to the column of the operator's input that it means.",
	}
	resolveFunctions = step{
		"ResolveFunctions", "Binds calls and operators, expands *, names the columns and settles the operator's shape.",
	}
	implicitTypeCasts = step{
		"ImplicitTypeCasts", "Adds the casts that bring each operand to the type that its operation needs.",
	}
)

// bindings holds what each name was bound to. It is nil unless a trace is wanted.
type bindings map[*plan.Name]plan.Expr

func (a analyzer) record(s step, before, after plan.Node, elapsed time.Duration) {
	if before != after {
		a.c.Trace.Record(rule.Step{
			Phase:     phase,
			Batch:     "Resolution",
			Iteration: 1,
			Rule:      s.name,
			Doc:       s.doc,
			Before:    before,
			After:     after,
			Elapsed:   elapsed,
		})
	}
}

// resolving runs resolve, which turns the operator n over resolved inputs into a relation, and
// records what it did.
func (a analyzer) resolving(n plan.Node, inputs []rel, resolve func() rel) rel {
	began := time.Now()
	r := resolve()
	if a.bindings == nil {
		return r
	}
	elapsed := time.Since(began)
	if len(inputs) == 0 {
		a.record(resolveRelations, n, r.node, elapsed)
		return r
	}
	below := map[plan.Node]bool{}
	before := n.WithChildren(slice.Map(inputs, func(input rel) plan.Node {
		below[input.node] = true
		return input.node
	}))
	named := plan.MapExprs(before, a.bindings.apply)
	a.record(resolveReferences, before, named, elapsed)
	uncast := withoutImplicitCasts(r.node, below)
	if plan.Label(named) != plan.Label(uncast) {
		a.record(resolveFunctions, named, uncast, 0)
	}
	a.record(implicitTypeCasts, uncast, r.node, 0)
	return r
}

func (b bindings) apply(e plan.Expr) plan.Expr {
	return tree.Up(e, func(e plan.Expr) plan.Expr {
		if name, ok := e.(*plan.Name); ok && b[name] != nil {
			return b[name]
		}
		return e
	})
}

// withoutImplicitCasts returns the operators above those in below as they are before coercion.
func withoutImplicitCasts(n plan.Node, below map[plan.Node]bool) plan.Node {
	if below[n] {
		return n
	}
	n = tree.MapChildren(n, func(child plan.Node) plan.Node { return withoutImplicitCasts(child, below) })
	return plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
		if cast, ok := e.(*plan.Cast); ok && !cast.Explicit && !cast.To.IsNested() {
			return cast.Child
		}
		return e
	})
}
