// Package aggregate holds the functions that fold the rows of a group into one value.
//
// Each is built on one of three accumulators: a few numbers a group (folding), one chosen row
// a group (rowChooser), or all of a group's rows (rowCollector).
package aggregate

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the aggregate functions.
var Defs = slices.Concat(countDefs, sumDefs, choiceDefs, logicDefs, momentDefs, listDefs, quantileDefs, groupingDefs)

// The analyzer replaces calls of these, so they have no accumulator.
var groupingDefs = []*fn.Def{
	{
		Name:      "grouping",
		Doc:       "1 in the rows where a key of ROLLUP, CUBE or GROUPING SETS is summed over, and otherwise 0.",
		Args:      fn.Args(fn.Any),
		Result:    fn.Returns(types.Byte),
		Null:      plan.NeverNull,
		Aggregate: &fn.Aggregate{},
		Examples: fn.Examples{
			"SELECT grouping(k), count(*) FROM VALUES (7) t(k) GROUP BY ROLLUP (k) ORDER BY 1": "0\t1\n1\t1",
		},
	},
	{
		Name:      "grouping_id",
		Doc:       "The bits that grouping gives for all the keys, as one number with the first key highest.",
		Args:      fn.Args(fn.Optional(fn.Repeated(fn.Any))),
		Result:    fn.Returns(types.Long),
		Null:      plan.NeverNull,
		Aggregate: &fn.Aggregate{},
		Examples: fn.Examples{
			"SELECT grouping_id() FROM VALUES (7, 8) t(a, b) GROUP BY ROLLUP (a, b) ORDER BY 1": "0\n1\n3",
		},
	},
}

// constantArg returns the value of an argument that binding has folded.
func constantArg(c *plan.AggCall, i int) any { return c.Call.Args[i].(*plan.Literal).Value }
