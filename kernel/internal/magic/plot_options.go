package magic

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"matchbook/display/chart"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

const plotUsage = "%plot KIND [x=COL] [y=COL,...] [color=COL] [title=TEXT] [stack=true] [scale=log] [xscale=log] SQL"

// PlotKinds returns the kinds of chart that %plot draws.
func PlotKinds() (kinds []string) {
	for _, kind := range chart.Kinds {
		kinds = append(kinds, string(kind))
	}
	return kinds
}

// PlotOptions are the options of %plot.
var PlotOptions = []string{"x", "y", "color", "title", "stack", "scale", "xscale"}

// PlotChoices has the values of those options that take neither a column nor text.
var PlotChoices = map[string][]string{
	"stack": {"true", "false"}, "scale": {"log", "linear"}, "xscale": {"log", "linear"},
}

// plotOptions is all that stands between %plot and its SQL.
type plotOptions struct {
	kind         chart.Kind
	x, y, color  []string // names of columns
	title        string
	stack        *bool // nil leaves it to the kind
	logX, logY   bool
	onlyAverages bool // the SQL has aggregates, but none whose values add up
}

func (o plotOptions) chart() chart.Chart {
	return chart.Chart{Kind: o.kind, Title: o.title, Stacked: o.stack != nil && *o.stack, LogX: o.logX, LogY: o.logY}
}

// A value is in any kind of quotes, which it may double, or is bare. A bare one may be a call, such as round(x, 2).
const (
	quotedValue = `'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"|` + "`(?:[^`]|``)*`"
	bareValue   = `(?:[^\s,='"(` + "`" + `]|\((?:[^()]|\([^()]*\))*\))+`

	// PlotValuePattern matches one value.
	PlotValuePattern = `(?:` + quotedValue + `|` + bareValue + `)`
	// PlotOptionPattern matches an option with all its values.
	PlotOptionPattern = `\w+\s*=\s*` + PlotValuePattern + `(?:\s*,\s*` + PlotValuePattern + `)*`
)

var (
	plotOption = regexp.MustCompile(`^` + PlotOptionPattern)
	plotValue  = regexp.MustCompile(PlotValuePattern)
	// nextOption is one that a comma divides from the one before, and that has been taken for a value of that.
	nextOption = regexp.MustCompile(`,\s*(\w+)$`)

	averageCall = regexp.MustCompile(`(?i)\b(avg|mean|median|min|max|percentile\w*)\s*\(`)
	totalCall   = regexp.MustCompile(`(?i)\b(sum|count\w*)\s*\(`)
)

func parsePlot(ctx context.Context, b backend.Backend, arguments string) (o plotOptions, sql string, err error) {
	word, sql := cutWord(arguments)
	if err := substitute(ctx, b, &word); err != nil {
		return o, "", err
	}
	o.kind = chart.Kind(strings.ToLower(word))
	if word != "" && !slices.Contains(chart.Kinds, o.kind) {
		return o, "", notAmong("INVALID_MAGIC_ARGUMENTS", "kind of chart", word, PlotKinds())
	}

	for found, rest := cutPlotOption(sql); found != ""; found, rest = cutPlotOption(sql) {
		sql = rest
		option, written, _ := strings.Cut(found, "=")
		values := plotValue.FindAllString(written, -1)
		for i := range values {
			values[i] = unquote(values[i])
			if err := substitute(ctx, b, &values[i]); err != nil {
				return o, "", err
			}
		}
		if err := o.set(strings.ToLower(strings.TrimSpace(option)), values); err != nil {
			return o, "", err
		}
	}

	if sql == "" {
		return o, "", misused("%plot needs a kind, which is one of "+strings.Join(PlotKinds(), ", ")+", and a query.",
			plotUsage)
	}
	o.onlyAverages = averageCall.MatchString(sql) && !totalCall.MatchString(sql)
	return o, sql, o.check()
}

