package display

import (
	"html"
	"strconv"
	"strings"

	"matchbook/engine/backend"
)

// findingColours returns those of a warning, or of a note if it is harmless.
func findingColours(f backend.Finding) (line, tint string) {
	if f.Harmless {
		return "#2f81f7", "rgba(47,129,247,0.09)"
	}
	return "#d9730d", "rgba(255,140,0,0.1)"
}

func findingHTML(number int, f backend.Finding) string {
	line, tint := findingColours(f)
	const tag = "margin-left:8px;padding:0 6px;font-size:11px;white-space:nowrap;border-radius:8px;border:" + hairline
	title := findingNumber(number, f) + " " + styled("b", "", f.Title) + styled("span", tag, f.Scope())
	if f.Harmless {
		title += styled("span", tag, "harmless so far")
	}
	style := wrapping + "font-size:13px;line-height:1.5;margin-bottom:6px;padding:4px 8px;" +
		"border-left:3px solid " + line + ";background-color:" + tint
	return `<div class="matchbook-finding"` + pointsAt(f.Places) + ` style="` + style + `">` +
		div("", title) + div("", withCode(f.Evidence)) + div("", "→ "+withCode(f.Advice)) + "</div>"
}

// findingNumber is the mark that ties a finding to its operator.
func findingNumber(number int, f backend.Finding) string {
	line, _ := findingColours(f)
	return styled("b", "padding:0 5px;font-size:11px;border-radius:8px;color:#fff;background-color:"+line,
		strconv.Itoa(number))
}

// withCode sets what a sentence has between backticks as code.
func withCode(sentence string) string {
	pieces := strings.Split(sentence, "`")
	if len(pieces)%2 == 0 { // a name has a backtick of its own
		return html.EscapeString(sentence)
	}
	const quoted = monospace + "font-size:12px;padding:0 3px;border-radius:3px;background-color:rgba(128,128,128,0.15)"
	var markup strings.Builder
	for i, piece := range pieces {
		if i%2 == 0 {
			markup.WriteString(html.EscapeString(piece))
		} else {
			markup.WriteString(styled("span", quoted, piece))
		}
	}
	return markup.String()
}
