package exec

import (
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// aggregate runs both halves of an aggregation, given the final one.
func (x *execution) aggregate(n *physical.HashAggregate, d demand, out sink) error {
	output := n.Output()
	exprs := slice.Pick(n.Outputs, positionsOf(d.columns, output))
	keys, calls := plan.Unique(n.Groups), plan.AggregateCalls(exprs)
	account := x.account()
	defer account.Close()

	inputs := slices.Clone(keys)
	groups := x.newAggregation(plan.Types(keys), calls, account)
	var plain []feed
	var distinct []*distinctFeed
	for i, call := range calls {
		f := feed{call: i, args: span(len(inputs), len(call.Call.Args)+len(call.Order)), filter: -1}
		if inputs = append(inputs, call.Children()...); call.Filter != nil {
			f.filter = len(inputs) - 1
			guardOperands(inputs[f.args[0]:f.filter], call.Filter)
		}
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
	for i := 0; err == nil && i < len(distinct); i++ {
		err = distinct[i].drainInto(groups)
	}
	if err != nil {
		return err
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
	return slices.DeleteFunc(through(filters, output, n.Outputs), func(f keyFilter) bool { return plan.Index(n.Groups, f.column) < 0 })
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

// distinctFeed finds the different operands within each group, for the DISTINCT aggregates that share them.
type distinctFeed struct {
	*aggregation
	operands []plan.Expr // and then the filter, if there is one
	columns  []int       // of the input: the keys and the operands
	filter   int
	feeds    []feed // over its own keys
}

func (a *aggregation) addDistinct(feeds []*distinctFeed, f feed, inputs []plan.Expr) []*distinctFeed {
	operands := inputs[f.args[0]:]
	i := slices.IndexFunc(feeds, func(d *distinctFeed) bool {
		return (d.filter < 0) == (f.filter < 0) && slices.EqualFunc(d.operands, operands, plan.Equal)
	})
	if i < 0 {
		columns := append(span(0, len(a.keys)), f.args...)
		own := a.x.newAggregation(slice.Pick(plan.Types(inputs), columns), nil, a.x.account())
		i, feeds = len(feeds), append(feeds, &distinctFeed{aggregation: own, operands: slices.Clone(operands), columns: columns, filter: f.filter})
	}
	feeds[i].feeds = append(feeds[i].feeds, feed{call: f.call, args: span(len(a.keys), len(f.args)), filter: -1})
	return feeds
}

func (d *distinctFeed) open(w *worker) consumer {
	keep := selecting(d.columns, d.feeding(w, nil))
	var rows []int32
	return func(b *vec.Batch) error {
		if d.filter < 0 {
			return keep(b, vec.Identity(b.Len))
		}
		rows = whereTrue(b.Cols[d.filter], rows)
		return keep(b, rows)
	}
}

func (d *distinctFeed) drainInto(groups *aggregation) error {
	defer d.account.Close()
	return d.emit(func(w *worker) consumer { return groups.feeding(w, d.feeds) })
}

func whereTrue(v *vec.Vector, rows []int32) []int32 {
	rows, n := vec.Resize(rows, v.Len()), 0
	for i, value := range vec.Values[bool](v) {
		rows[n] = int32(i)
		n += vec.Bit(value && !v.IsNull(i))
	}
	return rows[:n]
}

// resultTypes returns the types of the columns that an aggregation emits.
func (a *aggregation) resultTypes() []*types.Type { return slices.Concat(a.keys, plan.Types(a.calls)) }
