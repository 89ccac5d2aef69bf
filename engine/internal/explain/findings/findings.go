// Package findings puts into words what a run shows to be worth changing.
//
// A finding goes by the work that was done, such as rows, pairs and files, and never by the clock. So a query gets
// the same ones on any machine, and a small query gets none.
package findings

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

const (
	// manyRows is the fewest at which a fault is reported that more machines would not make up for.
	manyRows = 100_000
	// slowRows is the same for a fault that only wastes a share of the work.
	slowRows = 2_000_000
	// A join explodes, and a condition is selective, by a factor of manyTimes.
	manyTimes = 10
)

// Finding is a backend.Finding that is yet to be placed.
type Finding struct {
	Title, Evidence, Advice string
	OnSpark, Harmless       bool

	Node plan.Node // of the physical plan, if any
	// Exprs and Spans are the SQL to point at, if that is not the Node's.
	Exprs []plan.Expr
	Spans []sqlerr.Span
}

// inspector looks at one run.
type inspector struct {
	scope     *query.Scope
	execution *query.Execution
	profile   *exec.Profile
	root      plan.Node
	estimator *estimate.Estimator
	write     *wording.Writer
	found     []Finding
}

// Of returns the findings of a query that has run with a profile from NewProfile. The harmless ones come last.
func Of(scope *query.Scope, execution *query.Execution, profile *exec.Profile) []Finding {
	root, _ := execution.Physical() // which has run
	in := &inspector{
		scope:     scope,
		execution: execution,
		profile:   profile,
		root:      root,
		estimator: estimate.New(root),
		write:     wording.New(root, scope.Settings.Options),
	}

	in.hints()
	plan.WalkWithSubqueries(root, in.operator)
	in.estimates(root, false)
	in.repetitions()

	harmless, warnings := slice.Split(in.found, func(f Finding) bool { return f.Harmless })
	return append(warnings, harmless...)
}

func (in *inspector) operator(n plan.Node) {
	switch operator := physical.Operator(n).(type) {
	case *physical.Join:
		in.joinHints(n, operator)
		in.pairs(n, operator)
		in.castKeys(n, operator)
		in.joinSkew(n, operator)
	case *physical.HashAggregate:
		in.groupingSkew(n, operator)
	case *plan.Window:
		in.window(n, operator)
	case *plan.Filter:
		in.filter(n, operator)
	case *physical.Scan:
		in.smallFiles(n, operator, in.metrics(n).Scan.Files)
	}
	in.spill(n)
}

// report adds a finding without its secrets, unless another says the same.
func (in *inspector) report(f Finding) {
	f.Evidence = in.scope.Settings.RedactedPlan(f.Evidence)
	f.Advice = in.scope.Settings.RedactedPlan(f.Advice)
	if !slices.ContainsFunc(in.found, func(other Finding) bool { return other.Evidence == f.Evidence }) {
		in.found = append(in.found, f)
	}
}

// metrics are zero for an operator that never ran, or ran as part of the one above.
func (in *inspector) metrics(n plan.Node) exec.Metrics {
	metrics, _ := in.profile.Of(n)
	return metrics
}

// rows returns how many rows n gave. For an operator that ran as part of the one above, that is what its input gave.
func (in *inspector) rows(n plan.Node) int64 {
	if metrics, ran := in.profile.Of(n); ran {
		return metrics.Rows
	}
	if inputs := n.Children(); len(inputs) == 1 {
		return in.rows(inputs[0])
	}
	return 0
}
