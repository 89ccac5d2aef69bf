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
	"time"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	plotUsage        = "%plot KIND [x=COL] [y=COL] [color=COL] SQL"
	maxPlotRows      = 10_000
	histogramBins    = 25
	maxDefaultSeries = 10
)

var (
	channelArgument = regexp.MustCompile(`^\w+=.+$`)
	channelNames    = []string{"x", "y", "color"}
)

// PlotKinds returns the kinds of chart that %plot draws.
func PlotKinds() (kinds []string) {
	for _, kind := range display.ChartKinds {
		kinds = append(kinds, string(kind))
	}
	return kinds
}

// channels are the positions of the columns that a chart shows; -1 is none.
type channels struct{ x, y, color int }

func plot(ctx context.Context, b backend.Backend, arguments string) (Output, error) {
	word, sql := cutWord(arguments)
	if err := substitute(ctx, b, &word); err != nil {
		return Output{}, err
	}
	kind := display.ChartKind(strings.ToLower(word))

	named := map[string]string{}
	for word, rest := cutWord(sql); channelArgument.MatchString(word); word, rest = cutWord(sql) {
		channel, column, _ := strings.Cut(word, "=")
		channel = strings.ToLower(channel)
		if !slices.Contains(channelNames, channel) {
			return Output{}, notAmong("INVALID_MAGIC_ARGUMENTS", "option of %plot", channel, channelNames)
		}
		if err := substitute(ctx, b, &column); err != nil {
			return Output{}, err
		}
		named[channel] = strings.Trim(column, "`")
		sql = rest
	}

	if word != "" && !slices.Contains(display.ChartKinds, kind) {
		return Output{}, notAmong("INVALID_MAGIC_ARGUMENTS", "kind of chart", word, PlotKinds())
	}
	if sql == "" {
		return Output{}, misused("%plot needs a kind, which is bar, line, area, scatter or histogram, and a query.",
			plotUsage)
	}

	rows, err := examine(ctx, b, sql)
	if errors.Is(err, errUnbounded) {
		return plotLive(ctx, b, kind, named, sql)
	}
	if err != nil {
		return Output{}, err
	}

	at, err := chooseChannels(kind, rows.Columns, named)
	if err != nil {
		return Output{}, err
	}
	if at.color < 0 && kind != display.Histogram {
		at.color = seriesColumn(rows, at)
	}

	x := rows.Columns[at.x]
	chart := display.Chart{Kind: kind, X: x.Name, Y: "count", Scale: scaleOf(kind, x.Type)}
	if at.color >= 0 {
		chart.Color = rows.Columns[at.color].Name
	}

	output := Output{Warnings: rows.Warnings}
	if kind == display.Histogram {
		rows, at, err = bin(ctx, b, &chart, rows.Columns, at)
		if err != nil {
			return Output{}, err
		}
	} else {
		chart.Y = rows.Columns[at.y].Name
	}
	if rows.Partial || rows.Len() > maxPlotRows {
		return Output{}, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "A chart shows at most %d rows.", maxPlotRows).
			WithHint("Group them, or add a LIMIT or TABLESAMPLE.")
	}

	chart.Points = points(rows, at, chart.Scale)
	if undrawn := rows.Len() - len(chart.Points); undrawn > 0 {
		warning := fmt.Sprintf("%d of the rows have a NULL or infinite value, and are not drawn.", undrawn)
		output.Warnings = append(output.Warnings, warning)
	}
	output.View = display.Plot(chart)
	return output, nil
}

