package magic

import (
	"regexp"
	"slices"
	"strings"

	"matchbook/display/chart"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// channels are the positions of the columns that a chart shows.
type channels struct {
	x          int
	measures   []int // the heights, or the colour of a heatmap
	series     []int // tell apart the rows of one x
	passedOver []int // numbers that were taken for labels, and are not needed as such
}

// plotRows are the rows of a chart, as text.
type plotRows struct {
	columns []types.Field
	cells   [][]string
}

func newPlotRows(result *backend.Result) plotRows {
	r := plotRows{columns: result.Columns}
	for row := range result.Cells(backend.Readable) {
		texts := make([]string, len(row))
		for c, value := range row {
			texts[c] = value.Text
		}
		r.cells = append(r.cells, texts)
	}
	return r
}

func pick[T any](all []T, positions []int) (picked []T) {
	for _, position := range positions {
		picked = append(picked, all[position])
	}
	return picked
}

func (r plotRows) names(positions []int) (names []string) {
	for _, column := range pick(r.columns, positions) {
		names = append(names, column.Name)
	}
	return names
}

func (r plotRows) values(column int) (values []string) {
	for _, row := range r.cells {
		values = append(values, row[column])
	}
	return values
}

// distinct counts the combinations of values in some columns.
func (r plotRows) distinct(columns ...int) int {
	seen := map[string]bool{}
	for _, row := range r.cells {
		seen[strings.Join(pick(row, columns), "\x00")] = true
	}
	return len(seen)
}

// where returns the columns that pass a test, other than those that are taken.
func (r plotRows) where(test func(column int) bool, taken ...[]int) (columns []int) {
	skipped := slices.Concat(taken...)
	for column := range r.columns {
		if !slices.Contains(skipped, column) && test(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func anyColumn(int) bool { return true }

func (r plotRows) isNumeric(column int) bool { return r.columns[column].Type.IsNumeric() }

const calendarPart = `year|quarter|month|week|weekofyear|weekday|day|dayofweek|dayofmonth|dayofyear|hour|minute`

var (
	calendarName = regexp.MustCompile(`(?i)^(` + calendarPart + `|extract|date_part)(\(|$)`)
	yearName     = regexp.MustCompile(`(?i)(^|[^a-z])(year|yr|fy|y)$`)
	yearValue    = regexp.MustCompile(`^((19|20)\d\d|NULL)$`)
	keyName      = regexp.MustCompile(`(?i)^id$|[^a-z](id|key|code)$`)
)

// isCalendarPart reports whether a column of whole numbers holds years, months or the like.
func (r plotRows) isCalendarPart(column int) bool {
	c := r.columns[column]
	isNoYear := func(row []string) bool { return !yearValue.MatchString(row[column]) }
	return c.Type.IsIntegral() &&
		(calendarName.MatchString(c.Name) || yearName.MatchString(c.Name) && !slices.ContainsFunc(r.cells, isNoYear))
}

// isMeasure reports whether a column holds amounts, and not numbers that only name something.
func (r plotRows) isMeasure(column int) bool {
	c := r.columns[column]
	return r.isNumeric(column) && !r.isCalendarPart(column) && (!c.Type.IsIntegral() || !keyName.MatchString(c.Name))
}

func (r plotRows) isTime(column int) bool {
	t := r.columns[column].Type
	return t.IsDatetime() || r.isCalendarPart(column) || t.Kind == types.StringKind && chart.AreTimes(r.values(column))
}

// find returns the columns of some names.
func (r plotRows) find(names []string) (columns []int, err error) {
	all := r.names(r.where(anyColumn))
	for _, name := range names {
		column := slices.Index(all, name)
		if column < 0 {
			column = slices.IndexFunc(all, func(other string) bool { return strings.EqualFold(other, name) })
		}
		if column < 0 {
			return nil, sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "The query has no column `%s`.", name).
				Suggesting(name, all)
		}
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns, nil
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

	isBetter := func(int) bool { return false }
	switch {
	case kind == chart.Bar && r.isMeasure(free[0]):
		isBetter = func(column int) bool { return !r.isNumeric(column) && r.distinct(column) == len(r.cells) }
	case kind == chart.Bar || r.isNumeric(free[0]) || r.isTime(free[0]):
	case kind == chart.Scatter:
		isBetter = r.isNumeric
	default:
		isBetter = r.isTime
	}
	better := max(0, slices.IndexFunc(free, isBetter))
	return free[better : better+1]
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
		helps := withIt > toldApart && (!r.isMeasure(column) || withIt == len(r.cells))
		groupsDots := kind == chart.Scatter && 2*r.distinct(column) <= len(r.cells) && r.distinct(column) > 1
		namesAll := r.isNumeric(column) && !r.isMeasure(column) && r.distinct(column) == 1
		if !helps && !groupsDots && !namesAll || r.distinct(series...)*len(measures) > chart.MaxSeries {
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