// cutPlotOption returns the option with which some arguments begin, if they do, and what follows it.
func cutPlotOption(arguments string) (option, rest string) {
	option = plotOption.FindString(arguments)
	rest = strings.TrimSpace(arguments[len(option):])
	if next := nextOption.FindStringSubmatchIndex(option); next != nil && strings.HasPrefix(rest, "=") {
		return option[:next[0]], arguments[next[2]:]
	}
	return option, rest
}

// plotLacksQuery reports whether the arguments of %plot end before its SQL.
func plotLacksQuery(arguments string) bool {
	_, sql := cutWord(arguments)
	for found, rest := cutPlotOption(sql); found != ""; found, rest = cutPlotOption(sql) {
		sql = rest
	}
	return sql == ""
}

func unquote(value string) string {
	quote := value[:1]
	if !strings.ContainsAny(quote, "'\"`") {
		return value
	}
	return strings.NewReplacer(quote+quote, quote, `\`+quote, quote).Replace(value[1 : len(value)-1])
}

func (o *plotOptions) set(option string, values []string) error {
	if !slices.Contains(PlotOptions, option) {
		return notAmong("INVALID_MAGIC_ARGUMENTS", "option of %plot", option, PlotOptions)
	}
	value := strings.Join(values, ", ")
	choice := strings.ToLower(value)
	if choices := PlotChoices[option]; choices != nil && !slices.Contains(choices, choice) {
		return notAmong("INVALID_MAGIC_ARGUMENTS", "value of "+option+"=", value, choices)
	}

	switch option {
	case "x":
		o.x = append(o.x, values...)
	case "y":
		o.y = append(o.y, values...)
	case "color":
		o.color = append(o.color, values...)
	case "title":
		o.title = value
	case "stack":
		o.stack = new(choice == "true")
	case "scale":
		o.logY = choice == "log"
	case "xscale":
		o.logX = choice == "log"
	}
	return nil
}

// check refuses the options that a chart could only ignore, or that would make it false.
func (o plotOptions) check() error {
	stacks := o.chart().Stacked
	var problem string
	switch {
	case len(o.x) > 1:
		problem = "x= takes one column."
	case o.kind == chart.Heatmap && (len(o.y) > 1 || len(o.color) > 1):
		problem = "A heatmap takes one column each for x=, y= and color=."
	case stacks && !slices.Contains([]chart.Kind{chart.Bar, chart.Area, chart.Histogram}, o.kind):
		problem = "Only bars, areas and histograms can be stacked."
	case stacks && o.logY:
		problem = "On a log scale, the parts of a stack would not show their shares."
	case o.logX && (o.kind == chart.Bar || o.kind == chart.Heatmap):
		problem = "In this chart, x is not measured. scale=log applies to its values."
	default:
		return nil
	}
	return misused(problem, plotUsage)
}

// lateOptions matches those at the end of the SQL.
var lateOptions = regexp.MustCompile(
	`(?i)(\s+(` + strings.Join(PlotOptions, "|") + `)=` + PlotValuePattern + `(,` + PlotValuePattern + `)*)+$`)

// explain blames a syntax error on the options, if part of them seems to have been taken for the SQL.
func (o plotOptions) explain(err error, sql string) error {
	e := sqlerr.From(err)
	first, _ := cutWord(sql)
	late := lateOptions.FindString(sql)
	hasText := o.title != "" || len(o.x)+len(o.y)+len(o.color) > 0
	switch {
	case e.Class != "PARSE_SYNTAX_ERROR":
		return err
	case late != "" && (late == sql[len(first):] || len(e.Span.Text)-e.Span.Start <= len(late)):
		return e.WithHint("The options of %%plot go before its SQL.")
	case hasText && !beginsQuery(first) && !strings.HasPrefix(sql, "("):
		return e.WithHint("A title or a name with spaces goes in quotes, as in title=\"Sales by month\".")
	default:
		return err
	}
}
