package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// aggregate runs both halves of an aggregation, given the final one.
func (x *execution) aggregate(n *physical.HashAggregate, d demand, out sink) error {
	output := n.Output()
	exprs := slice.Pick(n.Outputs, positionsOf(d.columns, output))
	keys := plan.Unique(n.Groups)
	calls := plan.AggregateCalls(exprs)
	account := x.account()
	defer account.Close()

	inputs := slices.Clone(keys)
	groups := x.newAggregation(plan.Types(keys), calls, account)
	var plain []feed
	var distinct []*distinctFeed
	for i, call := range calls {
		var f feed
		f, inputs = newFeed(i, call, inputs)
		if call.Distinct {
			distinct = groups.addDistinct(distinct, f, inputs)
		} else {
			plain = append(plain, f)
		}
	}
	for _, f := range distinct {
		defer f.account.Close()
	}

	partial := physical.Operator(physical.Operator(n.Child).Children()[0])
	err := x.compute(inputs, partial.Children()[0], keyFiltersBelow(d.filters, output, n), func(w *worker) consumer {
		consumers := []consumer{groups.feeding(w, plain)}
		for _, f := range distinct {
			consumers = append(consumers, f.open(w))
		}
		return func(b *vec.Batch) error { return pushToAll(consumers, b) }
	})
	if err != nil {
		return err
	}
	for _, f := range distinct {
		if err := f.drainInto(groups); err != nil {
			return err
		}
	}

	values := named(slices.Concat(keys, plan.Exprs(calls)), 0)
	return groups.emit(x.computing(overValues(exprs, values), plan.ToAttributes(values), out))
}

func span(first, n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = first + i
	}
	return positions
}

// newFeed appends a call's operands and filter to the inputs of an aggregation, and says where they are.
func newFeed(i int, call *plan.AggCall, inputs []plan.Expr) (feed, []plan.Expr) {
	first := len(inputs)
	f := feed{call: i, args: span(first, len(call.Call.Args)+len(call.Order)), filter: -1}
	inputs = append(inputs, call.Children()...)
	if call.Filter != nil {
		f.filter = len(inputs) - 1
		guardOperands(inputs[first:f.filter], call.Filter)
	}
	return f, inputs
}

// guardOperands keeps an aggregate's operands from failing in rows that its FILTER leaves out.
func guardOperands(operands []plan.Expr, filter plan.Expr) {
	for i, operand := range operands {
		if plan.CanFail(operand) {
			operands[i] = plan.If(filter, operand, plan.Lit(nil, operand.Type()))
		}
	}
}

// keyFiltersBelow returns the filters that are about a key, and so drop whole groups.
func keyFiltersBelow(filters []keyFilter, output []*plan.Attribute, n *physical.HashAggregate) []keyFilter {
	return onPartitions(through(filters, output, n.Outputs), n.Groups)
}

// overValues rewrites exprs to read the values that have been computed, each of which is an Alias.
func overValues(exprs, values []plan.Expr) []plan.Expr {
	columns := make(map[string]plan.Expr, len(values))
	for _, value := range values {
		columns[plan.Key(value)] = plan.ToAttribute(value)
	}
	rewritten, _ := tree.Map(exprs, func(e plan.Expr) plan.Expr {
		return tree.Replace(e, func(e plan.Expr) (plan.Expr, bool) {
			if _, isLiteral := e.(*plan.Literal); isLiteral {
				return e, true
			}
			column, ok := columns[plan.Key(e)]
			return column, ok
		})
	})
	return rewritten
}

func whereTrue(v *vec.Vector, rows []int32) []int32 {
	return simd.Select(vec.Resize(rows, v.Len()), vec.Identity(v.Len()), vec.Holds(v, new([]bool)), true)
}

// resultTypes returns the types of the columns that an aggregation emits.
func (a *aggregation) resultTypes() []*types.Type { return slices.Concat(a.keys, plan.Types(a.calls)) }
