package chart

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// placeByValue sets each x to its number or its time, and to NaN if it has none.
func placeByValue(data []datum, scale Scale) {
	for i, d := range data {
		data[i].x = math.NaN()
		if scale == Times {
			if t, ok := parseTime(d.X); ok {
				data[i].x = float64(t.UnixMilli())
			}
		} else if n, err := strconv.ParseFloat(d.X, 64); err == nil {
			data[i].x = n
		}
	}
}

func placeByCategory(data []datum, c categories) {
	for i, position := range c.positions {
		data[i].x = float64(position)
	}
}

// scale returns what the values of x are. Text that spells times, such as 2025-03, counts as those.
func (c Chart) scale() Scale {
	isOtherText := func(p Point) bool {
		_, isTime := parseTime(p.X)
		return !isTime
	}
	if c.XScale == Names && !slices.ContainsFunc(c.Points, isOtherText) {
		return Times
	}
	return c.XScale
}

// compactDate matches 202503 and 20250331.
var compactDate = regexp.MustCompile(`^((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?$`)

// withNumbersAsPeriods reads an x of numbers as what they stand for, if they are not amounts:
// dates without their hyphens, or weeks or months that were asked for in an order that runs over the end of a year.
func (c Chart) withNumbersAsPeriods() Chart {
	points := slices.Clone(c.Points)
	var labels []string
	areDates := true
	for i, p := range points {
		labels = append(labels, p.X)
		areDates = areDates && compactDate.MatchString(p.X)
		if areDates {
			points[i].X = strings.TrimSuffix(compactDate.ReplaceAllString(p.X, "$1-$2-$3"), "-")
		}
	}
	if areDates {
		c.Points = points
		c.XScale = Names
		return c
	}

	const mostWeeks = 53
	labels = slices.Compact(labels)
	order := byNumber(labels)
	isCycle := c.Ordered && order != nil && len(labels) > 2 && order.wrapsAround(labels) &&
		order[slices.MaxFunc(labels, order.compare)][0] <= mostWeeks
	if isCycle {
		c.XScale = Names
	}
	return c
}

func sortByPlace(data []datum) {
	slices.SortStableFunc(data, func(a, b datum) int { return cmp.Or(cmp.Compare(a.x, b.x), a.series-b.series) })
}

// places returns the distinct values of x in sorted data.
func places(data []datum) (xs []float64) {
	for _, d := range data {
		xs = append(xs, d.x)
	}
	return slices.Compact(xs)
}

// gapsBetween returns the distances from each of some sorted values to the next.
func gapsBetween(xs []float64) (gaps []float64) {
	for i := 1; i < len(xs); i++ {
		gaps = append(gaps, xs[i]-xs[i-1])
	}
	return gaps
}

func leastGap(xs []float64) float64 { return slices.Min(append(gapsBetween(xs), math.Inf(1))) }

// countRepeats returns how many of some sorted data have the place and the series of the one before.
func countRepeats(data []datum) (repeats int) {
	for i := 1; i < len(data); i++ {
		if data[i].x == data[i-1].x && data[i].series == data[i-1].series {
			repeats++
		}
	}
	return repeats
}

// valueAxis returns the axis of an x that is placed by value, with a margin at each end.
func (f *Figure) valueAxis(margin float64, stop ends) axis {
	c := f.chart
	xs := extentOf(f.data, func(d datum) float64 { return d.x })
	var a axis
	if c.scale() == Times {
		var times []time.Time
		for _, d := range f.data {
			times = append(times, timeAt(d.x))
		}
		grain := grainOf(times)
		if len(places(f.data)) == 1 && grain.months > 0 && c.XScale == Times {
			grain = daily // one date does not show that they are monthly
		}
		a = fitAcross(f.width, func(steps int) axis { return timeAxis(c.X, xs.interval, grain, steps) })
	} else {
		a = fitAcross(f.width, func(steps int) axis { return numberAxis(c.X, xs, c.LogX, steps, stop) })
	}
	a.cover(xs.low - margin)
	a.cover(xs.high + margin)
	return a
}

// stacks are the heights reached so far at each x, above zero and below it.
type stacks map[stackKey]float64

type stackKey struct {
	x          float64
	isNegative bool
}

// add puts a value on its stack, and returns where it begins and ends.
func (s stacks) add(x, value float64) (base, top float64) {
	key := stackKey{x, value < 0}
	base = s[key]
	s[key] = base + value
	return base, base + value
}

// heights returns the extent of the marks, down to the baseline if it is wanted.
func (f *Figure) heights(fromBaseline bool) extent {
	heights := extentOf(f.marks, func(m mark) float64 { return m.y })
	switch {
	case !fromBaseline:
	case f.chart.LogY:
		heights.low /= 1.5 // the least value still gets a bar
	case heights.magnitude() == 0:
		heights.high = 1
	default:
		heights.cover(0)
	}
	return heights
}

// measureAxis returns the axis of y.
func (f *Figure) measureAxis(fromBaseline bool, steps int) axis {
	title := f.chart.Y
	if f.chart.Stacked && len(f.legend.labels) > 1 {
		title += " (stacked)"
	}
	return numberAxis(title, f.heights(fromBaseline), f.chart.LogY, steps, atTicks)
}

// measureUp makes the axis of y the one that runs up.
func (f *Figure) measureUp(fromBaseline bool) {
	f.up = f.measureAxis(fromBaseline, stepsUp)
	f.standOn(f.up)
}

// standOn raises the marks to the lower end of a log scale, which has no zero.
func (f *Figure) standOn(measure axis) {
	if measure.isLog {
		for i := range f.marks {
			f.marks[i].y2 = measure.low
		}
	}
}
