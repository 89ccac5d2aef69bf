package display

import (
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"matchbook/engine/backend"
)

// Cost shows what the planner expected of each operator, and the ways to run one that it weighed.
func Cost(e *backend.Explanation) Bundle {
	estimates := grid{titles: []string{"rows", "size", "operator"}, numeric: 2}
	choices := grid{titles: []string{"cost", "", "operator"}, numeric: 1}
	for _, plan := range e.Plans {
		for _, line := range operatorRows(plan.Root) {
			if plan.Stage == backend.Optimized {
				rows, size := estimateCells(line.Node.Estimate)
				estimates.add(rows, size, line.cell(nil))
			}
			addAlternatives(&choices, line.Node)
		}
	}

	text := heading("Estimates") + estimates.text()
	markup := section("Estimates", "from the statistics of the tables", true, estimates.html())
	if len(choices.rows) > 0 {
		text += "\n" + heading("Alternatives") + choices.text()
		const note = "the cheapest wins, unless a hint or a setting rules it out"
		markup += section("Alternatives", note, true, choices.html())
	}
	return rich(strings.TrimSuffix(text, "\n"), withSQL("", e.SQL, markup))
}

func estimateCells(estimate *backend.Estimate) (rows, size gridCell) {
	if estimate == nil {
		return rows, size
	}
	return plainCell(quantity(estimate.Rows)), mutedCell(bytesText(estimate.Bytes))
}

func addAlternatives(g *grid, n *backend.Node) {
	if len(n.Alternatives) < 2 {
		return
	}
	g.add(gridCell{}, gridCell{}, operatorRow{Line: backend.Line{Node: n}}.cell(nil))
	for _, a := range n.Alternatives {
		if a.Chosen {
			g.add(plainCell(quantity(a.Cost)), gridCell{"chosen", "<b>chosen</b>"}, plainCell("  "+a.Text))
		} else {
			g.add(mutedCell(quantity(a.Cost)), gridCell{}, mutedCell("  "+a.Text))
		}
	}
}

// quantity writes a count in full, unless it is too large to take in.
func quantity(n float64) string {
	const legible = 1e13
	if n == backend.Unknown {
		return ""
	}
	if n >= legible {
		return strings.TrimSpace(humanize.SIWithDigits(n, 1, ""))
	}
	return humanize.Comma(int64(math.Round(n)))
}

func bytesText(n float64) string { return humanize.IBytes(uint64(min(n, 1<<63))) }
