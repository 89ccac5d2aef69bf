package display

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf8"
)

// grid is a small table about a plan, with each cell as text and as markup.
type grid struct {
	titles  []string
	numeric int // how many of the first columns hold numbers
	rows    [][]gridCell
}

type gridCell struct{ text, markup string }

func plainCell(text string) gridCell { return gridCell{text, html.EscapeString(text)} }

func mutedCell(text string) gridCell { return gridCell{text, styled("span", muted, text)} }

func (g *grid) add(cells ...gridCell) { g.rows = append(g.rows, cells) }

func (g *grid) text() string {
	lines := [][]string{g.titles}
	for _, row := range g.rows {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = cell.text
		}
		lines = append(lines, line)
	}

	widths := make([]int, len(g.titles))
	for _, line := range lines {
		for i, text := range line[:len(line)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}

	// The last column may have several lines.
	margin := 0
	for _, width := range widths[:len(widths)-1] {
		margin += width + len("  ")
	}
	continued := strings.NewReplacer("\n", "\n"+strings.Repeat(" ", margin))

	var b strings.Builder
	for _, line := range lines {
		for i, text := range line[:len(line)-1] {
			if i < g.numeric {
				fmt.Fprintf(&b, "%*s  ", widths[i], text)
			} else {
				fmt.Fprintf(&b, "%-*s  ", widths[i], text)
			}
		}
		b.WriteString(continued.Replace(line[len(line)-1]) + "\n")
	}
	return b.String()
}

func (g *grid) html() string {
	var b strings.Builder
	fmt.Fprintf(&b, `<table style="%sborder-collapse:collapse;margin:0;table-layout:auto">`, code)
	fmt.Fprintf(&b, `<tr style="background-color:transparent;border-bottom:%s">`, hairline)
	for i, title := range g.titles {
		b.WriteString(styled("th", g.cellStyle(i)+muted+"font-weight:normal", title))
	}
	for _, row := range g.rows {
		b.WriteString(`</tr><tr style="background-color:transparent">`)
		for i, cell := range row {
			b.WriteString(`<td style="` + g.cellStyle(i) + `">` + cell.markup + "</td>")
		}
	}
	return b.String() + "</tr></table>"
}

func (g *grid) cellStyle(column int) string {
	const common = "padding:1px 8px;white-space:pre;vertical-align:top;"
	switch {
	case column < g.numeric:
		return common + "text-align:right;"
	case column == len(g.titles)-1:
		return common + "text-align:left;width:100%;"
	default:
		return common + "text-align:left;"
	}
}
