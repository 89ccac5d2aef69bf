package display

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"matchbook/engine/backend"
)

// The flow is drawn as a river: each operator stands above its main input, and the others join it from the right.
// The main input is the one that needs the most columns, so a row of joins takes two however long it is.

const wire = "rgba(128,128,128,0.45)"

// Sizes, in pixels.
const (
	narrowestCard, widestCard = 150, 360
	gutter                    = 72 // between two columns
	thickestWire              = 14
	wireLevel                 = 13 // how far below the top of a card its tributaries meet it
)

// river is an operator with its inputs arranged for drawing.
type river struct {
	*backend.Node
	main        *river // nil for a scan
	tributaries []*river
	columns     int
}

func riverOf(n *backend.Node) *river {
	r := &river{Node: n, columns: 1}
	for _, input := range slices.Concat(n.Children, n.Subqueries) {
		r.tributaries = append(r.tributaries, riverOf(input))
	}
	if len(r.tributaries) == 0 {
		return r
	}

	r.main = slices.MaxFunc(r.tributaries, func(a, b *river) int {
		return cmp.Or(cmp.Compare(a.columns, b.columns), cmp.Compare(rowsOf(a.Node), rowsOf(b.Node)))
	})
	r.tributaries = slices.DeleteFunc(r.tributaries, func(input *river) bool { return input == r.main })
	r.columns = r.main.columns
	for _, tributary := range r.tributaries {
		r.columns = max(r.columns, 1+tributary.columns)
	}
	return r
}

func rowsOf(n *backend.Node) int64 {
	if n.Metrics == nil {
		return backend.Unknown
	}
	return n.Metrics.Rows
}

// flow draws a plan as cards, with its top operator at the top left.
func (m measured) flow(root *backend.Node) string {
	r := riverOf(root)
	width := func(card int) int { return r.columns*(card+gutter) - gutter }
	const frame = `<div class="matchbook-flow" style="min-width:%dpx;max-width:%dpx;font-size:12px">%s</div>`
	return fmt.Sprintf(frame, width(narrowestCard), width(widestCard), m.river(r, r.columns))
}

// river draws r in so many columns. Each of its stretches runs from one meeting of inputs down to the next.
func (m measured) river(r *river, columns int) string {
	width := fmt.Sprintf("width:calc(%.3f%% - %dpx)", 100/float64(columns), gutter*(columns-1)/columns)
	var stretches strings.Builder
	for r != nil {
		beside := m.tributaries(r.tributaries, columns-1)
		var cards strings.Builder
		for more := true; more; {
			cards.WriteString(m.card(r.Node))
			r = r.main
			more = r != nil && len(r.tributaries) == 0
			if r != nil {
				cards.WriteString(m.wireUp(r.Node, !more))
			}
		}
		column := div("display:flex;flex-direction:column;flex-shrink:0;"+width, cards.String())
		stretches.WriteString(div("display:flex", column+beside))
	}
	return stretches.String()
}

// tributaries draws inputs one below the other, joined by a line down their left.
func (m measured) tributaries(inputs []*river, columns int) string {
	const filling = "flex-grow:1;width:0;"
	var rows strings.Builder
	for i, input := range inputs {
		bank := div(fmt.Sprintf("width:%dpx;flex-shrink:0;display:flex", gutter),
			junction(i == 0, i == len(inputs)-1)+div(filling, m.wireLeft(input.Node)))
		rows.WriteString(div("display:flex", bank+div(filling+"padding-bottom:10px", m.river(input, columns))))
	}
	return div(filling, rows.String())
}

// junction is a tributary's piece of the line that joins it to the others.
func junction(isFirst, isLast bool) string {
	const line = "width:8px;flex-shrink:0;border-right:2px solid " + wire
	switch {
	case isFirst && isLast:
		return ""
	case isFirst:
		return div(fmt.Sprintf("%s;margin-top:%dpx;border-top:2px solid %s", line, wireLevel-1, wire), "")
	case isLast:
		return div(fmt.Sprintf("%s;height:%dpx", line, wireLevel+1), "")
	default:
		return div(line, "")
	}
}

// wireOf returns the thickness and the label of the line out of an operator.
func (m measured) wireOf(from *backend.Node) (thickness int, label string) {
	rows := float64(rowsOf(from))
	return 1 + int(thickestWire*math.Sqrt(max(0, rows)/float64(max(m.mostRows, 1)))), quantity(rows)
}

func (m measured) wireUp(from *backend.Node, stretches bool) string {
	const axis = 24
	thickness, label := m.wireOf(from)
	line := div(fmt.Sprintf("margin-left:%dpx;width:%dpx;background-color:%s", axis-thickness/2, thickness, wire), "")
	style := "display:flex;min-height:17px"
	if stretches {
		style += ";flex-grow:1"
	}
	return div(style, line+styled("div", muted+"font-size:11px;padding-left:5px;align-self:center", label))
}

func (m measured) wireLeft(from *backend.Node) string {
	thickness, label := m.wireOf(from)
	line := fmt.Sprintf("margin-top:%dpx;height:%dpx;background-color:%s", wireLevel-thickness/2, thickness, wire)
	return div(line, "") + styled("div", muted+"font-size:11px;text-align:center;white-space:nowrap", label)
}

func (m measured) card(n *backend.Node) string {
	const oneLine = "white-space:nowrap;overflow:hidden;text-overflow:ellipsis;"
	border := hairline
	name := badge(n)
	for i, finding := range m.findings {
		if finding.Operator == n {
			colour, _ := findingColours(finding)
			border = "1px solid " + colour
			name += " " + findingNumber(i+1, finding)
		}
	}

	heading := div(oneLine+"flex-grow:1", name)
	if n.Metrics != nil && !n.Metrics.TimedAbove && n.Metrics.Time != backend.Unknown {
		timing := fmt.Sprintf("%.0f%% · %s", m.share(n.Metrics), duration(n.Metrics.Time))
		heading += styled("div", m.bar(n.Metrics)+"font-size:11px;padding:0 4px;white-space:nowrap", timing)
	}
	body := div("display:flex;flex-wrap:wrap;align-items:center", heading)
	if caption := captionOf(n); caption != "" {
		body += fmt.Sprintf(`<div title="%s" style="%sfont-size:11px">%[1]s</div>`,
			html.EscapeString(shortened(caption, tooltipCharacters)), oneLine+monospace)
	}
	if n.Metrics != nil {
		notes := slices.Concat(n.Metrics.Counts, n.Metrics.Notes)
		body += styled("div", muted+"font-size:11px", strings.Join(notes, " · "))
	}
	style := "padding:3px 6px;line-height:1.5;border-radius:6px;border:" + border
	return fmt.Sprintf(`<div class="matchbook-card"%s style="%s">%s</div>`, pointsAt(n.Places), style, body)
}

// captionOf is empty for an operator that merely passes its input's rows on.
func captionOf(n *backend.Node) string {
	passesOn := len(n.Children) == 1 && (rowsOf(n) == backend.Unknown || rowsOf(n) == rowsOf(n.Children[0]))
	if n.Caption != "" || passesOn {
		return n.Caption
	}
	_, _, arguments := n.Cut()
	return strings.TrimSpace(arguments)
}
