package explain

import (
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
)

// runAndExplain runs the query, drops its rows, and explains it with what each operator did.
func (x explainer) runAndExplain() (*backend.Explanation, error) {
	began := time.Now()
	rows, profile, err := x.execution.RunProfiled()
	if err != nil {
		return nil, err
	}
	run := &backend.Run{Rows: rows, Elapsed: time.Since(began)}
	x.profile = profile
	explanation, err := x.explain(backend.Physical)
	if err != nil {
		return nil, err
	}
	root, _ := x.execution.Physical() // which has just run
	run.Findings = x.findings(root)
	explanation.Run = run
	return explanation, nil
}

// addMetrics fills in an operator's metrics, and those of a scan that ran as part of it.
func (x explainer) addMetrics(n plan.Node, out *backend.Node) {
	m, ran := x.profile.Of(n)
	if !ran {
		return
	}
	out.Metrics = &backend.Metrics{
		Rows:         m.Rows,
		Time:         m.Time,
		PeakBytes:    m.PeakBytes,
		SpilledBytes: m.SpilledBytes,
		Notes:        m.Notes,
	}

	if len(out.Children) == 1 && out.Children[0].Metrics == nil && isScan(n.Children()[0]) {
		n = n.Children()[0]
		out = out.Children[0]
		out.Metrics = &backend.Metrics{Rows: m.RowsRead, TimedAbove: true}
	}
	if scan, ok := physical.Operator(n).(*physical.Scan); ok {
		if whole, err := scan.Table.Scan(x.scope.Context, source.Request{Fields: scan.Fields}); err == nil {
			out.Metrics.PartsRead = m.Morsels
			out.Metrics.PartsSkipped = max(whole.Morsels()-m.Morsels, 0)
		}
	}
}

func isScan(n plan.Node) bool {
	_, ok := physical.Operator(n).(*physical.Scan)
	return ok
}
