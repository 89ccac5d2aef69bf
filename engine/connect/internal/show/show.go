// Package show draws rows and schemas as Spark's DataFrames print them, to the character.
package show

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Table is the first rows of a DataFrame, and how they are to be shown.
type Table struct {
	Rows     *source.Memory // has one more than Limit, if there are more
	Limit    int
	Truncate int // the longest value that is shown whole; 0 for any, and for columns that align left
	Vertical bool
	Env      plan.Env
}

// cells returns the names of the columns, and then the values of each row.
func (t Table) cells() [][]string {
	columns := t.Rows.Schema()
	cells := [][]string{slice.Map(columns, func(f types.Field) string { return escapes.Replace(f.Name) })}
	for _, b := range t.Rows.Batches() {
		for i := 0; i < b.Len && len(cells) <= t.Limit; i++ {
			row := make([]string, len(columns))
			for c, value := range b.Row(i) {
				row[c] = t.shortened(escapes.Replace(cast.ValidUTF8(spell(value, columns[c].Type, t.Env))))
			}
			cells = append(cells, row)
		}
	}
	return cells
}

var escapes = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// shortened counts as Java does, in units of UTF-16.
func (t Table) shortened(text string) string {
	const ellipsis = "..."
	if t.Truncate <= 0 || len(text) <= t.Truncate {
		return text
	}
	units := utf16.Encode([]rune(text))
	switch {
	case len(units) <= t.Truncate:
		return text
	case t.Truncate <= len(ellipsis):
		return string(utf16.Decode(units[:t.Truncate]))
	default:
		return string(utf16.Decode(units[:t.Truncate-len(ellipsis)])) + ellipsis
	}
}

func (t Table) footer() string {
	if t.Rows.Len() <= t.Limit {
		return ""
	}
	if t.Limit == 1 {
		return "only showing top 1 row"
	}
	return fmt.Sprintf("only showing top %d rows", t.Limit)
}

// leastWidth is that of a column, however short its values.
const leastWidth = 3

// Text returns what df.show() prints.
func Text(t Table) string {
	if t.Vertical {
		return vertical(t)
	}
	cells := t.cells()
	widths := slices.Repeat([]int{leastWidth}, len(cells[0]))
	for _, row := range cells {
		for c, cell := range row {
			widths[c] = max(widths[c], widthOf(cell))
		}
	}
	dashes := slice.Map(widths, func(width int) string { return strings.Repeat("-", width) })
	rule := "+" + strings.Join(dashes, "+") + "+\n"

	var b strings.Builder
	b.WriteString(rule)
	for r, row := range cells {
		for c, cell := range row {
			row[c] = cell + padding(cell, widths[c])
			if t.Truncate > 0 {
				row[c] = padding(cell, widths[c]) + cell
			}
		}
		b.WriteString("|" + strings.Join(row, "|") + "|\n")
		if r == 0 {
			b.WriteString(rule)
		}
	}
	return b.String() + rule + t.footer()
}

func vertical(t Table) string {
	cells := t.cells()
	names, rows := cells[0], cells[1:]
	if len(rows) == 0 && t.footer() == "" {
		return "(0 rows)"
	}
	nameWidth, valueWidth := widest(names), leastWidth
	for _, row := range rows {
		valueWidth = max(valueWidth, widest(row))
	}

	var b strings.Builder
	for r, row := range rows {
		heading := fmt.Sprint("-RECORD ", r)
		b.WriteString(heading + strings.Repeat("-", max(0, nameWidth+valueWidth+len("  |  ")-len(heading))) + "\n")
		for c, cell := range row {
			fmt.Fprintf(&b, " %s%s | %s%s \n", names[c], padding(names[c], nameWidth), cell, padding(cell, valueWidth))
		}
	}
	return b.String() + t.footer()
}

// HTML returns what a notebook shows of a DataFrame, where spark.sql.repl.eagerEval.enabled is set.
func HTML(t Table) string {
	var b strings.Builder
	b.WriteString("<table border='1'>\n")
	tag := "th"
	for _, row := range t.cells() {
		joined := strings.Join(slice.Map(row, html.EscapeString), "</"+tag+"><"+tag+">")
		fmt.Fprintf(&b, "<tr><%s>%s</%[1]s></tr>\n", tag, joined)
		tag = "td"
	}
	b.WriteString("</table>\n")
	if footer := t.footer(); footer != "" {
		b.WriteString(footer + "\n")
	}
	return b.String()
}

func padding(text string, width int) string { return strings.Repeat(" ", width-widthOf(text)) }

func widest(texts []string) int {
	width := leastWidth
	for _, text := range texts {
		width = max(width, widthOf(text))
	}
	return width
}

// fullWidth is the characters that Spark takes to fill two places.
var fullWidth = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x1100, Hi: 0x115F, Stride: 1}, {Lo: 0x2E80, Hi: 0xA4CF, Stride: 1}, {Lo: 0xAC00, Hi: 0xD7A3, Stride: 1},
	{Lo: 0xF900, Hi: 0xFAFF, Stride: 1}, {Lo: 0xFE10, Hi: 0xFE19, Stride: 1}, {Lo: 0xFE30, Hi: 0xFE6F, Stride: 1},
	{Lo: 0xFF00, Hi: 0xFF60, Stride: 1}, {Lo: 0xFFE0, Hi: 0xFFE6, Stride: 1},
}}

func widthOf(text string) (width int) {
	for _, r := range text {
		width += utf16.RuneLen(r)
		if r > unicode.MaxLatin1 && unicode.Is(fullWidth, r) {
			width++
		}
	}
	return width
}
