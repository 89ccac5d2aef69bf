package query

import (
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
)

func (x *Execution) plan(optimized plan.Node) (plan.Node, error) {
	options := physical.Options{BroadcastThreshold: x.scope.Settings.BroadcastThreshold}
	if !x.scope.Settings.ConvertJoins {
		options.BroadcastThreshold = -1
	}
	return physical.Plan(x.rules, optimized, options)
}

func (x *Execution) run(root plan.Node, emit func(*vec.Batch) (more bool, err error)) error {
	options := exec.Options{Workers: x.scope.Settings.Threads, BatchSize: x.scope.Tuning.BatchSize, Memory: x.scope.Memory, Profile: x.profile}
	return exec.Run(x.scope.Context, root, options, func(b *vec.Batch) error {
		more, err := emit(b)
		if err == nil && !more {
			return exec.ErrStop
		}
		return err
	})
}
