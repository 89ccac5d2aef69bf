package frame

import (
	"math"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Describe is Summary without the quartiles, of the named columns or of all.
func Describe(child plan.Node, names []plan.Expr) plan.Node {
	if len(names) > 0 {
		child = &plan.Project{List: names, Child: child}
	}
	return Summary(child, []string{"count", "mean", "stddev", "min", "max"})
}

// Summary gives a row for each statistic, with its value as text for each column of numbers or strings.
func Summary(child plan.Node, statistics []string) plan.Node {
	if len(statistics) == 0 {
		statistics = []string{"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"}
	}
	return macro("Summary", child, slice.Map(statistics, text), func(in input) (plan.Node, error) {
		columns := slice.Keep(in.columns, func(c *plan.Attribute) bool {
			return c.T.IsNumeric() || c.T.Kind == types.StringKind
		})
		var rows []plan.Expr
		for _, name := range statistics {
			compute, err := statistic(name)
			if err != nil {
				return nil, err
			}
			row := []plan.Expr{text(name)}
			for _, c := range columns {
				row = append(row, cast(compute(c), types.String))
			}
			rows = append(rows, call("struct", row...))
		}

		table := &plan.Aggregate{Outputs: []plan.Expr{as(call("array", rows...), "statistics")}, Child: in.node}
		names := append([]string{"summary"}, slice.Map(columns, func(c *plan.Attribute) string { return c.Name })...)
		spread := &plan.Project{List: []plan.Expr{call("inline_outer", column("statistics"))}, Child: table}
		return ToDF(spread, names), nil
	})
}

func statistic(name string) (func(*plan.Attribute) plan.Expr, error) {
	switch name := strings.ToLower(name); name {
	case "count", "min", "max", "approx_count_distinct":
		return func(c *plan.Attribute) plan.Expr { return call(name, c) }, nil
	case "mean", "stddev":
		return func(c *plan.Attribute) plan.Expr { return call(name, asNumber(c)) }, nil
	case "count_distinct":
		return func(c *plan.Attribute) plan.Expr {
			count := call("count", c)
			count.Distinct = true
			return count
		}, nil
	}

	number, isPercentile := strings.CutSuffix(name, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if isValid := isPercentile && err == nil && 0 <= percent && percent <= 100; !isValid {
		return nil, sqlerr.New("UNRECOGNIZED_STATISTIC", "There is no statistic `%s`.", name).WithHint(
			"Write count, count_distinct, approx_count_distinct, mean, stddev, min, max, or a percentile such as 75%%.")
	}
	return func(c *plan.Attribute) plan.Expr { return call("approx_percentile", asNumber(c), double(percent/100)) }, nil
}

// asNumber has a string count as the number that it spells, if it does.
func asNumber(c *plan.Attribute) plan.Expr {
	if c.T.IsNumeric() {
		return c
	}
	return &plan.Cast{Child: c, To: types.Double, Env: plan.Env{Mode: plan.Try}}
}

// overNumbers gives one row with one value, which is computed from some columns of numbers as DOUBLEs.
func overNumbers(name string, child plan.Node, columns []plan.Expr, compute func([]plan.Expr) plan.Expr) plan.Node {
	return macro(name, child, columns, func(in input) (plan.Node, error) {
		for _, c := range columns {
			resolved, err := in.Resolve(c)
			if err != nil {
				return nil, err
			}
			if t := resolved.Type(); !t.IsNumeric() {
				return nil, illegal("This statistic needs numbers, and %s is %s.", plan.SQL(c), t.SQL())
			}
		}
		value := compute(slice.Map(columns, func(c plan.Expr) plan.Expr { return cast(c, types.Double) }))
		return &plan.Aggregate{Outputs: []plan.Expr{as(value, strings.ToLower(name))}, Child: in.node}, nil
	})
}

// Covariance is that of a sample. As in Spark, and unlike covar_samp, it takes NULL for 0.
func Covariance(child plan.Node, x, y plan.Expr) plan.Node {
	return overNumbers("Cov", child, []plan.Expr{x, y}, func(pair []plan.Expr) plan.Expr {
		return call("coalesce", call("covar_samp", slice.Map(pair, nullAsZero)...), double(0))
	})
}

// Correlation is Pearson's, and takes NULL as Covariance does.
func Correlation(child plan.Node, x, y plan.Expr) plan.Node {
	return overNumbers("Corr", child, []plan.Expr{x, y}, func(pair []plan.Expr) plan.Expr {
		return call("coalesce", call("corr", slice.Map(pair, nullAsZero)...), double(math.NaN()))
	})
}

func nullAsZero(e plan.Expr) plan.Expr { return call("coalesce", e, double(0)) }

// Quantiles gives an array of quantiles for each column, whose ranks may be off by a fraction of the rows.
func Quantiles(child plan.Node, columns []plan.Expr, probabilities []float64, rankError float64) (plan.Node, error) {
	if isValid := rankError >= 0; !isValid {
		return nil, illegal("The relative error cannot be %v.", rankError)
	}
	accuracy := integer(int(min(math.Ceil(1/rankError), math.MaxInt32)))
	wanted := cast(call("array", slice.Map(probabilities, double)...), types.Array(types.Double, false))
	none := plan.Lit([]any{}, types.Array(types.Double, false))
	return overNumbers("ApproxQuantile", child, columns, func(numbers []plan.Expr) plan.Expr {
		return call("array", slice.Map(numbers, func(number plan.Expr) plan.Expr {
			return call("coalesce", call("approx_percentile", nanAsNull(number, types.Double), wanted, accuracy), none)
		})...)
	}), nil
}

// FrequentItems gives, for each column, the values that at least a fraction of the rows have.
// Spark may add others, to get by with one pass.
func FrequentItems(child plan.Node, columns []*plan.Name, support float64) (plan.Node, error) {
	const leastSupport = 1e-4
	if isValid := leastSupport <= support && support <= 1; !isValid {
		return nil, illegal("The support must be from %v to 1, not %v.", leastSupport, support)
	}
	total := call("sum", column("rows"))
	total.Over = &plan.WindowSpec{}
	isFrequent := compare(column("rows"), plan.Ge, call("*", column("total"), double(support)))
	// A STRUCT carries NULL through the list.
	unwrap := &plan.UnresolvedLambda{Params: []string{"wrapped"}, Body: &plan.Name{Parts: []string{"wrapped", "item"}}}
	items := call("transform", call("collect_list", call("struct", column("item"))), unwrap)

	list := slice.Map(columns, func(c *plan.Name) plan.Expr {
		outputs := []plan.Expr{as(c, "item"), as(call("count", integer(1)), "rows")}
		var query plan.Node = &plan.Aggregate{Groups: []plan.Expr{c}, Outputs: outputs, Child: child}
		query = &plan.Project{List: []plan.Expr{&plan.Star{}, as(total, "total")}, Child: query}
		query = &plan.Aggregate{Outputs: []plan.Expr{items}, Child: &plan.Filter{Cond: isFrequent, Child: query}}
		return as(&plan.Subquery{Kind: plan.Scalar, Plan: query}, strings.Join(c.Parts, ".")+"_freqItems")
	})
	return &plan.Project{List: list, Child: &plan.OneRowRelation{}}, nil
}
