package query

import (
	"context"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream"
)

// OpenStream starts a query that reads a stream. It outlives the statement, and lasts as long as ctx.
func (x *Execution) OpenStream(ctx context.Context, config stream.Config) (*stream.Query, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	program, err := stream.Compile(analyzed, x.rules.IDs)
	if err != nil {
		return nil, err
	}
	config.Memory = x.scope.Memory
	config.Now = time.Now
	config.Execute = x.detached(ctx).runPart
	config.Reopen = x.Uses.reopen
	return stream.Open(ctx, program, config)
}

// detached returns what runs parts of the query under the settings of now, whatever the session goes on to do.
func (x *Execution) detached(ctx context.Context) *Execution {
	settings := *x.scope.Settings
	state := &State{Shared: x.scope.Shared, Settings: &settings, Tuning: x.scope.Tuning}
	rules := *x.rules
	rules.Context = ctx
	return &Execution{scope: &Scope{State: state, Context: ctx}, rules: &rules}
}

// PlanPart returns the physical plan of a part of a streaming query, which is planned anew at each trigger.
func (x *Execution) PlanPart(part plan.Node) (plan.Node, error) {
	rules := *x.rules
	rules.IDs = new(plan.IDs)
	rules.Trace = nil
	own := Execution{scope: x.scope, rules: &rules}
	optimized, err := own.optimize(plan.Renumber(part, rules.IDs.Next))
	if err != nil {
		return nil, err
	}
	return own.plan(optimized)
}

func (x *Execution) runPart(part plan.Node, emit func(*vec.Batch) error) error {
	root, err := x.PlanPart(part)
	if err != nil {
		return err
	}
	return x.runner(root)(func(b *vec.Batch) (bool, error) { return true, emit(b) })
}
