package display

import (
	_ "embed"
	"fmt"
	"html"
	"strings"

	"matchbook/engine/backend"
)

// highlightOnHover is the handler that marks the SQL of whatever is pointed at.
//
//go:embed highlight.js
var highlightOnHover string

// withSQL puts a statement between the head and the body of a view. Pointing at a part of the view highlights the SQL
// that it came from. Where scripts do not run, the tooltips of the operators still quote it.
func withSQL(head, sql, body string) string {
	if sql == "" {
		return head + body
	}
	// A browser would drop these characters, and so move every place after them.
	escaped := strings.NewReplacer("\r", "&#13;", "\x00", " ").Replace(html.EscapeString(sql))
	const box = code + wrapping + "max-height:160px;overflow-y:auto"
	panel := `<div class="matchbook-sql" style="` + box + `">` + escaped + "</div>"
	return `<div onmouseover="` + html.EscapeString(highlightOnHover) + `" onmouseleave="this.onmouseover(event)">` +
		head + section("SQL", "point at an operator to see its part", true, panel) + body + "</div>"
}

// pointsAt returns the attribute by which an element highlights some SQL, if there is any.
func pointsAt(places []backend.Place) string {
	if len(places) == 0 {
		return ""
	}
	bounds := make([]string, len(places))
	for i, place := range places {
		bounds[i] = fmt.Sprint(place.Start, place.End)
	}
	return ` data-sql="` + strings.Join(bounds, " ") + `"`
}
