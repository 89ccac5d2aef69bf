package display

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/rivo/uniseg"
)

// ChartKind is how points are drawn.
type ChartKind string

// The kinds of chart.
const (
	Bar       ChartKind = "bar"
	Line      ChartKind = "line"
	Area      ChartKind = "area"
	Scatter   ChartKind = "scatter"
	Histogram ChartKind = "histogram"
)

// ChartKinds lists them all.
var ChartKinds = []ChartKind{Bar, Line, Area, Scatter, Histogram}

// Scale is what a chart's x axis measures. Its values are Vega-Lite's.
type Scale string

// Categories keep the order of the rows.
const (
	Categories Scale = "nominal"
	Numbers    Scale = "quantitative"
	Times      Scale = "temporal"
)

// Chart is points to draw. X, Y and Color are titles; without a Color there is one series.
type Chart struct {
	Kind        ChartKind
	X, Y, Color string
	Scale       Scale
	BinWidth    float64 // of a Histogram, whose points are the starts of bins
	Points      []Point
}

// Point is one mark. Its X is a number, or milliseconds in UTC; among Categories only its Label counts.
type Point struct {
	Label, Series string
	X, Y          float64
}

// RoundStep returns the least of 1, 2 or 5 times a power of ten that is at least step.
func RoundStep(step float64) float64 {
	if step <= 0 || math.IsInf(step, 0) {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= step {
			return multiple * power
		}
	}
	return 10 * power
}

// Plot draws a chart three ways: Vega-Lite for JupyterLab, SVG for exported notebooks, and text.
// There is no HTML, which JupyterLab would show in their place.
func Plot(c Chart) Bundle {
	if len(c.Points) == 0 {
		return notice("There is nothing to draw.")
	}
	laid := c.layOut()
	return Bundle{
		"application/vnd.vegalite.v5+json": c.vegaLite(laid.series),
		"image/svg+xml":                    laid.svg(),
		plainType:                          laid.text(),
	}
}

type object = map[string]any

var palette = []string{
	"#4c78a8", "#f58518", "#54a24b", "#e45756", "#72b7b2", "#b279a2", "#eeca3b", "#ff9da6", "#9d755d", "#bab0ac",
}

// vegaLite names its own fields, since Vega-Lite would read the dots and brackets in a column's name.
func (c Chart) vegaLite(series []string) object {
	values := make([]object, len(c.Points))
	for i, p := range c.Points {
		values[i] = object{"x": p.X, "y": p.Y, "series": p.Series}
		if c.Scale == Categories {
			values[i]["x"] = p.Label
		} else if c.Kind == Histogram {
			values[i]["end"] = p.X + c.BinWidth
		}
	}

	return object{
		"$schema":  "https://vega.github.io/schema/vega-lite/v5.json",
		"width":    plotWidth,
		"height":   plotHeight,
		"data":     object{"values": values},
		"mark":     c.vegaLiteMark(),
		"encoding": c.vegaLiteEncoding(series),
	}
}

func (c Chart) vegaLiteEncoding(series []string) object {
	x := object{"field": "x", "type": c.Scale, "title": c.X}
	y := object{"field": "y", "type": Numbers, "title": c.Y}
	encoding := object{"x": x, "y": y}
	switch {
	case c.Kind == Histogram:
		x["bin"] = object{"binned": true}
		encoding["x2"] = object{"field": "end"}
	case c.Scale == Categories:
		x["sort"] = nil
		x["axis"] = object{"labelAngle": -30, "labelOverlap": true}
	case c.Scale == Times:
		x["scale"] = object{"type": "utc"}
	default:
		x["scale"] = object{"zero": false}
	}

	if c.Kind == Area {
		y["stack"] = nil
	}
	if c.Color != "" {
		scale := object{"domain": series, "range": palette}
		encoding["color"] = object{"field": "series", "type": Categories, "title": c.Color, "scale": scale}
	}
	return encoding
}

