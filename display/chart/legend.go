package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// legend says what colours stand for.
type legend struct {
	title           string
	labels, colours []string
	isShown         bool
}

// palette has colours that can be told apart, on a light page and on a dark one.
var palette = []string{
	"#4c78a8", "#f58518", "#54a24b", "#e45756", "#72b7b2", "#b279a2", "#eeca3b", "#ff9da6", "#9d755d", "#bab0ac",
	"#6a3fc8", "#0b7a66", "#d6219b", "#a3d93b", "#22b8f0", "#a31f2e", "#80801a", "#c5b3ff", "#5c6470", "#ffc38a",
}

// MaxSeries is the most that a chart tells apart by colour.
var MaxSeries = len(palette)

// colourSeries gives each series a colour, and returns the points as data that know theirs.
func (f *Figure) colourSeries() ([]datum, error) {
	c := f.chart
	c.Ordered = false
	series := c.categorize(seriesOf, xOf, false)
	if !series.isNatural && c.Series != "" {
		series.alphabetize() // so that a name has the same colour in every chart of a report
	}
	if len(series.labels) > MaxSeries {
		return nil, unreadable("This chart has %d series, and only %d can be told apart by colour.",
			len(series.labels), MaxSeries).
			WithHint("Keep fewer with WHERE, name the columns with x=, y= and color=, or draw a heatmap.")
	}
	f.legend = legend{
		title:   c.Series,
		labels:  abbreviate(shortenDates(series.labels)),
		colours: palette[:len(series.labels)],
		isShown: c.Series != "" || len(series.labels) > 1,
	}

	data := make([]datum, len(c.Points))
	for i, p := range c.Points {
		data[i] = datum{Point: p, series: series.positions[i]}
	}
	return data, nil
}

type rgb [3]float64

// A heatmap goes from pale at zero, or at its least value, to blue above and orange below.
var (
	pale     = rgb{226, 236, 245}
	positive = rgb{26, 88, 160}
	negative = rgb{190, 76, 8}
)

func (c rgb) towards(other rgb, share float64) rgb {
	for i := range c {
		c[i] += share * (other[i] - c[i])
	}
	return c
}

func (c rgb) String() string { return fmt.Sprintf("#%02x%02x%02x", int(c[0]), int(c[1]), int(c[2])) }

// ink returns the colour of text that can be read on c.
func (c rgb) ink() string {
	if brightness := 0.3*c[0] + 0.59*c[1] + 0.11*c[2]; brightness < 135 {
		return "#ffffff"
	}
	return "#1a1a1a"
}

// shades divide the values of a heatmap into bands, each of one colour.
type shades struct {
	starts  []float64
	colours []rgb
	legend  legend
}

func shadesOf(title string, values extent, log bool) shades {
	scale := numberAxis(title, values, log, stepsAcross, atTicks)
	ticks := scale.ticks
	hasOneValueEach := !log && !values.hasFractions && ticks[1].at-ticks[0].at == 1
	s := shades{legend: legend{title: scale.title, isShown: true}}
	for i, t := range ticks {
		switch {
		case hasOneValueEach:
			s.legend.labels = append(s.legend.labels, t.label)
		case i+1 < len(ticks):
			s.legend.labels = append(s.legend.labels, t.label+" to "+ticks[i+1].label)
		default:
			continue
		}
		s.starts = append(s.starts, t.at)
	}

	below, _ := slices.BinarySearch(s.starts, 0)
	deepest := float64(max(1, below, len(s.starts)-below-1))
	for i := range s.starts {
		colour := pale.towards(positive, float64(i-below)/deepest)
		if i < below {
			colour = pale.towards(negative, math.Abs(float64(i-below))/deepest)
		}
		s.colours = append(s.colours, colour)
		s.legend.colours = append(s.legend.colours, colour.String())
	}
	return s
}

// of returns the band of a value.
func (s shades) of(value float64) int {
	band, isStart := slices.BinarySearchFunc(s.starts, value, cmp.Compare)
	if isStart {
		return band
	}
	return max(0, band-1)
}
