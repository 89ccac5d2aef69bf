package query

import (
	"cmp"
	"slices"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/storage/source"
)

// Analyze runs a query from NewExplanation, drops its rows, and explains it with what each operator did.
func (x *Execution) Analyze() (*backend.Explanation, error) {
	x.fill, x.profile = x.scope, new(exec.Profile)
	run, began := new(backend.Run), time.Now()
	err := x.Each(func(b *vec.Batch) (bool, error) {
		run.Rows += int64(b.Len)
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	run.Elapsed = time.Since(began)
	root, _ := x.Physical()
	run.Findings = findings(root, x.profile)
	e, err := x.Explain(backend.Physical)
	if err == nil {
		e.Run = run
	}
	return e, err
}

// measured fills in an operator's metrics, and those of a scan that ran as part of it.
func (x *Execution) measured(n plan.Node, out *backend.Node) {
	m, ran := x.profile.Of(n)
	if !ran {
		return
	}
	out.Metrics = &backend.Metrics{Rows: m.Rows, Time: m.Time, PeakBytes: m.PeakBytes, SpilledBytes: m.SpilledBytes}
	if len(out.Children) == 1 && out.Children[0].Metrics == nil && isScan(n.Children()[0]) {
		n, out = n.Children()[0], out.Children[0]
		out.Metrics = &backend.Metrics{Rows: m.RowsRead, TimedAbove: true}
	}
	if scan, ok := physical.Operator(n).(*physical.Scan); ok {
		if whole, err := scan.Table.Scan(x.scope.Context, source.Request{Columns: scan.Columns}); err == nil {
			out.Metrics.PartsRead, out.Metrics.PartsSkipped = m.Morsels, max(whole.Morsels()-m.Morsels, 0)
		}
	}
}

func isScan(n plan.Node) bool {
	_, ok := physical.Operator(n).(*physical.Scan)
	return ok
}

func alternatives(n plan.Node) []backend.Alternative {
	join, ok := physical.Operator(n).(*physical.Join)
	if !ok {
		return nil
	}
	all := []backend.Alternative{{Text: join.Choice.String(), Cost: join.Cost, Chosen: true}}
	for _, rejected := range join.Rejected {
		all = append(all, backend.Alternative{Text: rejected.String(), Cost: rejected.Cost})
	}
	slices.SortStableFunc(all, func(a, b backend.Alternative) int { return cmp.Compare(a.Cost, b.Cost) })
	return all
}
