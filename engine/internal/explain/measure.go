package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/explain/findings"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/storage/source"
)

// runAndExplain runs the query, drops its rows, and explains it with what each operator did.
func (x explainer) runAndExplain() (*backend.Explanation, error) {
	began := time.Now()
	root, err := x.execution.PlanToRun()
	if err != nil {
		return nil, err
	}
	x.profile = findings.NewProfile(root)
	rows, err := x.execution.RunProfiled(root, x.profile)
	if err != nil {
		return nil, err
	}
	run := &backend.Run{Rows: rows, Elapsed: time.Since(began)}

	x.measured = map[plan.Node]*backend.Node{}
	explanation, err := x.explain(backend.Physical)
	if err != nil {
		return nil, err
	}
	for _, found := range findings.Of(x.scope, x.execution, x.profile) {
		run.Findings = append(run.Findings, x.placed(found))
	}
	explanation.Run = run
	explanation.SQL = x.sources.shown
	return explanation, x.scope.Context.Err()
}

// placed ties a finding to its operator's outline, and to its SQL.
func (x explainer) placed(found findings.Finding) backend.Finding {
	placed := backend.Finding{
		Title:    found.Title,
		Evidence: found.Evidence,
		Advice:   found.Advice,
		OnSpark:  found.OnSpark,
		Harmless: found.Harmless,
		Operator: x.measured[found.Node],
		Places:   x.sources.places(append(x.terms.spansOf(found.Exprs), found.Spans...)),
	}
	if placed.Places == nil && placed.Operator != nil {
		placed.Places = placed.Operator.Places
	}
	return placed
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
		out.Metrics = &backend.Metrics{Rows: m.Scan.Rows, TimedAbove: true}
	}
	switch n := physical.Operator(n).(type) {
	case *physical.Scan:
		out.Metrics.Counts = x.scanCounts(n, m.Scan)
	case *plan.Window: // which does the work of the Sort below it
		sorted, _ := x.profile.Of(n.Child.Children()[0])
		out.Children[0].Metrics = &backend.Metrics{Rows: sorted.Rows, TimedAbove: true}
	case *physical.Join:
		if n.Matching().Rest != nil {
			kept, tested := humanize.Comma(m.Pairs.Kept), count(m.Pairs.Tested, "pair")
			out.Metrics.Counts = []string{fmt.Sprintf("kept %s of the %s tested", kept, tested)}
		}
	}
}

func isScan(n plan.Node) bool {
	_, ok := physical.Operator(n).(*physical.Scan)
	return ok
}

// scanCounts says how much a scan has read of all that its table has.
func (x explainer) scanCounts(n *physical.Scan, read exec.ScanMetrics) []string {
	var parts, counts []string
	add := func(part, whole int, unit string) {
		if whole > 0 {
			parts = append(parts, humanize.Comma(int64(part))+" of "+count(int64(whole), unit))
		}
	}
	if files, ok := n.Table.(source.FileSnapshot); ok {
		if requests, bytes := files.Traffic(); requests > 0 { // before counting the whole adds to them
			counts = append(counts, "fetched "+humanize.IBytes(uint64(bytes))+" in "+count(requests, "request"))
		}
		whole := files.Extent()
		add(read.Files.Partitions, whole.Partitions, "partition")
		add(read.Files.Files, whole.Files, "file")
		add(read.Files.RowGroups, whole.RowGroups, "row group")
	} else if whole, err := n.Table.Scan(x.scope.Context, source.Request{}); err == nil {
		add(read.Morsels, whole.Morsels(), "block")
	}
	if parts != nil {
		counts = slices.Insert(counts, 0, "read "+strings.Join(parts, ", "))
	}
	return counts
}

func count(n int64, unit string) string { return english.Plural(int(n), unit, "") }
