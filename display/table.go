package display

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"

	"matchbook/engine/backend"
	"matchbook/engine/types"
)

// The widest that a value is shown, in columns of a terminal. The rest becomes an ellipsis.
const (
	maxTextWidth = 120
	maxHTMLWidth = 4000
	maxTypeWidth = 40
)

// maxUnwrapped is the longest value, in bytes, that is never broken across lines: a date must not be.
const maxUnwrapped = 48

var visibleControls = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\x1b", `\e`)

// table is the part of a result that is shown.
type table struct {
	columns []types.Field
	rows    [][]backend.Cell
	inView  int    // the rows that are seen without scrolling; 0 for all
	extent  string // how many rows it shows, of how many
	footer  string
}

// bytesPerRow is the room that a table has for each row that it may show. One of many columns, or of long values,
// stops sooner, or its notebook would be slow to save and to open.
const bytesPerRow = 4 << 10

// cellMarkup is about how many bytes of HTML surround a value.
const cellMarkup = 90

// Whatever their size, a table shows this many rows if it may.
const leastRows = 100

func newTable(r *backend.Result, notation backend.Notation, limit int) table {
	t := table{columns: r.Columns}
	room := int64(limit) * bytesPerRow
	for row := range r.Cells(notation) {
		if len(t.rows) == limit || room < 0 && len(t.rows) >= leastRows {
			break
		}
		t.rows = append(t.rows, slices.Clone(row))
		for _, value := range row {
			room -= int64(cellMarkup + min(len(value.Text), maxHTMLWidth))
		}
	}
	t.extent = extent(r, len(t.rows))
	t.footer = footer(r, t.extent)
	return t
}

// maxBoundedRows is the most that a table shows of a result whose statement said how many rows it wants.
const maxBoundedRows = 5000

// tablesOf returns what plain text shows of a result, and what HTML does, in which the reader can scroll.
func tablesOf(r *backend.Result, notation backend.Notation, settings backend.Display) (plain, scrolling table) {
	rows := settings.Rows
	if r.Bounded {
		rows = max(rows, maxBoundedRows)
	}
	plain = newTable(r, notation, rows)
	scrolling = plain
	if settings.ScrollRows > rows {
		scrolling = newTable(r, notation, settings.ScrollRows)
	}
	if settings.ScrollRows > 0 && (!r.Bounded || r.Len() > leastRows) {
		scrolling.inView = settings.Rows
	}
	return plain, scrolling
}

func extent(r *backend.Result, shown int) string {
	all := english.Plural(r.Len(), "row", "")
	if r.Partial {
		all = "at least " + all
	} else if shown == r.Len() {
		return all
	}
	return fmt.Sprintf("first %s of %s · SET matchbook.display.rows for more", humanize.Comma(int64(shown)), all)
}

func footer(r *backend.Result, extent string) string {
	notes := append([]string{extent}, timingNotes(r)...)
	switch {
	case r.Partial && r.Name != "":
		notes = append(notes, "stopped early; "+r.Name+" is kept as its plan")
	case r.Partial:
		notes = append(notes, "stopped early")
	case r.Name != "":
		notes = append(notes, r.Name)
	}
	return footerText(r, notes)
}

// The heights of a table's header and of one line below it, in pixels.
const (
	headerHeight = 38
	rowHeight    = 21
)

// stickyHeader stays in view as the rows scroll. An untrusted notebook drops it, and the header scrolls with them.
const stickyHeader = "position:sticky;top:0;background:var(--jp-layout-color0,Canvas);"

func (t table) scrolls() bool { return t.inView > 0 && len(t.rows) > t.inView }

