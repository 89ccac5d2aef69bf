package chart

import (
	"slices"

	"github.com/dustin/go-humanize"
)

const (
	maxBars = 500 // that each have a label
	// maxSlanted is the most bars over numbers or times that each have a label. More are placed along an axis.
	maxSlanted = 31
	maxUpright = 16 // bars over names
	barShare   = 0.8
	rowHeight  = 20 // of a category on its side, in pixels
	thinnest   = 8  // of a bar on its side within a group, in pixels
)

func (f *Figure) layOutBars() error {
	data, err := f.colourSeries()
	if err != nil {
		return err
	}
	c := f.chart
	xs := c.categorize(xOf, seriesOf, !c.Stacked)
	xs.showEmptyPeriods()
	if len(xs.labels) > maxSlanted && xs.isNatural && f.layOutBarsByValue(slices.Clone(data)) {
		return nil
	}

	placeByCategory(data, xs)
	sortByPlace(data)
	f.keepDrawable(data)
	if f.IsEmpty() {
		return nil
	}
	group := f.groupSize()
	if bars := len(xs.labels) * group; bars > maxBars {
		return unreadable("This chart has %s bars, and only %d can each have a label.",
			humanize.Comma(int64(bars)), maxBars).
			WithHint("Group the rows, or keep the largest with ORDER BY and LIMIT. " +
				"With stack=true, the rows of one x add up.")
	}
	f.markBars(1, barShare)

	f.across = xs.axis(c.X)
	f.measureUp(true)
	isSequence := xs.isNatural && len(xs.labels) <= maxSlanted && f.across.widestLabel() < usualHeight/2
	if isSequence || len(xs.labels) <= maxUpright && f.across.fitsFlat(f.width) {
		f.across.slantToFit(f.width)
	} else {
		f.turnOnSide(float64(len(xs.labels) * max(rowHeight, thinnest*(group+1))))
	}
	return nil
}

// layOutBarsByValue draws a long series, such as a year of days, along an axis.
// It declines if the values of x repeat, or lie too far apart for bars that can be seen.
func (f *Figure) layOutBarsByValue(data []datum) bool {
	placeByValue(data, f.chart.scale())
	sortByPlace(data)
	xs := places(data)
	gap := leastGap(xs)
	sparsest := 4 // steps of x for each bar
	if f.chart.scale() == Times {
		sparsest = 2 * sparsestTimes
	}
	isDense := (xs[len(xs)-1]-xs[0])/gap <= float64(sparsest*len(xs))
	if f.chart.scale() == Names || !isDense || !f.chart.Stacked && countRepeats(data) > 0 {
		return false
	}

	f.keepDrawable(data)
	if f.IsEmpty() {
		return true
	}
	share := barShare
	if float64(len(xs)) > f.width/8 {
		share = 1 // gaps of under a pixel would come and go
	}
	f.markBars(gap, share)
	f.across = f.valueAxis(gap/2, atValues)
	f.across.hasGrid = false
	f.measureUp(true)
	return true
}

// groupSize returns how many bars stand side by side at each x.
func (f *Figure) groupSize() int {
	if f.chart.Stacked || len(places(f.data)) == len(f.data) {
		return 1
	}
	return len(f.legend.labels)
}

// markBars makes a bar of each datum. Those of one x fill a share of the step around it.
func (f *Figure) markBars(step, share float64) {
	group := f.groupSize()
	width := step * share / float64(group)
	heights := stacks{}
	for _, d := range f.data {
		m := mark{y: d.Y, colour: d.series, tooltip: f.tooltip(d)}
		m.x = d.x - step*share/2 + width*float64(d.series%group)
		m.x2 = m.x + width
		if f.chart.Stacked {
			m.y2, m.y = heights.add(d.x, d.Y)
		}
		f.marks = append(f.marks, m)
	}
}

// turnOnSide lists the categories from the top down, where each label has a line of its own.
func (f *Figure) turnOnSide(height float64) {
	f.narrowBeside(f.across)
	measure := fitAcross(f.width, func(steps int) axis { return f.measureAxis(true, min(steps, stepsUp)) })
	f.standOn(measure)
	f.up = f.across
	f.up.isFlipped = true
	f.across = measure
	f.height = max(height, 3*rowHeight)
	for i, m := range f.marks {
		f.marks[i].x, f.marks[i].x2 = m.y2, m.y
		f.marks[i].y, f.marks[i].y2 = m.x, m.x2
	}
}
