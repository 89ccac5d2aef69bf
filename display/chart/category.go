package chart

import (
	"maps"
	"slices"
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
	lists := map[string][]string{} // the labels that go with each other one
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
		lists[other] = append(lists[other], label)
	}

	labelsOf := func() (labels []string) {
		for _, f := range found {
			labels = append(labels, f.label)
		}
		return labels
	}
	order := naturalOrder(labelsOf())
	isMeant := order.defies
	if c.Kind == Line || c.Kind == Area {
		isMeant = order.wrapsAround // any other order would draw a trend that is not there
	}
	isNatural := order != nil && (!c.Ordered || !slices.ContainsFunc(slices.Collect(maps.Values(lists)), isMeant))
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
