package chart

import (
	"math"
	"slices"
)

// longestSteps returns, by series, the longest step in time that a line is drawn across.
func (f *Figure) longestSteps() []float64 {
	xs := make([][]float64, len(f.legend.labels))
	for _, d := range f.data {
		xs[d.series] = append(xs[d.series], d.x)
	}
	longest := make([]float64, len(xs))
	for series := range xs {
		longest[series] = f.longestStep(xs[series])
	}
	return longest
}

// longestStep is finite for times that mostly come at one pace. A far longer step among those is an outage.
func (f *Figure) longestStep(xs []float64) float64 {
	const (
		regularShare = 0.7 // which working days reach
		tolerance    = 0.15
		outage       = 6 // usual steps; a long weekend is less
	)
	gaps := slices.Sorted(slices.Values(gapsBetween(xs)))
	if len(gaps) == 0 || f.chart.scale() != Times {
		return math.Inf(1)
	}
	usual := gaps[len(gaps)/2]
	isUnusual := func(gap float64) bool { return math.Abs(gap-usual) > tolerance*usual }
	regular := slices.DeleteFunc(slices.Clone(gaps), isUnusual)
	if usual == 0 || float64(len(regular)) < regularShare*float64(len(gaps)) {
		return math.Inf(1)
	}
	return outage * usual
}
