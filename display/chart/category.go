package chart

import (
	"slices"
	"time"
)

// categories are the labels of one part of the points, in the order in which they are drawn.
type categories struct {
	labels    []string
	positions []int // by point
	isNatural bool  // the labels tell their order, and are in it
}

// part is one of a point's two labels.
type part func(Point) string

func xOf(p Point) string      { return p.X }
func seriesOf(p Point) string { return p.Series }

// categorize puts the labels of a part in their natural order, unless they have none or the query asked for another.
// With apart, points that are alike in both parts each get a category of their own.
func (c Chart) categorize(labelOf, otherOf part, apart bool) categories {
	type category struct {
		label  string
		repeat int
	}
	var found []category
	isFound := map[category]bool{}
	ofPoint := make([]category, len(c.Points))
	repeats := map[[2]string]int{}
	for i, p := range c.Points {
		label, other := labelOf(p), otherOf(p)
		ofPoint[i] = category{label, repeats[[2]string{label, other}]}
		if apart {
			repeats[[2]string{label, other}]++
		}
		if !isFound[ofPoint[i]] {
			isFound[ofPoint[i]] = true
			found = append(found, ofPoint[i])
		}
	}

	labelsOf := func() (labels []string) {
		for _, f := range found {
			labels = append(labels, f.label)
		}
		return labels
	}
	order := naturalOrder(labelsOf())
	isNatural := order != nil && !c.keepsItsOrder(order, labelOf, otherOf)
	if isNatural {
		slices.SortStableFunc(found, func(a, b category) int { return order.compare(a.label, b.label) })
	}

	positionOf := map[category]int{}
	for position, f := range found {
		positionOf[f] = position
	}
	positions := make([]int, len(c.Points))
	for i, f := range ofPoint {
		positions[i] = positionOf[f]
	}
	return categories{labels: labelsOf(), positions: positions, isNatural: isNatural}
}

// keepsItsOrder reports whether the query asked for an order of the labels that is to win over their natural one.
func (c Chart) keepsItsOrder(natural ranking, labelOf, otherOf part) bool {
	if !c.Ordered {
		return false
	}
	labels, heights := map[string][]string{}, map[string][]float64{}
	for _, p := range c.Points {
		other := otherOf(p)
		labels[other] = append(labels[other], labelOf(p))
		heights[other] = append(heights[other], p.Y)
	}
	for other := range labels {
		if natural.keepsItsOrder(c.Kind, labels[other], heights[other]) {
			return true
		}
	}
	return false
}

// sparsestTimes is how many periods there may be for each that has a value, for the empty ones to be shown.
const sparsestTimes = 8

// showEmptyPeriods adds a category for each day, month or year that is missing among dates in their order.
func (c *categories) showEmptyPeriods() {
	var dates []time.Time
	for _, label := range c.labels {
		date, ok := parseTime(label)
		if !ok || !c.isNatural || len(dates) > 0 && !date.After(dates[len(dates)-1]) {
			return
		}
		dates = append(dates, date)
	}
	if len(dates) < 3 { // which any step would fit
		return
	}

	step := stepOf(dates)
	var labels []string
	moved := make([]int, 0, len(dates))
	for date := dates[0]; len(moved) < len(dates); date = step.after(date) {
		if len(labels) > sparsestTimes*len(dates) {
			return
		}
		label := date.Format(time.DateTime)
		if date.Equal(dates[len(moved)]) {
			label = c.labels[len(moved)]
			moved = append(moved, len(labels))
		}
		labels = append(labels, label)
	}
	c.labels = labels
	for i, position := range c.positions {
		c.positions[i] = moved[position]
	}
}

func (c *categories) alphabetize() {
	sorted := slices.Sorted(slices.Values(c.labels))
	for i, position := range c.positions {
		c.positions[i], _ = slices.BinarySearch(sorted, c.labels[position])
	}
	c.labels = sorted
}

// Labels of categories lie flat under the chart if they fit, and are slanted otherwise.
const (
	labelGap    = 8  // the least between flat labels
	slantedStep = 16 // the least from one slanted label to the next
)

// axis returns an axis with a label for each category, at the whole numbers from zero.
func (c categories) axis(title string) axis {
	a := axis{title: title, interval: interval{-0.5, float64(len(c.labels)) - 0.5}}
	for position, label := range abbreviate(shortenDates(c.labels)) {
		a.ticks = append(a.ticks, tick{float64(position), label})
	}
	return a
}

// slantToFit makes room for the labels of an axis that runs across. It leaves some out only as a last resort.
func (a *axis) slantToFit(length float64) {
	if a.fitsFlat(length) {
		return
	}
	a.isSlanted = true
	stride := (len(a.ticks)-1)/int(length/slantedStep) + 1
	var kept []tick
	for i := 0; i < len(a.ticks); i += stride {
		kept = append(kept, a.ticks[i])
	}
	a.ticks = kept
}