func (t table) html() string {
	const cell = "padding:3px 12px;vertical-align:top;"
	var b strings.Builder
	const style = "border-collapse:collapse;table-layout:auto;margin:0;font-size:13px"
	frame, header, footer := "overflow:auto", "", t.footer
	if t.scrolls() {
		// Half a row shows at the edge, which tells that there are more.
		frame += fmt.Sprintf(";max-height:%dpx", headerHeight+t.inView*rowHeight+rowHeight/2)
		frame += ";display:inline-block;vertical-align:top;max-width:100%;border-bottom:" + hairline
		header = stickyHeader
		footer = "↕ " + footer
	}
	fmt.Fprintf(&b, `<div style="%s"><table style="%s"%s>`, frame, style, t.sortHandlers())
	fmt.Fprintf(&b, `<thead style="%s"><tr>`, header)
	for c, column := range t.columns {
		fmt.Fprintf(&b, `<th style="%s"%s title="%s">%s<small></small><br>%s</th>`,
			cell+alignment(column)+"white-space:pre;border-bottom:2px solid rgba(128,128,128,0.45)",
			t.ranks(c), html.EscapeString(column.Type.String()), html.EscapeString(column.Name),
			styled("span", muted+"font-weight:normal;font-size:11px", shorten(column.Type.String(), maxTypeWidth)))
	}

	b.WriteString("</tr></thead><tbody>")
	for _, row := range t.rows {
		b.WriteString("<tr>")
		for c, value := range row {
			content := html.EscapeString(shorten(value.Text, maxHTMLWidth))
			if value.Null {
				content = styled("i", muted+"font-size:11px", "NULL")
			}
			if len(value.Text) > maxUnwrapped {
				const wrapped = "white-space:pre-wrap;overflow-wrap:anywhere;" +
					"min-width:24em;max-width:60em;max-height:12em;overflow:auto"
				content = div(wrapped, content)
			}
			fmt.Fprintf(&b, `<td style="%s">%s</td>`, cell+alignment(t.columns[c])+"white-space:pre", content)
		}
		b.WriteString("</tr>")
	}

	// The empty elements are where sorting leaves its marks.
	b.WriteString("</tbody></table></div>")
	b.WriteString(div(footnote+"margin-top:4px", html.EscapeString(footer)+"<span></span>"))
	return b.String()
}

func alignment(column types.Field) string {
	if column.Type.IsNumeric() {
		return "text-align:right;"
	}
	return "text-align:left;"
}

func (t table) text() string {
	const headerLines = 2
	lines := make([][]string, headerLines, headerLines+len(t.rows))
	for _, column := range t.columns {
		lines[0] = append(lines[0], oneLine(column.Name))
		lines[1] = append(lines[1], shorten(oneLine(column.Type.String()), maxTypeWidth))
	}
	for _, row := range t.rows {
		line := make([]string, len(row))
		for c, value := range row {
			line[c] = oneLine(value.Text)
			if !value.Null && value.Text == "NULL" {
				line[c] = "'NULL'"
			}
		}
		lines = append(lines, line)
	}

	widths := make([]int, len(t.columns))
	for _, line := range lines {
		for c, text := range line {
			widths[c] = max(widths[c], uniseg.StringWidth(text))
		}
	}
	rules := make([]string, len(widths))
	for c, width := range widths {
		rules[c] = strings.Repeat("─", width)
	}

	var b strings.Builder
	for i, line := range lines {
		b.WriteString(t.textLine(line, widths) + "\n")
		if i == headerLines-1 {
			b.WriteString(strings.Join(rules, "─┼─") + "\n")
		}
	}
	return b.String() + t.footer
}

func (t table) textLine(line []string, widths []int) string {
	padded := make([]string, len(line))
	for c, text := range line {
		padding := strings.Repeat(" ", widths[c]-uniseg.StringWidth(text))
		padded[c] = text + padding
		if t.columns[c].Type.IsNumeric() {
			padded[c] = padding + text
		}
	}
	return strings.TrimRight(strings.Join(padded, " │ "), " ")
}

func oneLine(text string) string { return visibleControls.Replace(shorten(text, maxTextWidth)) }

func shorten(text string, width int) string {
	if len(text) <= width {
		return text
	}
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		width -= max(1, graphemes.Width())
		if width < 0 {
			end, _ := graphemes.Positions()
			return text[:end] + "…"
		}
	}
	return text
}
