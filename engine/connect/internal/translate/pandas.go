package translate

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// internalFunction is one that PySpark calls for its plots and for pandas-on-Spark, and that SQL has no name for.
type internalFunction struct {
	arity  int
	define func(args []plan.Expr) plan.Expr // nil for one that Matchbook lacks
}

var internalFunctions = map[string]internalFunction{
	"distributed_id":          {0, rowNumber},
	"distributed_sequence_id": {0, rowNumber},
	"timestamp_ntz_to_long":   {1, func(args []plan.Expr) plan.Expr { return builtin("unix_timestamp", args...) }},
	"collect_top_k":           {3, topValues},
	"array_binary_search":     {2, sortedPosition},
	"pandas_var":              {2, variance},
	"pandas_stddev":           {2, func(args []plan.Expr) plan.Expr { return builtin("sqrt", variance(args)) }},
	"pandas_covar":            {3, covariance},
	"pandas_skew":             {1, sampleSkewness},
	"pandas_kurt":             {1, sampleKurtosis},
	"pandas_product":          {},
	"pandas_mode":             {},
	"ewm":                     {},
	"null_index":              {},
}

func (f internalFunction) call(name string, args []plan.Expr) plan.Expr {
	switch {
	case f.define == nil:
		refuse("the function %s of pandas-on-Spark", name)
	case len(args) != f.arity:
		invalid("The function %s takes %d argument(s).", name, f.arity)
	}
	return f.define(args)
}

func builtin(name string, args ...plan.Expr) plan.Expr {
	return plan.Builtin(plan.Origin{}, name, args...)
}

func integer(n int32) plan.Expr { return plan.Lit(n, types.Int) }

// rowNumber counts from 0 without gaps, since there is one partition.
func rowNumber([]plan.Expr) plan.Expr { return builtin("monotonically_increasing_id") }

// topValues is so many of a group's greatest values, or of its least.
func topValues(args []plan.Expr) plan.Expr {
	value, count, isAscending := args[0], args[1], args[2]
	return builtin("slice", builtin("sort_array", builtin("collect_list", value), isAscending), integer(1), count)
}

// sortedPosition is that of a value in a sorted array, from 0. If it is absent, it is -1 less the one it would have.
func sortedPosition(args []plan.Expr) plan.Expr {
	array, value := args[0], args[1]
	withValue := builtin("sort_array", builtin("array_append", array, value))
	fromOne := builtin("int", builtin("array_position", withValue, value))
	isPresent := builtin("array_contains", array, value)
	return builtin("if", isPresent, builtin("-", fromOne, integer(1)), builtin("negative", fromOne))
}

// corrected turns a population's moment into that of a sample, which has lost some degrees of freedom.
func corrected(moment, count, lost plan.Expr) plan.Expr {
	scaled := builtin("/", builtin("*", moment, count), builtin("-", count, lost))
	return ifMoreThan(count, lost, scaled)
}

func ifMoreThan(count, least, value plan.Expr) plan.Expr {
	return conditional([]plan.Expr{&plan.Compare{Op: plan.Gt, Left: count, Right: least}, value})
}

func variance(args []plan.Expr) plan.Expr {
	return corrected(builtin("var_pop", args[0]), builtin("count", args[0]), args[1])
}

func covariance(args []plan.Expr) plan.Expr {
	return corrected(builtin("covar_pop", args[:2]...), builtin("count", args[:2]...), args[2])
}

// countPlus is the number of values and some more, as a DOUBLE so that its products cannot overflow.
func countPlus(value plan.Expr, more float64) plan.Expr {
	return builtin("+", builtin("count", value), plan.Lit(more, types.Double))
}

// sampleSkewness is g1 √(n (n - 1)) / (n - 2), and 0 for values that are all alike.
func sampleSkewness(args []plan.Expr) plan.Expr {
	x := args[0]
	root := builtin("sqrt", builtin("*", countPlus(x, 0), countPlus(x, -1)))
	skewness := builtin("/", builtin("*", builtin("skewness", x), root), countPlus(x, -2))
	return ifMoreThan(builtin("count", x), integer(2), builtin("coalesce", skewness, integer(0)))
}

// sampleKurtosis is ((n + 1) g2 + 6) (n - 1) / ((n - 2) (n - 3)), and 0 for values that are all alike.
func sampleKurtosis(args []plan.Expr) plan.Expr {
	x := args[0]
	shifted := builtin("+", builtin("*", countPlus(x, 1), builtin("kurtosis", x)), integer(6))
	divisor := builtin("*", countPlus(x, -2), countPlus(x, -3))
	kurtosis := builtin("/", builtin("*", shifted, countPlus(x, -1)), divisor)
	return ifMoreThan(builtin("count", x), integer(3), builtin("coalesce", kurtosis, integer(0)))
}