// chooseChannels takes, unless others are named, the first column for x and the next numeric one for y.
// A lone numeric column is y, wherever it stands.
func chooseChannels(kind display.ChartKind, columns []types.Field, named map[string]string) (channels, error) {
	at := map[string]int{"x": -1, "y": -1, "color": -1}
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	for channel, name := range named {
		at[channel] = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
		if at[channel] < 0 {
			return channels{}, sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "The query has no column `%s`.", name).
				Suggesting(name, names)
		}
	}

	measure := "y"
	if kind == display.Histogram {
		measure = "x"
	}
	free := func(fits func(*types.Type) bool) (positions []int) {
		for i, c := range columns {
			if i != at["x"] && i != at["y"] && i != at["color"] && fits(c.Type) {
				positions = append(positions, i)
			}
		}
		return positions
	}
	fill := func(channel string, fits func(*types.Type) bool) {
		if positions := free(fits); at[channel] < 0 && positions != nil {
			at[channel] = positions[0]
		}
	}

	if len(free((*types.Type).IsNumeric)) == 1 || measure == "x" {
		fill(measure, (*types.Type).IsNumeric)
	}
	fill("x", func(*types.Type) bool { return true })
	fill(measure, (*types.Type).IsNumeric)

	if at[measure] < 0 || !columns[at[measure]].Type.IsNumeric() {
		return channels{}, misused("This chart needs a column of numbers for "+measure+".", plotUsage)
	}
	if at["x"] < 0 {
		return channels{}, misused("This chart needs a second column, for x.", plotUsage)
	}
	return channels{at["x"], at["y"], at["color"]}, nil
}

// seriesColumn returns the third of three columns if it has a few labels that tell apart the rows of one x, or else -1.
func seriesColumn(rows *backend.Result, at channels) int {
	third := 0 + 1 + 2 - at.x - at.y
	if len(rows.Columns) != 3 || at.x == at.y || rows.Columns[third].Type.IsNumeric() {
		return -1
	}
	xs, labels := map[string]bool{}, map[string]bool{}
	for row := range rows.Text() {
		xs[row[at.x].Text] = true
		labels[row[third].Text] = true
	}
	if len(xs) == rows.Len() || len(labels) > maxDefaultSeries {
		return -1
	}
	return third
}

func scaleOf(kind display.ChartKind, t *types.Type) display.Scale {
	switch {
	case kind != display.Bar && t.IsNumeric():
		return display.Numbers
	case kind != display.Bar && t.IsDatetime():
		return display.Times
	default:
		return display.Categories
	}
}

// bin has the back end count the subject's rows in bins of a round width,
// so that a histogram can be of any number of rows.
func bin(
	ctx context.Context, b backend.Backend, chart *display.Chart, columns []types.Field, at channels,
) (*backend.Result, channels, error) {
	color := "''"
	counted := channels{x: 0, y: 1, color: -1}
	if at.color >= 0 {
		color = fmt.Sprintf("string(c%d)", at.color)
		counted.color = 2
	}

	from := fmt.Sprintf("FROM (SELECT double(c%d) AS x, %s AS color FROM %s) WHERE abs(x) < double('Infinity')",
		at.x, color, subjectAs(columns))
	spread, err := b.Execute(ctx, backend.Request{SQL: "SELECT max(x) - min(x) " + from, Aside: true})
	if err != nil {
		return nil, at, err
	}

	extent, _ := strconv.ParseFloat(spread.TSV(), 64) // zero for no rows
	chart.BinWidth = display.RoundStep(extent / histogramBins)
	if columns[at.x].Type.IsIntegral() {
		chart.BinWidth = max(1, chart.BinWidth)
	}

	counts := fmt.Sprintf("SELECT floor(x / %[1]gD + 1E-9) * %[1]gD, count(*), color %s GROUP BY 1, 3 ORDER BY 1, 3",
		chart.BinWidth, from)
	rows, err := b.Execute(ctx, backend.Request{SQL: counts, Preview: true, Aside: true})
	return rows, counted, err
}

func points(rows *backend.Result, at channels, scale display.Scale) (points []display.Point) {
	for row := range rows.Text() {
		p := display.Point{Label: row[at.x].Text, Y: number(row[at.y].Text)}
		switch scale {
		case display.Numbers:
			p.X = number(p.Label)
		case display.Times:
			p.X = milliseconds(p.Label)
		}
		if at.color >= 0 {
			p.Series = row[at.color].Text
		}
		if both := p.X + p.Y; !math.IsNaN(both) && !math.IsInf(both, 0) {
			points = append(points, p)
		}
	}
	return points
}

func number(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return n
}

// milliseconds places a date or timestamp as if it were in UTC,
// so that every viewer sees the clock that the table shows.
func milliseconds(text string) float64 {
	for _, layout := range []string{time.DateOnly, time.DateTime} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(t.UnixMilli())
		}
	}
	return math.NaN()
}
