package magic

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"matchbook/display/chart"
	"matchbook/engine/backend"
	"matchbook/engine/types"
)

const histogramBins = 25 // or fewer, since their width is round

// binned are the columns of a histogram. Each of weights is summed within a bin; without any, rows are counted.
type binned struct{ values, weights, series []int }

// chooseBinned bins x, or else y, or else the first column of amounts.
func (r plotRows) chooseBinned(o plotOptions) (binned, error) {
	n, err := r.findNamed(o)
	if err != nil {
		return binned{}, err
	}
	switch {
	case n.x != nil && n.y != nil:
		if err := r.checkNumeric(n.y, "y"); err != nil {
			return binned{}, err
		}
	case n.y != nil:
		n.x, n.y = n.y, nil
	case n.x == nil:
		numbers := slices.Concat(r.where(r.isMeasure, n.color), r.where(r.isNumeric, n.color))
		n.x = numbers[:min(1, len(numbers))]
	}
	return binned{values: n.x, weights: n.y, series: n.color}, r.checkNumeric(n.x, "its bins")
}

// histogram has the back end count the subject's rows in bins of a round width, so there can be any number of them.
func histogram(ctx context.Context, b backend.Backend, o plotOptions, columns []types.Field) (drawing, error) {
	rows := plotRows{columns: columns}
	at, err := rows.chooseBinned(o)
	if err != nil {
		return drawing{}, err
	}
	d := drawing{Chart: o.chart()}
	d.X = strings.Join(rows.names(at.values), ", ")
	d.Y = "count"
	if at.weights != nil {
		d.Y = "sum of " + strings.Join(rows.names(at.weights), ", ")
	}
	d.Series = strings.Join(rows.names(at.series), seriesSeparator)
	d.Stacked = d.Stacked || o.stack == nil && !o.logY && len(at.values) == 1 && len(at.weights) <= 1

	from := "FROM (" + rows.valuesToBin(at, o.logX) + ")"
	const isFinite = "abs(x) < 1E300"
	spread, err := ask(ctx, b, fmt.Sprintf(
		"SELECT max(x) - min(x), %s, count(*) - count(x) FROM (SELECT if(%s, x, NULL) AS x %s)",
		stepSQL, isFinite, from))
	if err != nil {
		return drawing{}, err
	}
	d.BinWidth = chart.RoundStep(number(spread[0][0]) / histogramBins)
	if step := number(spread[0][1]); step > 0 && !o.logX {
		d.ValueStep = step
		d.BinWidth = step * max(1, math.Ceil(d.BinWidth/step-1e-9))
	}
	d.unbinned = int(number(spread[0][2]))

	// The small addend keeps 0.3 out of the bin before its own, where binary fractions would put it.
	bins := fmt.Sprintf("(x / %gD + 1E-9)", d.BinWidth)
	counts, err := ask(ctx, b, fmt.Sprintf(
		"SELECT rint(%[1]s - pmod(%[1]s, 1)) * %gD, coalesce(sum(weight), 0), series %s WHERE %s "+
			"GROUP BY 1, 3 ORDER BY 3, 1", bins, d.BinWidth, from, isFinite))
	for _, bin := range counts {
		d.Points = append(d.Points, chart.Point{X: bin[0], Y: number(bin[1]), Series: bin[2]})
	}
	return d, err
}

// valuesToBin returns a query of the columns x, weight and series.
func (r plotRows) valuesToBin(at binned, log bool) string {
	var labels []string
	for _, column := range at.series {
		labels = append(labels, fmt.Sprintf("coalesce(string(c%d), 'NULL')", column))
	}
	var selects []string
	add := func(value int, weight string, name int) {
		x := fmt.Sprintf("double(c%d)", value)
		if log {
			x = "log10(" + x + ")"
		}
		series := slices.Concat([]string{literal(seriesSeparator)}, labels)
		if len(at.values) > 1 || len(at.weights) > 1 {
			series = append(series, literal(r.columns[name].Name))
		}
		selects = append(selects, fmt.Sprintf("SELECT %s AS x, %s AS weight, concat_ws(%s) AS series FROM %s",
			x, weight, strings.Join(series, ", "), subjectAs(r.columns)))
	}

	for _, value := range at.values {
		if at.weights == nil {
			add(value, "1", value)
		}
		for _, weight := range at.weights {
			add(value, fmt.Sprintf("double(c%d)", weight), weight)
		}
	}
	return strings.Join(selects, " UNION ALL ")
}

// ask returns the rows of a query that a chart needs.
func ask(ctx context.Context, b backend.Backend, sql string) ([][]string, error) {
	result, err := b.Execute(ctx, backend.Request{SQL: sql, Preview: true, Aside: true})
	if err != nil {
		return nil, err
	}
	return newPlotRows(result).cells, nil
}
