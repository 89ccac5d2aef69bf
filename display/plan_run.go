package display

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

// Analysis shows a plan that has run: what is worth changing, a picture of the flow of rows,
// and each operator's figures.
func Analysis(e *backend.Explanation) Bundle {
	root := e.Plans[len(e.Plans)-1].Root
	run := measured{findings: e.Run.Findings}
	root.Walk(func(n *backend.Node) {
		if n.Metrics != nil {
			run.busy += max(0, n.Metrics.Time)
			run.mostRows = max(run.mostRows, n.Metrics.Rows)
		}
	})

	outcome := english.Plural(int(e.Run.Rows), "row", "") + " in " + duration(e.Run.Elapsed)
	if e.Run.Engine != "" {
		outcome += " on " + e.Run.Engine
	}
	text := outcome + "\n"
	head := styled("div", "font-size:13px;margin-bottom:6px", outcome)
	for i, finding := range e.Run.Findings {
		text += finding.String() + "\n"
		head += findingHTML(i+1, finding)
	}

	figures := run.figures(root)
	body := section("Flow of rows", "up from the scans; a thicker line carries more", true, run.flow(root))
	body += section("Operators", "time is summed over all workers, and a filter's includes its scan", true,
		figures.html())
	return rich(text+"\n"+strings.TrimSuffix(figures.text(), "\n"), withSQL(head, e.SQL, body))
}

// measured is the totals against which each operator is scaled, and the findings that may be about it.
type measured struct {
	busy     time.Duration
	mostRows int64
	findings []backend.Finding
}

func (m measured) share(metrics *backend.Metrics) float64 {
	return 100 * float64(metrics.Time) / float64(max(m.busy, 1))
}

func (m measured) figures(root *backend.Node) *grid {
	g := &grid{titles: []string{"share", "time", "rows", "estimate", "operator"}, numeric: 4}
	for _, line := range operatorRows(root) {
		var share, elapsed, rows, estimate gridCell
		var notes []string
		if metrics := line.Node.Metrics; metrics != nil {
			expected, _ := estimateCells(line.Node.Estimate)
			rows = plainCell(quantity(float64(metrics.Rows)))
			estimate = mutedCell(expected.text)
			notes = remarks(metrics)
			if metrics.TimedAbove {
				elapsed = mutedCell("above")
			} else if metrics.Time != backend.Unknown {
				percent := fmt.Sprintf("%.0f%%", m.share(metrics))
				share = gridCell{percent, styled("div", "min-width:48px;"+m.bar(metrics), percent)}
				elapsed = plainCell(duration(metrics.Time))
			}
		}
		g.add(share, elapsed, rows, estimate, line.cell(notes))
	}
	return g
}

func (m measured) bar(metrics *backend.Metrics) string {
	const gradient = "linear-gradient(to right,rgba(248,81,73,0.35) %.0f%%,rgba(128,128,128,0.08) %.0[1]f%%)"
	return fmt.Sprintf("background:"+gradient+";", m.share(metrics))
}

func remarks(metrics *backend.Metrics) (notes []string) {
	if metrics.PeakBytes > 0 {
		notes = append(notes, bytesText(float64(metrics.PeakBytes))+" held")
	}
	if metrics.SpilledBytes > 0 {
		notes = append(notes, bytesText(float64(metrics.SpilledBytes))+" spilled")
	}
	return slices.Concat(metrics.Counts, notes, metrics.Notes)
}
