package query

import (
	"sync"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/run/stream"
)

// Execution is Spark's QueryExecution: one query at each stage of the pipeline.
// A stage is computed when it, or a later one, is first asked for.
type Execution struct {
	Parsed         plan.Node
	Analyzed       Stage
	WithCachedData Stage
	Optimized      Stage
	Physical       Stage

	// Uses is what the query's names stood for, once it is analyzed.
	Uses *Uses
	// Defaults is what DEFAULT stands for, in a query whose values go to variables.
	Defaults analyzer.Defaults

	scope   *Scope
	catalog analyzer.Catalog
	rules   *rule.Ctx
	fill    cache.Runner  // nil if the plans are only to be shown
	profile *exec.Profile // nil unless the run is measured
}

// Stage returns a plan that is computed once.
type Stage func() (plan.Node, error)

func (previous Stage) then(next func(plan.Node) (plan.Node, error)) Stage {
	return sync.OnceValues(func() (plan.Node, error) {
		n, err := previous()
		if err != nil {
			return nil, err
		}
		return next(n)
	})
}

// NewExecution returns the stages of a query, none of them computed yet.
func (s *Scope) NewExecution(parsed plan.Node) *Execution {
	x := &Execution{Parsed: parsed, Uses: newUses(), scope: s, rules: s.rules(), fill: s}
	x.Uses.parsed = parsed
	x.catalog = s.names(x.Uses)
	x.continueFrom(sync.OnceValues(func() (plan.Node, error) {
		options := s.analyzerOptions()
		options.Defaults = x.Defaults
		return analyzer.Analyze(x.rules, x.catalog, options, parsed)
	}))
	return x
}

// newAnalyzedExecution is NewExecution for a part of another query's analyzed plan.
func (s *Scope) newAnalyzedExecution(fragment plan.Node) *Execution {
	x := s.NewExecution(fragment)
	renumbered := plan.Renumber(fragment, x.rules.IDs.Next)
	x.continueFrom(func() (plan.Node, error) { return renumbered, nil })
	return x
}

// NewTracedExecution is NewExecution for a query that is to be shown. It records every step,
// and computes no pinned rows unless it is asked for its PlanToRun.
func (s *Scope) NewTracedExecution(parsed plan.Node) *Execution {
	x := s.NewExecution(parsed)
	x.rules.Trace = new(rule.Trace)
	x.fill = nil
	return x
}

// Rules returns what the query's rules share: its ids, its trace and the rules that are left out.
func (x *Execution) Rules() *rule.Ctx { return x.rules }

func (x *Execution) continueFrom(analyzed Stage) {
	x.Analyzed = analyzed
	x.WithCachedData = x.Analyzed.then(x.useCache)
	x.Optimized = x.WithCachedData.then(x.optimize)
	x.Physical = x.Optimized.then(x.plan)
}

func (x *Execution) useCache(analyzed plan.Node) (plan.Node, error) {
	if x.Uses.ReadsStream && x.fill != nil {
		return nil, stream.ErrUnbounded
	}
	used, err := x.scope.Cache.Use(analyzed, x.fill)
	if err == nil && used != analyzed {
		x.rules.Trace.Record(rule.Step{
			Phase: "optimizer", Batch: "Cache", Iteration: 1, Rule: "UseCachedData",
			Doc:    "Reads pinned rows in place of the part of the plan that computed them.",
			Before: analyzed, After: used,
		})
	}
	return used, err
}

func (x *Execution) optimize(n plan.Node) (plan.Node, error) { return optimizer.Optimize(x.rules, n) }

func (x *Execution) plan(optimized plan.Node) (plan.Node, error) {
	options := physical.Options{BroadcastThreshold: x.scope.Settings.BroadcastThreshold}
	if !x.scope.Settings.ConvertJoins {
		options.BroadcastThreshold = -1
	}
	return physical.Plan(x.rules, optimized, options)
}
