// Package display turns results, plans and errors into what a notebook or a terminal shows.
//
// A shared notebook opens untrusted, and loses its style sheets and scripts. So the
// HTML carries its meaning in its markup, and is styled inline with translucent tints
// and no text colour, which suits light and dark themes alike.
package display

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/backend"
)

// Bundle is one output in each of its MIME types.
type Bundle map[string]any

const (
	plainType = "text/plain"
	htmlType  = "text/html"
)

// Text returns the plain text that every bundle has.
func (b Bundle) Text() string {
	text, _ := b[plainType].(string)
	return text
}

const (
	monospace = "font-family:ui-monospace,SFMono-Regular,Menlo,Consolas,monospace;"
	muted     = "color:#888;"
	hairline  = "1px solid rgba(128,128,128,0.25)"
	footnote  = muted + "font-size:12px;"
)

// rich pairs text with markup, in which dollar signs are kept from being typeset as mathematics.
func rich(text, markup string) Bundle {
	const wrapper = `<div class="matchbook mathjax_ignore tex2jax_ignore">`
	return Bundle{plainType: text, htmlType: wrapper + markup + "</div>"}
}

// div puts markup, as it is, in a block with an inline style.
func div(style, markup string) string {
	return `<div style="` + style + `">` + markup + "</div>"
}

// styled returns text, escaped, in an element with an inline style.
func styled(tag, style, text string) string {
	return fmt.Sprintf(`<%s style="%s">%s</%[1]s>`, tag, style, html.EscapeString(text))
}

// Result shows the outcome of a statement, or returns nil if there is nothing to show.
func Result(r *backend.Result, settings backend.Display) Bundle {
	switch {
	case settings.TSV && r.HasRows():
		return Bundle{plainType: tsv(r, settings)}
	case settings.TSV:
		return nil
	case r.Explanation != nil:
		bundle := Explanation(r.Explanation)
		bundle[plainType] = r.TSV()
		return bundle
	case r.HasRows():
		plain, scrolling := tablesOf(r, backend.Readable, settings)
		return rich(plain.text(), scrolling.html())
	case r.Confirmation != "":
		notes := append([]string{r.Confirmation}, timingNotes(r)...)
		return rich(r.Confirmation, styled("div", footnote, footerText(r, notes)))
	default:
		return nil
	}
}

// timingNotes says how long a statement took, and which pinned rows spared it work.
func timingNotes(r *backend.Result) []string {
	if len(r.Pinned) == 0 {
		return []string{duration(r.Elapsed)}
	}
	return []string{duration(r.Elapsed), "read pinned " + strings.Join(r.Pinned, ", ")}
}

// footerText joins the notes of a footer, and ends them with the engine that answered.
func footerText(r *backend.Result, notes []string) string {
	if r.Engine != "" {
		notes = append(notes, r.Engine)
	}
	return strings.Join(notes, " · ")
}

func duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return strconv.FormatFloat(d.Seconds()*1000, 'f', 1, 64) + " ms"
	case d < time.Second:
		return strconv.FormatInt(d.Milliseconds(), 10) + " ms"
	default:
		return strconv.FormatFloat(d.Seconds(), 'f', 2, 64) + " s"
	}
}
