package display

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

const findingStyle = "font-size:13px;margin-bottom:6px;padding:4px 8px;" +
	"border-left:3px solid #d9730d;background-color:rgba(255,140,0,0.1)"

// Analysis shows a plan that has run: what is worth changing, a picture of the flow of rows,
// and each operator's figures.
func Analysis(e *backend.Explanation) Bundle {
	root := e.Plans[len(e.Plans)-1].Root
	run := measured{}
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
	markup := styled("div", "font-size:13px;margin-bottom:6px", outcome)
	for _, finding := range e.Run.Findings {
		text += "! " + finding + "\n"
		markup += styled("div", findingStyle, finding)
	}

	figures := run.figures(root)
	markup += section("Flow of rows", "from the scans at the bottom; a thicker line carries more", true,
		div("display:flex;font-size:12px;line-height:1.4", run.picture(root)))
	markup += section("Operators", "time is summed over all workers, and a filter's includes its scan", true,
		figures.html())
	return rich(text+"\n"+strings.TrimSuffix(figures.text(), "\n"), markup)
}

// measured is the totals against which each operator is scaled.
type measured struct {
	busy     time.Duration
	mostRows int64
}

func (m measured) share(metrics *backend.Metrics) float64 {
	return 100 * float64(metrics.Time) / float64(max(m.busy, 1))
}

func (m measured) figures(root *backend.Node) *grid {
	g := &grid{titles: []string{"share", "time", "rows", "estimate", "notes", "operator"}, numeric: 4}
	for _, line := range root.Lines() {
		var share, elapsed, rows, estimate, notes gridCell
		if metrics := line.Node.Metrics; metrics != nil {
			expected, _ := estimateCells(line.Node.Estimate)
			rows = plainCell(quantity(float64(metrics.Rows)))
			estimate = mutedCell(expected.text)
			notes = mutedCell(strings.Join(remarks(metrics), ", "))
			if metrics.TimedAbove {
				elapsed = mutedCell("above")
			} else if metrics.Time != backend.Unknown {
				percent := fmt.Sprintf("%.0f%%", m.share(metrics))
				share = gridCell{percent, styled("div", "min-width:48px;"+m.bar(metrics), percent)}
				elapsed = plainCell(duration(metrics.Time))
			}
		}
		g.add(share, elapsed, rows, estimate, notes, operatorCell(line))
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
	if metrics.PartsSkipped > 0 {
		all := english.Plural(metrics.PartsRead+metrics.PartsSkipped, "part", "")
		notes = append(notes, fmt.Sprintf("skipped %d of %s", metrics.PartsSkipped, all))
	}
	return append(notes, metrics.Notes...)
}

const (
	stack       = `<div style="display:flex;flex-direction:column;align-items:center;flex-grow:1">`
	wire        = "rgba(128,128,128,0.45)"
	thickestRow = 14 // pixels
	cardWidth   = 26 // characters
)

// picture draws an operator as a card above those that feed it.
func (m measured) picture(n *backend.Node) string {
	inputs := slices.Concat(n.Children, n.Subqueries)
	var below strings.Builder
	for i, input := range inputs {
		// The halves of each input's top border that face its neighbours make one bar,
		// from the first input to the last.
		fmt.Fprintf(&below, `%s<div style="display:flex;width:100%%">%s%s</div>%s%s</div>`,
			stack, halfBar(i > 0), halfBar(i < len(inputs)-1), m.edge(input), m.picture(input))
	}
	stem := ""
	if len(inputs) > 1 {
		stem = div("width:2px;height:8px;background-color:"+wire, "")
	}
	return stack + m.card(n) + stem + div("display:flex;align-items:flex-start", below.String()) + "</div>"
}

func halfBar(drawn bool) string {
	if drawn {
		return div("width:50%;border-top:2px solid "+wire, "")
	}
	return div("width:50%", "")
}

func (m measured) edge(from *backend.Node) string {
	width, label := 1.0, ""
	if from.Metrics != nil {
		width += thickestRow * math.Sqrt(float64(max(0, from.Metrics.Rows))/float64(max(m.mostRows, 1)))
		label = quantity(float64(from.Metrics.Rows))
	}
	line := div(fmt.Sprintf("width:%.0fpx;height:20px;background-color:%s", width, wire), "")
	caption := styled("div", footnote+"width:68px;padding-left:4px", label)
	return div("display:flex;align-items:center", div("width:72px", "")+line+caption)
}

func (m measured) card(n *backend.Node) string {
	_, _, arguments := n.Cut()
	tooltip := html.EscapeString(shortened(arguments, tooltipCharacters))
	shown := html.EscapeString(shortened(strings.TrimSpace(arguments), cardWidth))
	body := badge(n) + fmt.Sprintf(`<div title="%s" style="%sfont-size:11px">%s</div>`, tooltip, monospace+muted, shown)
	if n.Metrics != nil && !n.Metrics.TimedAbove && n.Metrics.Time != backend.Unknown {
		timing := fmt.Sprintf("%.0f%% · %s", m.share(n.Metrics), duration(n.Metrics.Time))
		body += styled("div", m.bar(n.Metrics), timing)
	}

	const frame = "margin:0 4px;padding:4px 6px;text-align:center;white-space:nowrap;border-radius:6px;border:"
	return div(frame+hairline, body)
}
