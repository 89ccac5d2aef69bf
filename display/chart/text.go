package chart

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
)

const (
	maxTextBars   = 60
	textBarLength = 40 // in characters
)

// Text returns the figure for a terminal. Every kind is drawn as bars.
func (f *Figure) Text() string {
	values := extentOf(f.data, func(d datum) float64 { return d.Y })
	var labels, bars []string
	for _, d := range f.textData() {
		labels = append(labels, strings.TrimSpace(d.X+" "+d.Series))
		bars = append(bars, f.textBar(d.Y, values.interval)+" "+spell(d.Y))
	}
	labels = abbreviate(labels)
	width := 0
	for _, label := range labels {
		width = max(width, uniseg.StringWidth(label))
	}

	var lines []string
	for _, line := range append([]string{f.chart.Title}, f.notes...) {
		if line != "" {
			lines = append(lines, heading(line))
		}
	}
	subject := heading(f.chart.Y) + " by " + heading(cmp.Or(f.chart.X, f.chart.Series))
	if f.chart.LogY {
		subject += " (log scale)"
	}
	lines = append(lines, subject)
	for i, label := range labels {
		lines = append(lines, label+strings.Repeat(" ", width-uniseg.StringWidth(label))+" │"+bars[i])
	}
	if len(labels) < len(f.data) {
		all := english.Plural(len(f.data), "point", "")
		lines = append(lines, fmt.Sprintf("%d of %s: the largest of each stretch", len(labels), all))
	}
	return strings.Join(lines, "\n")
}

// textData returns all the bars of a bar chart or a histogram, up to as many as it can label.
// Of other charts it divides a long x into stretches, and returns the largest value that each series has in each.
func (f *Figure) textData() (shown []datum) {
	if len(f.data) <= maxTextBars || f.shape == boxes && len(f.data) <= maxBars {
		return f.data
	}
	series := 1 + slices.MaxFunc(f.data, func(a, b datum) int { return a.series - b.series }).series
	stretches := max(1, maxTextBars/series)
	for stretch := range slices.Chunk(f.data, (len(f.data)-1)/stretches+1) {
		largest := map[int]datum{}
		for _, d := range stretch {
			if other, ok := largest[d.series]; !ok || math.Abs(d.Y) > math.Abs(other.Y) {
				largest[d.series] = d
			}
		}
		shown = slices.AppendSeq(shown, maps.Values(largest))
	}
	sortByPlace(shown)
	return shown
}

// textBar shades the bar of a negative value, as all run the same way.
func (f *Figure) textBar(value float64, values interval) string {
	share := math.Abs(value) / max(values.magnitude(), 1/largest)
	if f.chart.LogY {
		share = axis{interval: interval{values.low / 10, values.high}, isLog: true}.share(value)
	}
	block := "█"
	if value < 0 {
		block = "░"
	}
	return strings.Repeat(block, int(math.Round(textBarLength*share)))
}
