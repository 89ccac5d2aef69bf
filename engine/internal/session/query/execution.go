package query

import (
	"sync"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/storage/source"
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
	x.catalog = s.names(x.Uses)
	x.continueFrom(sync.OnceValues(func() (plan.Node, error) {
		return analyzer.Analyze(x.rules, x.catalog, s.analyzerOptions(), parsed)
	}))
	return x
}

// NewTracedExecution is NewExecution for a query that is to be shown. It records every step,
// and computes no pinned rows unless it is run by RunProfiled.
func (s *Scope) NewTracedExecution(parsed plan.Node) *Execution {
	x := s.NewExecution(parsed)
	x.rules.Trace, x.fill = new(rule.Trace), nil
	return x
}

// Rules returns what the query's rules share: its ids, its trace and the rules that are left out.
func (x *Execution) Rules() *rule.Ctx { return x.rules }

func (x *Execution) continueFrom(analyzed Stage) {
	x.Analyzed = analyzed
	x.WithCachedData = x.Analyzed.then(x.useCache)
	x.Optimized = x.WithCachedData.then(func(n plan.Node) (plan.Node, error) { return optimizer.Optimize(x.rules, n) })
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
			Doc: "Reads pinned rows in place of the part of the plan that computed them.", Before: analyzed, After: used,
		})
	}
	return used, err
}

// Each runs the query and passes its batches, which are borrowed, to emit until it returns false.
func (x *Execution) Each(emit func(*vec.Batch) (more bool, err error)) error {
	physical, err := x.Physical()
	if err != nil {
		return err
	}
	return x.run(physical, emit)
}

// RunProfiled runs the query, drops its rows, and returns their number and what each operator did.
func (x *Execution) RunProfiled() (rows int64, profile *exec.Profile, err error) {
	x.fill = x.scope
	x.profile = new(exec.Profile)
	err = x.Each(func(b *vec.Batch) (bool, error) {
		rows += int64(b.Len)
		return true, nil
	})
	return rows, x.profile, err
}

// Rows runs the query and returns its first rows, boxed.
func (x *Execution) Rows(limit int) (rows [][]any, err error) {
	err = x.Each(func(b *vec.Batch) (bool, error) {
		for i := 0; i < b.Len && len(rows) < limit; i++ {
			rows = append(rows, b.Row(i))
		}
		return len(rows) < limit, nil
	})
	return rows, err
}

// morselRows is about how many rows are kept in one batch, which a later scan takes as a morsel.
const morselRows = 16 * vec.BatchSize

// Collect runs the query and keeps its rows, charged to account. After each batch,
// enough is told the rows and bytes so far, and may stop the query.
func (x *Execution) Collect(account *mem.Account, enough func(rows int, bytes int64) bool) (*source.Memory, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	var batches []*vec.Batch
	var rows int
	var bytes int64
	err = x.Each(func(b *vec.Batch) (bool, error) {
		if len(batches) == 0 || batches[len(batches)-1].Len >= morselRows {
			batches = append(batches, vec.NewBatch(plan.Types(analyzed.Output())))
		}
		last := batches[len(batches)-1]
		grown := -last.Bytes()
		last.Append(b, nil)
		grown += last.Bytes()
		rows, bytes = rows+b.Len, bytes+grown
		return !enough(rows, bytes), account.Reserve(grown, "The result")
	})
	return source.NewMemory(plan.Schema(analyzed.Output()), batches), err
}

// Never is the argument of Collect for every row.
func Never(int, int64) bool { return false }

// Collect computes all the rows of a fragment of an analyzed plan, for the cache.
func (s *Scope) Collect(fragment plan.Node) (*source.Memory, *mem.Account, error) {
	x := s.NewExecution(fragment)
	x.continueFrom(sync.OnceValues(func() (plan.Node, error) { return plan.Renumber(fragment, x.rules.IDs.Next), nil }))
	account := s.Memory.Open()
	pinner := source.NewPinner(plan.Schema(fragment.Output()), account)
	err := x.Each(func(b *vec.Batch) (bool, error) { return true, pinner.Add(b) })
	rows, finishErr := pinner.Finish()
	if err == nil {
		err = finishErr
	}
	if err != nil {
		account.Close()
		return nil, nil, err
	}
	return rows, account, nil
}
