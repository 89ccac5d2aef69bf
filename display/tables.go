package display

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

// Tables lists tables and views, each of which unfolds into its columns.
func Tables(tables []backend.Table) Bundle {
	if len(tables) == 0 {
		return notice("There are no tables or views yet.")
	}

	var lines []string
	var markup strings.Builder
	for _, t := range tables {
		name, kind := t.Name, t.Kind
		if !t.InScope {
			name = t.Database + "." + name
		}
		if t.Pinned {
			kind += ", pinned"
		}

		columns := make([]string, len(t.Columns))
		var body strings.Builder
		for i, c := range t.Columns {
			columns[i] = c.Name + " " + c.Type.String()
			note := styled("span", footnote, c.Type.String()+"  "+c.Comment)
			fmt.Fprintf(&body, "<div>%s %s</div>", styled("span", monospace, c.Name), note)
		}

		lines = append(lines, fmt.Sprintf("%s (%s): %s", name, kind, strings.Join(columns, ", ")))
		note := kind + " · " + english.Plural(len(t.Columns), "column", "") + " · " + t.Comment
		markup.WriteString(section(name, strings.TrimSuffix(note, " · "), false, body.String()))
	}
	return rich(strings.Join(lines, "\n"), markup.String())
}
