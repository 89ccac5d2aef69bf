package chart

import (
	"math"
	"slices"
)

// The size of a heatmap's cells, in pixels. They shrink when they are many.
const (
	cellWidth  = 64
	cellHeight = 26
	cellShare  = 0.96
)

func (f *Figure) layOutHeatmap() error {
	c := f.chart
	columns := c.categorize(xOf, seriesOf, false)
	rows := c.categorize(seriesOf, xOf, false)
	columns.showEmptyPeriods()
	rows.showEmptyPeriods()
	if len(rows.labels) > maxBars {
		return unreadable("This heatmap has %d rows, and only %d can each have a label.", len(rows.labels), maxBars).
			WithHint("Group them, or swap x= and y=.")
	}
	data := make([]datum, len(c.Points))
	for i, p := range c.Points {
		data[i] = datum{Point: p, x: float64(columns.positions[i]), series: rows.positions[i]}
	}
	sortByPlace(data)
	if countRepeats(data) > 0 {
		return unreadable("Several rows fall in one cell of this heatmap.").
			WithHint("Group them by the columns that are x and y.")
	}
	f.keepDrawable(data)
	if f.IsEmpty() {
		return nil
	}

	f.up = rows.axis(c.Series)
	f.up.isFlipped = true
	f.height = float64(max(rowHeight*len(rows.labels), min(2*usualHeight, cellHeight*len(rows.labels))))
	f.width = min(f.width, float64(cellWidth*max(2, len(columns.labels))))
	f.narrowBeside(f.up)
	f.across = columns.axis(c.X)
	f.across.slantToFit(f.width)
	f.markCells(f.width / float64(len(columns.labels)))
	return nil
}

// markCells colours each cell, and writes its value in it if they all have room.
func (f *Figure) markCells(width float64) {
	bands := shadesOf(f.chart.Y, extentOf(f.data, func(d datum) float64 { return d.Y }), f.chart.LogY)
	f.legend = bands.legend
	caption := f.captionWithin(width)

	const half = cellShare / 2
	for _, d := range f.data {
		row := float64(d.series)
		m := mark{x: d.x - half, x2: d.x + half, y: row - half, y2: row + half}
		m.colour = bands.of(d.Y)
		m.tooltip = f.tooltip(d)
		if caption != nil {
			m.caption = caption(d.Y)
			m.ink = bands.colours[m.colour].ink()
		}
		f.marks = append(f.marks, m)
	}
}

// captionWithin returns the most exact way to spell values in which all have room, or nil if there is none.
func (f *Figure) captionWithin(width float64) func(float64) string {
	whole := func(n float64) string {
		if math.Abs(n) >= 100 {
			return spell(math.Round(n))
		}
		return spell(inThreeDigits(n))
	}
	short := func(n float64) string { return spellShort(inThreeDigits(n)) }
	for _, caption := range []func(float64) string{spell, whole, short} {
		overflows := func(d datum) bool { return textWidth(caption(d.Y))+labelGap/2 > width }
		if !slices.ContainsFunc(f.data, overflows) {
			return caption
		}
	}
	return nil
}