func (c Chart) vegaLiteMark() object {
	mark := map[ChartKind]object{
		Bar:       {"type": "bar"},
		Histogram: {"type": "bar"},
		Line:      {"type": "line"},
		Area:      {"type": "area", "opacity": 0.6},
		Scatter:   {"type": "circle"},
	}[c.Kind]
	mark["tooltip"] = true
	return mark
}

// layout is a chart with each mark placed, and bars stacked.
type layout struct {
	Chart
	marks          []mark
	series, labels []string
	xs, ys         interval
}

type mark struct {
	Point
	series    int
	base, top float64
}

type interval struct{ low, high float64 }

func (i *interval) cover(values ...float64) {
	i.low, i.high = min(i.low, slices.Min(values)), max(i.high, slices.Max(values))
}

// share returns how far along i a value lies.
func (i interval) share(value float64) float64 {
	if i.high == i.low {
		return 0.5
	}
	return (value - i.low) / (i.high - i.low)
}

func (c Chart) hasBars() bool { return c.Kind == Bar || c.Kind == Histogram }

func (c Chart) layOut() layout {
	l := layout{Chart: c, xs: interval{math.Inf(1), math.Inf(-1)}}
	labelAt, seriesAt := numbering(&l.labels), numbering(&l.series)
	type stack struct {
		x        float64
		negative bool
	}
	heights := map[stack]float64{}

	for _, p := range c.Points {
		m := mark{Point: p, series: seriesAt(p.Series), top: p.Y}
		if c.Scale == Categories {
			m.X = float64(labelAt(p.Label))
			l.xs.cover(m.X-0.5, m.X+0.5)
		}
		if c.hasBars() {
			at := stack{m.X, p.Y < 0}
			m.base, m.top = heights[at], heights[at]+p.Y
			heights[at] = m.top
		}
		l.xs.cover(m.X, m.X+c.BinWidth)
		l.ys.cover(m.top)
		l.marks = append(l.marks, m)
	}
	slices.SortStableFunc(l.marks, func(a, b mark) int { return cmp.Compare(a.X, b.X) })
	return l
}

// numbering returns what gives each name a position in names, adding it if it is new.
func numbering(names *[]string) func(string) int {
	positions := map[string]int{}
	return func(name string) int {
		if _, known := positions[name]; !known {
			positions[name] = len(*names)
			*names = append(*names, name)
		}
		return positions[name]
	}
}

const (
	textBars      = 40
	textBarLength = 40
)

// text draws every kind of chart as bars, of evenly spaced marks if there are many.
func (l layout) text() string {
	var labels, bars []string
	width := 0
	for i := 0; i < len(l.marks); i += (len(l.marks)-1)/textBars + 1 {
		m := l.marks[i]
		if l.Kind == Histogram {
			m.Label = figure(m.X) + " to " + figure(m.X+l.BinWidth)
		}
		label := shorten(oneLine(strings.TrimSpace(m.Label+" "+m.Series)), maxTypeWidth)
		length := math.Round(textBarLength * math.Abs(m.Y) / max(l.ys.high, -l.ys.low, math.SmallestNonzeroFloat64))
		labels = append(labels, label)
		bars = append(bars, strings.Repeat("█", int(length))+" "+figure(m.Y))
		width = max(width, uniseg.StringWidth(label))
	}

	lines := []string{fmt.Sprintf("%s by %s", oneLine(l.Y), oneLine(l.X))}
	for i, label := range labels {
		lines = append(lines, label+strings.Repeat(" ", width-uniseg.StringWidth(label))+" │"+bars[i])
	}
	if len(labels) < len(l.marks) {
		lines = append(lines, fmt.Sprintf("%d of %s", len(labels), english.Plural(len(l.marks), "point", "")))
	}
	return strings.Join(lines, "\n")
}

// figure spells a number without the noise in its last digits.
func figure(n float64) string { return strconv.FormatFloat(n, 'g', 10, 64) }
