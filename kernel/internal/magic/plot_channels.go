package magic

import (
	"slices"

	"matchbook/display/chart"
)

// channels are the positions of the columns that a chart shows.
type channels struct {
	x          int
	measures   []int // the heights, or the colour of a heatmap
	series     []int // tell apart the rows of one x
	passedOver []int // numbers that were taken for labels, and are not needed as such
}

// named are the columns that the options x, y and color name.
type named struct{ x, y, color []int }

func (r plotRows) findNamed(o plotOptions) (n named, err error) {
	n.x, err = r.find(o.x)
	if err != nil {
		return n, err
	}
	n.y, err = r.find(o.y)
	if err != nil {
		return n, err
	}
	n.color, err = r.find(o.color)
	return n, err
}

func (r plotRows) checkNumeric(columns []int, option string) error {
	if len(columns) == 0 || slices.ContainsFunc(columns, func(column int) bool { return !r.isNumeric(column) }) {
		return misused("This chart needs a column of numbers for "+option+".", plotUsage)
	}
	return nil
}

// chooseChannels completes what the options name.
func (r plotRows) chooseChannels(o plotOptions) (channels, error) {
	n, err := r.findNamed(o)
	if err != nil {
		return channels{}, err
	}
	if o.kind == chart.Heatmap {
		return r.chooseCells(n)
	}

	if n.x == nil {
		n.x = r.chooseX(o.kind, n)
	}
	at := channels{measures: n.y, series: n.color}
	if at.measures == nil {
		at.measures = r.chooseMeasures(n)
	}
	if err := r.checkNumeric(at.measures, "y"); err != nil {
		return at, err
	}
	if n.x == nil {
		return at, misused("This chart needs a second column, for x.", plotUsage)
	}

	at.x = n.x[0]
	if n.color == nil {
		at = r.withSeries(o.kind, at, n.y == nil)
	}
	if n.y == nil {
		at.passedOver = r.where(r.isNumeric, n.x, at.measures, at.series)
	}
	return at, nil
}

// chooseX takes the first column, unless the kind of chart calls for another or that is the only one of numbers.
func (r plotRows) chooseX(kind chart.Kind, n named) []int {
	free := r.where(anyColumn, n.y, n.color)
	numbers := r.where(r.isNumeric, n.y, n.color)
	if n.y == nil && len(numbers) == 1 {
		free = r.where(anyColumn, numbers, n.color)
	}
	if len(free) == 0 {
		return nil
	}

	better := max(0, slices.IndexFunc(free, func(column int) bool { return r.suitsXBetter(kind, column, free[0]) }))
	return free[better : better+1]
}

func (r plotRows) suitsXBetter(kind chart.Kind, column, first int) bool {
	isName := !r.isNumeric(first) && !r.isTime(first)
	switch kind {
	case chart.Bar:
		return r.isMeasure(first) && !r.isNumeric(column) && r.distinct(column) == len(r.cells)
	case chart.Scatter:
		return isName && r.isNumeric(column)
	default:
		isWithinYear := kind == chart.Line && r.isYear(first) && r.isCalendarPart(column) && !r.isYear(column)
		return isName && r.isTime(column) || isWithinYear // which draws a line for each year
	}
}

// chooseMeasures takes every column of amounts, or else the last one of numbers.
func (r plotRows) chooseMeasures(n named) []int {
	if measures := r.where(r.isMeasure, n.x, n.color); measures != nil {
		return measures
	}
	numbers := r.where(r.isNumeric, n.x, n.color)
	return numbers[max(0, len(numbers)-1):]
}

// withSeries colours the rows by the columns that tell apart those of one x, as far as the colours go.
// Of several columns that only partly do, any would be a guess, so it takes none.
func (r plotRows) withSeries(kind chart.Kind, plain channels, mayTakeMeasure bool) channels {
	at := plain
	candidates := r.where(func(column int) bool { return !r.isMeasure(column) }, []int{at.x}, at.measures)
	if mayTakeMeasure && kind != chart.Scatter {
		for _, column := range at.measures[:len(at.measures)-1] {
			if r.columns[column].Type.IsIntegral() && 2*r.distinct(column) <= len(r.cells) {
				candidates = append(candidates, column) // such as a rating, beside its count
			}
		}
	}

	toldApart := r.distinct(at.x)
	for _, column := range candidates {
		series := append(slices.Clone(at.series), column)
		measures := slices.DeleteFunc(slices.Clone(at.measures), func(measure int) bool { return measure == column })
		withIt := r.distinct(append(slices.Clone(series), at.x)...)
		tellsApart := withIt > toldApart && (!r.isMeasure(column) || withIt == len(r.cells))
		if !tellsApart && !r.addsMeaning(kind, column) || r.distinct(series...)*len(measures) > chart.MaxSeries {
			continue
		}

		at.series = series
		at.measures = measures
		toldApart = withIt
		if kind == chart.Scatter {
			return at
		}
	}
	if toldApart < len(r.cells) && len(candidates) > 1 {
		return plain
	}
	return at
}

// addsMeaning reports whether a column of labels is worth a colour although x alone tells the rows apart.
func (r plotRows) addsMeaning(kind chart.Kind, column int) bool {
	values := r.distinct(column)
	switch {
	case r.isMeasure(column):
		return false
	case kind == chart.Scatter:
		return values > 1
	case kind == chart.Bar && r.isCalendarPart(column), kind == chart.Line && r.isYear(column):
		return true
	default:
		return r.isNumeric(column) && values == 1 // the legend then says which it is
	}
}

// chooseCells takes the last column of numbers for a heatmap's colour, and the first two others for x and y.
// A table that is already a grid has one column of labels, and no series.
func (r plotRows) chooseCells(n named) (channels, error) {
	rest := r.where(anyColumn, []int{0})
	isGrid := len(rest) > 1 && slices.Equal(rest, r.where(r.isMeasure, []int{0})) && r.distinct(0) == len(r.cells)
	if isGrid && n.x == nil && n.y == nil && n.color == nil {
		return channels{measures: rest}, nil
	}

	if n.color == nil {
		measures := r.chooseMeasures(named{x: slices.Concat(n.x, n.y)})
		n.color = measures[max(0, len(measures)-1):]
	}
	if err := r.checkNumeric(n.color, "color"); err != nil {
		return channels{}, err
	}
	free := r.where(anyColumn, n.x, n.y, n.color)
	for _, channel := range []*[]int{&n.x, &n.y} {
		if *channel != nil {
			continue
		}
		if len(free) == 0 {
			return channels{}, misused("A heatmap needs three columns: x, y, and numbers for color.", plotUsage)
		}
		*channel, free = free[:1], free[1:]
	}
	return channels{x: n.x[0], series: n.y, measures: n.color}, nil
}
