package display

import (
	"slices"
	"strings"

	"matchbook/engine/backend"
)

const (
	// branchWidth is the characters that each level adds to a backend.Line's Branches.
	branchWidth = 3
	// A plan of more than shallowLevels gets one character for each, and of those only the last deepLevels.
	shallowLevels, deepLevels = 10, 32
	// longOperator is the most characters that are shown without a scroll bar.
	longOperator = 400
)

// operatorRow is a line of a plan, with the branches that a page shows in place of Spark's.
type operatorRow struct {
	backend.Line
	indent string
}

// operatorRows lays out a plan so that its operators stay in view, however deep they lie.
func operatorRows(root *backend.Node) []operatorRow {
	lines := root.Lines()
	isDeep := slices.ContainsFunc(lines, func(l backend.Line) bool {
		return len(l.Branches) > shallowLevels*branchWidth
	})
	rows := make([]operatorRow, len(lines))
	for i, line := range lines {
		rows[i] = operatorRow{line, line.Branches}
		if isDeep {
			rows[i].indent = narrowed(line.Branches)
		}
	}
	return rows
}

var narrowBranches = strings.NewReplacer(":- ", "├", "+- ", "└", ":  ", "│", "   ", " ")

func narrowed(branches string) string {
	if hidden := len(branches) - deepLevels*branchWidth; hidden > 0 {
		return "…" + narrowBranches.Replace(branches[hidden+branchWidth:])
	}
	return narrowBranches.Replace(branches)
}

// cell shows the operator, wrapped to the width of the page, and any notes below it.
func (r operatorRow) cell(notes []string) gridCell {
	text := r.Branches + r.Node.Text
	operator := operatorHTML(r.Node)
	if len(r.Node.Text) > longOperator {
		operator = div("max-height:58px;overflow-y:auto", operator)
	}
	if len(notes) > 0 {
		joined := strings.Join(notes, " · ")
		text += "\n" + strings.NewReplacer(":- ", ":  ", "+- ", "   ").Replace(r.Branches) + "   (" + joined + ")"
		operator += styled("div", muted+"font-style:italic", joined)
	}
	const filling = wrapping + "flex-grow:1;width:0;min-width:160px" // so that no long name widens the table
	return gridCell{text, div("display:flex", styled("div", muted, r.indent)+div(filling, operator))}
}
