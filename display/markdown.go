package display

import (
	"fmt"
	"html"
	"strings"

	"github.com/gomarkdown/markdown"
	mdhtml "github.com/gomarkdown/markdown/html"
	"github.com/gomarkdown/markdown/parser"
	"github.com/google/uuid"
	"github.com/microcosm-cc/bluemonday"

	"matchbook/engine/backend"
)

// Insert is a result that takes the place of the bytes [Start, End) of a text.
type Insert struct {
	Start, End int
	Result     *backend.Result
	Settings   backend.Display
}

// Markdown shows a text, with results in it in order: one value as itself, and anything else as a table.
// The results go in after the text is rendered, so nothing in them is read as Markdown or HTML.
func Markdown(text string, inserts []Insert) Bundle {
	var source, plain strings.Builder
	var values, tables []string
	prefix := "x" + strings.ReplaceAll(uuid.NewString(), "-", "")
	copied := 0
	for i, insert := range inserts {
		marker := fmt.Sprintf("%sx%dx", prefix, i)
		insert.Settings.Rows = max(1, insert.Settings.Rows)
		t, scrolling := tablesOf(insert.Result, backend.Rounded, insert.Settings)
		t.footer, scrolling.footer = t.extent, scrolling.extent // a report has no use for timings
		source.WriteString(text[copied:insert.Start] + marker)
		plain.WriteString(text[copied:insert.Start])
		copied = insert.End
		if len(t.columns) == 1 && insert.Result.Len() == 1 {
			values = append(values, marker, html.EscapeString(t.rows[0][0].Text))
			plain.WriteString(t.rows[0][0].Text)
		} else {
			markup := scrolling.html()
			tables = append(tables, "<p>"+marker+"</p>", markup, marker, markup)
			plain.WriteString("\n" + t.text() + "\n")
		}
	}

	syntax := parser.NewWithExtensions(parser.CommonExtensions&^parser.MathJax | parser.NoEmptyLineBeforeBlock)
	renderer := mdhtml.NewRenderer(mdhtml.RendererOptions{})
	rendered := markdown.ToHTML([]byte(source.String()+text[copied:]), syntax, renderer)
	// Values go in before the cleaning, which then also checks those that became part of a link.
	clean := bluemonday.UGCPolicy().Sanitize(strings.NewReplacer(values...).Replace(string(rendered)))
	return rich(strings.TrimRight(plain.String()+text[copied:], " \n"), strings.NewReplacer(tables...).Replace(clean))
}
