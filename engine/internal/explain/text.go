package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/slice"
)

// Text returns what EXPLAIN gives in a mode such as "COST", and just the parts of e that this text shows.
func Text(e *backend.Explanation, mode string) (text string, shown *backend.Explanation) {
	physical := e.Plans[backend.Physical]
	shown = &backend.Explanation{SQL: e.SQL, Plans: e.Plans[backend.Physical:], Run: e.Run}
	text = section(physical, physical.Root.Draw(operatorText))
	switch mode {
	case "EXTENDED":
		shown.Plans = e.Plans
		text = logicalSections(e.Plans) + text
	case "COST":
		shown.Plans = e.Plans[backend.Optimized:]
		shown.Costed = true
		optimized := e.Plans[backend.Optimized]
		text = section(optimized, optimized.Root.Draw(withStatistics)) + text
	case "FORMATTED":
		text = formatted(physical)
	case "CODEGEN":
		shown.Plans = nil
		shown.Pipelines = e.Pipelines
		text = backend.ListPipelines(e.Pipelines) + "\n"
	case "ANALYZE":
		text = MeasuredText(physical) + findingsText(e.Run.Findings)
	}
	return strings.TrimSuffix(text, "\n"), shown
}

// MeasuredText returns a plan that has run, as EXPLAIN ANALYZE spells it.
func MeasuredText(physical backend.Plan) string {
	return section(physical, physical.Root.Draw(withMetrics))
}

func findingsText(findings []backend.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	return "== Findings ==\n" + strings.Join(slice.Map(findings, backend.Finding.String), "\n") + "\n\n"
}

func section(p backend.Plan, body string) string {
	return "== " + p.Stage.Title() + " ==\n" + body + "\n"
}

func logicalSections(plans []backend.Plan) string {
	var text strings.Builder
	for _, p := range plans[:backend.Physical] {
		body := p.Root.Draw(operatorText)
		if p.Stage == backend.Analyzed && p.Root.Columns != nil {
			body = strings.Join(p.Root.Columns, ", ") + "\n" + body
		}
		text.WriteString(section(p, body))
	}
	return text.String()
}

func operatorText(n *backend.Node) string { return n.Text }

func withStatistics(n *backend.Node) string {
	if n.Estimate == nil {
		return n.Text
	}
	size := humanize.IBytes(uint64(min(n.Estimate.Bytes, 1<<63)))
	return fmt.Sprintf("%s, Statistics(sizeInBytes=%s, rowCount=%.0f)", n.Text, size, n.Estimate.Rows)
}

func withMetrics(n *backend.Node) string {
	if n.Metrics == nil {
		return n.Text
	}
	var figures []string
	if n.Metrics.Rows != backend.Unknown {
		figures = append(figures, fmt.Sprint("rowCount=", n.Metrics.Rows))
	}
	if !n.Metrics.TimedAbove && n.Metrics.Time != backend.Unknown {
		figures = append(figures, "time="+n.Metrics.Time.String())
	}
	if n.Metrics.SpilledBytes > 0 {
		figures = append(figures, "spilled="+humanize.IBytes(uint64(n.Metrics.SpilledBytes)))
	}
	figures = slices.Concat(figures, n.Metrics.Counts, n.Metrics.Notes)
	return fmt.Sprintf("%s, Metrics(%s)", n.Text, strings.Join(figures, ", "))
}

// formatted draws a plan with numbers for details, and then lists the details, inputs first.
func formatted(physical backend.Plan) string {
	var details []string
	numbers := map[*backend.Node]int{}
	physical.Root.Walk(func(n *backend.Node) {
		numbers[n] = len(details) + 1
		output := fmt.Sprintf("Output [%d]: [%s]", len(n.Columns), strings.Join(n.Columns, ", "))
		details = append(details, fmt.Sprintf("(%d) %s\n%s\nArguments: %s\n", numbers[n], n.Name(), output, n.Text))
	})
	outline := physical.Root.Draw(func(n *backend.Node) string { return fmt.Sprintf("%s (%d)", n.Name(), numbers[n]) })
	return section(physical, outline+"\n") + strings.Join(details, "\n") + "\n"
}
