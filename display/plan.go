package display

import (
	"fmt"
	"html"
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

const (
	code     = monospace + "font-size:12px;line-height:1.6;"
	wrapping = "white-space:pre-wrap;overflow-wrap:break-word;"
	// A tooltip is cut to these, so that the plans of a wide query stay small.
	tooltipColumns, tooltipCharacters = 20, 240
)

// Explanation shows whatever e holds: each plan as a collapsible tree, then the rules that led from one to the next.
func Explanation(e *backend.Explanation) Bundle {
	switch {
	case e.Run != nil:
		return Analysis(e)
	case e.Costed:
		return Cost(e)
	case e.Plans == nil:
		return Pipelines(e)
	}

	var text []string
	var markup strings.Builder
	for _, plan := range e.Plans {
		text = append(text, heading(plan.Stage.Title())+plan.Root.Draw(operatorText))
		markup.WriteString(section(plan.Stage.Title(), "", true, div(code, treeHTML(plan.Root, "", true))))
	}
	if len(e.Steps) > 0 {
		text = append(text, heading("Rules")+tallyText(e.Steps))
		markup.WriteString(stepsHTML(e.Steps, brief))
	}
	return rich(strings.TrimSuffix(strings.Join(text, "\n"), "\n"), withSQL("", e.SQL, markup.String()))
}

func heading(title string) string { return "== " + title + " ==\n" }

func operatorText(n *backend.Node) string { return n.Text }

func section(title, note string, open bool, body string) string {
	const banner = "padding:3px 8px;background-color:rgba(128,128,128,0.12);border-radius:4px"
	summary := styled("b", "font-size:13px", title) + " " + styled("span", footnote, note)
	return details(open, "margin:0 0 8px 0", banner, summary, div("padding:6px 0 0 8px;overflow-x:auto", body))
}

func details(open bool, style, summaryStyle, summary, body string) string {
	state := ""
	if open {
		state = " open"
	}
	const format = `<details%s style="%s"><summary style="cursor:pointer;%s">%s</summary>%s</details>`
	return fmt.Sprintf(format, state, style, summaryStyle, summary, body)
}

// branch is a line of a tree, with what hangs below it.
func branch(line, below string, open bool) string {
	if below == "" {
		return div("padding-left:13px", line)
	}
	return details(open, "margin:0", "", line, div("margin-left:4px;padding-left:8px;border-left:"+hairline, below))
}

func treeHTML(n *backend.Node, label string, open bool) string {
	var below strings.Builder
	isCached := strings.HasPrefix(n.Name(), "InMemory")
	for _, inner := range n.Subqueries {
		if isCached {
			below.WriteString(treeHTML(inner, styled("i", muted, "cached "), false))
		} else {
			below.WriteString(treeHTML(inner, styled("i", muted, "subquery "), true))
		}
	}
	for _, child := range n.Children {
		below.WriteString(treeHTML(child, "", true))
	}
	return branch(label+operatorHTML(n), below.String(), open)
}

// operatorHTML sets off an operator's name, tones down its numbers and underlines what is unresolved.
func operatorHTML(n *backend.Node) string {
	var markup strings.Builder
	copied := 0
	for _, mark := range n.Marks {
		markup.WriteString(html.EscapeString(n.Text[copied:mark.Start]))
		text := n.Text[mark.Start:mark.End]
		switch mark.Kind {
		case backend.OperatorMark:
			markup.WriteString(badge(n))
		case backend.UnresolvedMark:
			const underlined = `<i title="Not resolved yet" style="border-bottom:1px dotted #d9730d">`
			markup.WriteString(underlined + html.EscapeString(text) + "</i>")
		default:
			markup.WriteString(styled("span", muted, text))
		}
		copied = mark.End
	}
	markup.WriteString(html.EscapeString(n.Text[copied:]))
	if len(n.Places) == 0 {
		return markup.String()
	}
	return "<span" + pointsAt(n.Places) + ">" + markup.String() + "</span>"
}

// badge is an operator's name, which tells of its SQL and its columns when pointed at.
func badge(n *backend.Node) string {
	var notes []string
	if n.Source != "" {
		notes = append(notes, "From: "+shortened(strings.Join(strings.Fields(n.Source), " "), tooltipCharacters))
	}
	notes = append(notes, n.Columns[:min(len(n.Columns), tooltipColumns)]...)
	if hidden := len(n.Columns) - tooltipColumns; hidden > 0 {
		notes = append(notes, "and "+english.Plural(hidden, "other column", ""))
	}
	return fmt.Sprintf(`<b title="%s" style="padding:1px 4px;border-radius:3px;background-color:%s">%s</b>`,
		html.EscapeString(strings.Join(notes, "\n")), operatorTint(n.Name()), html.EscapeString(n.Name()))
}

func shortened(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// operatorTint colours an operator by its part in the query: reading, joining, grouping or moving rows.
func operatorTint(name string) string {
	for _, family := range []struct{ word, tint string }{
		{"InMemory", "rgba(233,30,140,0.18)"},
		{"Relation", "rgba(46,160,67,0.18)"},
		{"Scan", "rgba(46,160,67,0.18)"},
		{"Range", "rgba(46,160,67,0.18)"},
		{"Join", "rgba(255,140,0,0.2)"},
		{"Cartesian", "rgba(255,140,0,0.2)"},
		{"Aggregate", "rgba(137,87,229,0.2)"},
		{"Window", "rgba(137,87,229,0.2)"},
		{"Filter", "rgba(33,150,243,0.18)"},
	} {
		if strings.Contains(name, family.word) {
			return family.tint
		}
	}
	return "rgba(128,128,128,0.14)"
}

// Pipelines shows each pipeline's program, in the order in which they run.
func Pipelines(e *backend.Explanation) Bundle {
	if len(e.Pipelines) == 0 {
		return notice("This statement runs no pipeline.")
	}
	var markup strings.Builder
	for _, p := range e.Pipelines {
		var body strings.Builder
		for _, part := range p.Parts {
			operator := &backend.Node{Text: part.Operator, Marks: part.Marks, Places: part.Places}
			body.WriteString("<div>" + operatorHTML(operator) + "</div>")
			if len(part.Loops) > 0 {
				const listing = "white-space:pre;margin:0 0 4px 8px;padding-left:10px;border-left:" + hairline
				body.WriteString(styled("div", listing, strings.Join(part.Loops, "\n")))
			}
		}
		markup.WriteString(section(p.Heading(), "", true, div(code, body.String())))
	}
	return rich(strings.TrimSuffix(backend.ListPipelines(e.Pipelines), "\n"), withSQL("", e.SQL, markup.String()))
}

func notice(text string) Bundle { return rich(text, styled("div", footnote, text)) }
