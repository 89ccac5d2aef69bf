// Package chart draws points as Vega-Lite, SVG and text.
//
// Order, scales, stacking, ticks and colours are decided once, in a Figure. The three renderers only copy it out,
// so a notebook and its export show the same chart.
package chart

import (
	"math"

	"matchbook/engine/sqlerr"
)

// Kind is how points are drawn.
type Kind string

// The kinds of chart.
const (
	Bar       Kind = "bar"
	Line      Kind = "line"
	Area      Kind = "area"
	Scatter   Kind = "scatter"
	Histogram Kind = "histogram"
	Heatmap   Kind = "heatmap"
)

// Kinds lists them all.
var Kinds = []Kind{Bar, Line, Area, Scatter, Histogram, Heatmap}

// Scale is what the values of x are.
type Scale uint8

// The scales.
const (
	Names Scale = iota
	Numbers
	Times
)

// Chart is points to draw.
type Chart struct {
	Kind  Kind
	Title string
	// X, Y and Series name the parts of a Point. A Heatmap has a row for each series, and shows Y as a colour.
	X, Y, Series string
	Points       []Point

	XScale     Scale
	Ordered    bool    // the order of the points was asked for
	Stacked    bool    // each series lies on those before it
	LogX, LogY bool    // the scale is logarithmic
	BinWidth   float64 // of a Histogram, whose points are the starts of bins; with LogX, both are exponents of ten
	ValueStep  float64 // of which all that was binned is a multiple, such as 1; 0 if there is none
}

// Point is one value. X is as a table spells it, and Y is NaN for NULL.
type Point struct {
	X, Series string
	Y         float64
}

// Figure is a chart with every mark, tick and label placed.
type Figure struct {
	Undrawn int // the points that no scale has a place for

	chart  Chart
	notes  []string
	data   []datum // those that are drawn, in the order of x
	legend legend

	width, height float64 // of the area between the axes, in pixels
	across, up    axis
	shape         shape
	marks         []mark
}

// datum is a Point with its place.
type datum struct {
	Point
	x      float64 // a number, milliseconds in UTC, or the position of a category
	series int
}

// shape is what a figure's marks are drawn as.
type shape uint8

const (
	boxes shape = iota
	dots
	lines
	areas
)

// mark is a box from (x, y) to (x2, y2), or a point at (x, y) whose area reaches down to y2.
type mark struct {
	x, y, x2, y2 float64
	colour       int // its entry in the legend
	run          int // marks of one run are joined
	hasDot       bool
	tooltip      string
	caption, ink string // written inside a box, and in what colour
}

// The usual size of the area between the axes, in pixels.
const (
	usualWidth  = 560
	usualHeight = 280
)

// narrowBeside gives up some of the width to long labels on the left, so that the figure still fits in a cell.
func (f *Figure) narrowBeside(labels axis) {
	const pageWidth, narrowest = 680, 320
	f.width = min(f.width, max(narrowest, math.Round(pageWidth-labels.widestLabel())))
}

// LayOut decides how a chart is drawn. It refuses one that could not be read.
func LayOut(c Chart) (*Figure, error) {
	f := &Figure{chart: c, width: usualWidth, height: usualHeight}
	var err error
	switch c.Kind {
	case Bar:
		err = f.layOutBars()
	case Histogram:
		err = f.layOutHistogram()
	case Heatmap:
		err = f.layOutHeatmap()
	default:
		err = f.layOutPoints()
	}
	return f, err
}

// IsEmpty reports whether there is nothing to draw.
func (f *Figure) IsEmpty() bool { return len(f.data) == 0 }

// AddNote puts a line under the title.
func (f *Figure) AddNote(note string) { f.notes = append(f.notes, note) }

// largest keeps sums and differences of values finite.
const largest = 1e300

// isDrawable reports whether a scale has a place for a value.
func isDrawable(value float64, log bool) bool {
	return math.Abs(value) <= largest && (!log || value >= 1/largest)
}

// keepDrawable makes the figure's data of those that have a place on both scales.
func (f *Figure) keepDrawable(data []datum) {
	for _, d := range data {
		if f.canDraw(d) {
			f.data = append(f.data, d)
		}
	}
	f.Undrawn = len(f.chart.Points) - len(f.data)
}

func (f *Figure) canDraw(d datum) bool {
	isExponent := f.chart.Kind == Histogram
	return isDrawable(d.x, f.chart.LogX && !isExponent) && isDrawable(d.Y, f.chart.LogY)
}

func (f *Figure) tooltip(d datum) string {
	text := f.chart.X + ": " + d.X
	if d.Series != "" {
		text += " · " + d.Series
	}
	return text + " · " + f.chart.Y + ": " + spell(d.Y)
}

func unreadable(format string, args ...any) *sqlerr.Error {
	return sqlerr.New("INVALID_MAGIC_ARGUMENTS", format, args...)
}
