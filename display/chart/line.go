package chart

import (
	"iter"
	"slices"
)

// maxDotted is the most places along a line that each get a dot. A point that stands alone always does.
const maxDotted = 40

// layOutPoints lays out a line, an area or a scatter plot.
func (f *Figure) layOutPoints() error {
	if f.chart.Kind != Scatter && f.chart.XScale == Numbers {
		f.chart = f.chart.withNumbersAsPeriods()
	}
	data, err := f.colourSeries()
	if err != nil {
		return err
	}
	c := f.chart
	var xs categories
	if c.scale() == Names {
		xs = c.categorize(xOf, seriesOf, false)
		placeByCategory(data, xs)
	} else {
		placeByValue(data, c.scale())
	}
	sortByPlace(data)
	f.keepDrawable(data)
	if f.IsEmpty() {
		return nil
	}

	f.chooseShape()
	if f.shape == areas && f.chart.Stacked {
		f.markStackedAreas()
	} else {
		f.markRuns(data)
	}

	if c.scale() == Names {
		f.across = xs.axis(c.X)
		f.across.slantToFit(f.width)
	} else {
		f.across = f.valueAxis(0, ends(f.shape == dots))
	}
	heights := f.heights(false)
	wouldBeFlat := heights.length() > 0 && heights.length() < flattest*heights.magnitude()
	fromBaseline := f.shape == areas || c.Kind != Scatter && !c.LogY && !wouldBeFlat
	f.measureUp(fromBaseline)
	return nil
}

// flattest is the least share of its height by which a line varies, for its axis to start at zero.
const flattest = 0.1

// chooseShape leaves points unjoined, or areas unstacked, where that would draw what the data does not say.
func (f *Figure) chooseShape() {
	c := &f.chart
	repeats := countRepeats(f.data)
	xs := len(places(f.data))
	const (
		rareRepeats = 10 // points for each that repeats, as when two events fall in one instant
		sparsest    = 4  // places in the stacks for each point
	)
	switch {
	case c.Kind == Scatter:
		f.shape = dots
	case repeats*rareRepeats > len(f.data):
		f.shape = dots
		f.AddNote("Several rows have the same " + c.X + ", so the points are not joined.")
	case c.Kind == Line:
		f.shape = lines
	default:
		f.shape = areas
	}

	canStack := f.shape == areas && repeats == 0 && xs > 1 && xs*len(f.legend.labels) <= sparsest*len(f.data)
	if c.Stacked && !canStack && f.shape == areas && len(f.legend.labels) > 1 {
		f.AddNote("The series do not share their values of " + c.X + ", so they are not stacked.")
	}
	c.Stacked = c.Stacked && canStack && len(f.legend.labels) > 1
}

// markRuns joins the points of each series, and leaves a gap at each that cannot be drawn, and at each outage.
func (f *Figure) markRuns(data []datum) {
	slices.SortStableFunc(data, func(a, b datum) int { return a.series - b.series })
	longest := f.longestSteps()
	run := 0
	for i, d := range data {
		if i == 0 || d.series != data[i-1].series || !f.canDraw(data[i-1]) || d.x-data[i-1].x > longest[d.series] {
			run++
		}
		if f.canDraw(d) {
			f.marks = append(f.marks, mark{x: d.x, y: d.Y, colour: d.series, run: run, tooltip: f.tooltip(d)})
		}
	}

	allHaveDots := f.shape == dots || f.shape == lines && len(places(f.data)) <= maxDotted
	for run := range f.runs() {
		for i := range run {
			run[i].hasDot = allHaveDots || len(run) == 1
		}
	}
}

// markStackedAreas gives every series a point at every x. One that has no value there adds nothing.
func (f *Figure) markStackedAreas() {
	values := make([]map[float64]datum, len(f.legend.labels))
	for series := range values {
		values[series] = map[float64]datum{}
	}
	for _, d := range f.data {
		values[d.series][d.x] = d
	}

	heights := stacks{}
	xs := places(f.data)
	longest := f.longestStep(xs)
	run := 0
	for series, at := range values {
		for i, x := range xs {
			if i == 0 || x-xs[i-1] > longest {
				run++
			}
			m := mark{x: x, colour: series, run: run}
			d, hasValue := at[x]
			m.y2, m.y = heights.add(x, d.Y)
			if hasValue {
				m.tooltip = f.tooltip(d)
			}
			f.marks = append(f.marks, m)
		}
	}
	for run := range f.runs() {
		run[0].hasDot = len(run) == 1
	}
	if f.Undrawn > 0 {
		f.AddNote("Where a value is missing, it adds nothing to the stack.")
	}
}

// runs yields the marks that are joined, a run at a time.
func (f *Figure) runs() iter.Seq[[]mark] {
	return func(yield func([]mark) bool) {
		start := 0
		for i, m := range f.marks {
			if i+1 < len(f.marks) && f.marks[i+1].run == m.run {
				continue
			}
			if !yield(f.marks[start : i+1]) {
				return
			}
			start = i + 1
		}
	}
}

// areaOpacity lets areas that overlap show through each other.
func (f *Figure) areaOpacity() float64 {
	switch {
	case f.chart.Stacked:
		return 0.85
	case len(f.legend.labels) > 1:
		return 0.25 / float64(len(f.legend.labels))
	default:
		return 0.45
	}
}

// hasLines reports whether a line runs through the marks. On a stack, an empty series' would hide the one below.
func (f *Figure) hasLines() bool { return f.shape == lines || f.shape == areas && !f.chart.Stacked }
