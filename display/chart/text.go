package chart

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
)

const (
	maxTextBars   = 60
	textBarLength = 40 // in characters
)

// Text returns the figure for a terminal. Every kind is drawn as bars, of evenly spaced points if there are many.
func (f *Figure) Text() string {
	values := extentOf(f.data, func(d datum) float64 { return d.Y })
	var labels, bars []string
	for i := 0; i < len(f.data); i += (len(f.data)-1)/maxTextBars + 1 {
		d := f.data[i]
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
		lines = append(lines, fmt.Sprintf("%d of %s", len(labels), english.Plural(len(f.data), "point", "")))
	}
	return strings.Join(lines, "\n")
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
