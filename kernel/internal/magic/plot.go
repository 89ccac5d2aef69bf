package magic

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/display"
	"matchbook/display/chart"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	maxPlotRows = 10_000
	maxPoints   = 50_000 // one for each measure of each row
)

var errTooManyRows = sqlerr.New("INVALID_MAGIC_ARGUMENTS", "A chart shows at most %d rows.", maxPlotRows).
	WithHint("Group them, or add a LIMIT or TABLESAMPLE.")

func plot(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	o, sql, err := parsePlot(ctx, b, arguments)
	if err != nil {
		return Output{}, err
	}
	rows, err := examine(ctx, b, sql)
	if errors.Is(err, errUnbounded) {
		return plotLive(ctx, b, o, sql)
	}
	if err != nil {
		return Output{}, o.explain(err, sql)
	}

	var output Output
	output.addWarnings(rows)
	var drawn drawing
	if o.kind == chart.Histogram {
		drawn, err = histogram(ctx, b, o, rows.Columns)
	} else {
		drawn, err = chartOf(o, rows)
	}
	if err != nil {
		return Output{}, err
	}
	figure, err := chart.LayOut(drawn.Chart)
	if err != nil {
		return Output{}, err
	}

	output.View = display.Plot(figure)
	if undrawn := drawn.unbinned + figure.Undrawn; undrawn > 0 {
		output.Warnings = append(output.Warnings, undrawnWarning(undrawn, o))
	}
	for _, name := range drawn.passedOver {
		warning := fmt.Sprintf("`%s` looks like a label, and is not drawn. To draw it, name it with y=.", name)
		output.Warnings = append(output.Warnings, warning)
	}
	return output, nil
}

// drawing is a chart, and what of the rows it leaves out.
type drawing struct {
	chart.Chart
	unbinned   int      // the values that fit no bin of a histogram
	passedOver []string // columns of numbers
}

func undrawnWarning(points int, o plotOptions) string {
	faults := "a NULL or infinite value"
	if o.logX || o.logY {
		faults = "a NULL or infinite value, or none above zero for the log scale"
	}
	if points == 1 {
		return "1 point has " + faults + ", and is not drawn."
	}
	return fmt.Sprintf("%d points have %s, and are not drawn.", points, faults)
}

// chartOf returns any chart but a histogram.
func chartOf(o plotOptions, result *backend.Result) (drawing, error) {
	if result.Partial || result.Len() > maxPlotRows {
		return drawing{}, errTooManyRows
	}
	rows := newPlotRows(result)
	at, err := rows.chooseChannels(o)
	if err != nil {
		return drawing{}, err
	}

	if result.Len()*len(at.measures) > maxPoints {
		return drawing{}, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "A chart shows at most %d points.", maxPoints).
			WithHint("Each column of numbers gives one for each row. Name fewer with y=.")
	}

	c := o.chart()
	c.X = rows.columns[at.x].Name
	c.Y = strings.Join(rows.names(at.measures), ", ")
	c.Series = strings.Join(rows.names(at.series), seriesSeparator)
	c.XScale = scaleOf(rows.columns[at.x].Type)
	c.Ordered = result.Ordered
	c.Points = rows.points(at)
	if o.stack == nil && o.kind == chart.Area && !o.logY {
		c.Stacked = !o.onlyAverages && !slices.ContainsFunc(rows.names(at.measures), doesNotAddUp.MatchString)
	}
	if o.kind == chart.Heatmap && at.series == nil {
		c = withMeasuresAcross(c)
	}
	if c.LogX && c.XScale != chart.Numbers {
		return drawing{}, misused("xscale=log needs a column of numbers for x.", plotUsage)
	}
	return drawing{Chart: c, passedOver: rows.names(at.passedOver)}, nil
}

// doesNotAddUp matches the names of measures whose sum would mean nothing.
var doesNotAddUp = regexp.MustCompile(
	`(?i)(^|[^a-z])(avg|average|mean|median|min|max|percentile|stddev|rate|ratio)([^a-z]|$)`)

// withMeasuresAcross draws a table that is already a grid, as from PIVOT, with its rows and columns as they are.
func withMeasuresAcross(c chart.Chart) chart.Chart {
	c.X, c.Series, c.Y = "", c.X, "value"
	for i, p := range c.Points {
		c.Points[i].X, c.Points[i].Series = p.Series, p.X
	}
	return c
}

func scaleOf(t *types.Type) chart.Scale {
	switch {
	case t.IsNumeric():
		return chart.Numbers
	case t.IsDatetime():
		return chart.Times
	default:
		return chart.Names
	}
}

const seriesSeparator = " · "

// points returns one for each measure of each row.
func (r plotRows) points(at channels) (points []chart.Point) {
	for _, row := range r.cells {
		for _, measure := range at.measures {
			series := pick(row, at.series)
			if len(at.measures) > 1 {
				series = append(series, r.columns[measure].Name)
			}
			p := chart.Point{X: row[at.x], Series: strings.Join(series, seriesSeparator), Y: number(row[measure])}
			points = append(points, p)
		}
	}
	return points
}

// number returns NaN for NULL.
func number(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return n
}
