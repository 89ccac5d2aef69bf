package aggregate

import (
	"context"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// group is the rows of one group, in the order of their arrival. The columns are the call's
// arguments and then its WITHIN GROUP keys, and are nil where an argument is a constant.
type group struct {
	columns  []*vec.Vector
	rows     []int32
	ctx      context.Context // once it is done, the result is discarded
	selector *selector
}

// sorted returns the rows in the order of the given columns. Rows that tie keep their order.
func (g group) sorted(first int, order ...*plan.SortOrder) []int32 {
	keys := g.columns[first:]
	if len(order) == 0 {
		return g.rows
	}
	comparers := make([]func(i, j int) int, len(order))
	for k := range order {
		comparers[k] = vec.Comparer(keys[k], keys[k])
	}

	slices.SortFunc(g.rows, func(i, j int32) int {
		if g.ctx.Err() != nil {
			return 0
		}
		for k, compare := range comparers {
			result := compare(int(i), int(j))
			reversed := order[k].Descending
			if keys[k].IsNull(int(i)) || keys[k].IsNull(int(j)) {
				reversed = !order[k].NullsFirst
			}
			if result != 0 {
				return result * (1 - 2*vec.Bit(reversed))
			}
		}
		return int(i - j)
	})
	return g.rows
}

// rowCollector is an accumulator that keeps every row in which the subject is not NULL.
type rowCollector struct {
	call   *plan.AggCall
	finish func(*plan.AggCall, group) (any, error)

	stored   []int // the operands that are kept; the first is the subject
	operands int
	kept     *vec.Batch
	members  membership
	unnester unnester
	nonNull  nullFilter
}

// gathered returns an Aggregate whose result, boxed, is a function of all of a group's rows.
func gathered(finish func(*plan.AggCall, group) (any, error)) *fn.Aggregate {
	return &fn.Aggregate{New: func(c *plan.AggCall) fn.Accumulator {
		g := newRowCollector(c)
		g.finish = finish
		return g
	}}
}

func newRowCollector(c *plan.AggCall) *rowCollector {
	operands := slices.Concat(c.Call.Args, plan.Exprs(c.Order))
	g := &rowCollector{call: c, operands: len(operands)}
	var columns []*types.Type
	for i, operand := range operands {
		if _, constant := operand.(*plan.Literal); !constant || i == subjectOf(c) {
			g.stored = append(g.stored, i)
			columns = append(columns, operand.Type())
		}
	}
	g.kept = vec.NewBatch(columns)
	return g
}

// subjectOf returns which operand is aggregated: the first argument, unless that is only a fraction.
func subjectOf(c *plan.AggCall) int {
	if name := c.Call.Traits.Name; name == "percentile_cont" || name == "percentile_disc" {
		return 1
	}
	return 0
}

func (g *rowCollector) Grow(n int)   { g.members.groups = max(g.members.groups, n) }
func (g *rowCollector) Bytes() int64 { return g.kept.Footprint() + g.members.bytes() }

func (g *rowCollector) Update(groups []int32, args []*vec.Vector) error {
	columns := make([]*vec.Vector, len(g.stored))
	for i, operand := range g.stored {
		columns[i] = args[operand]
	}
	g.keep(g.nonNull.only(groups, columns, args[subjectOf(g.call):][:1]))
	return nil
}

func (g *rowCollector) keep(groups []int32, columns []*vec.Vector) {
	g.members.add(groups)
	g.kept.Append(&vec.Batch{Cols: columns, Len: len(groups)}, nil)
}

// State has an ARRAY for each kept operand.
func (g *rowCollector) State(groups []int32, out *vec.Batch) {
	spans := vec.New(types.Array(types.Null, true)).Reset(len(groups))
	rows := g.members.lists(groups, spans, nil)
	*out = vec.Batch{Len: len(groups)}
	for _, column := range g.kept.Cols {
		arrays := vec.New(types.Array(column.Type, true)).Alias(spans)
		arrays.Kids = []*vec.Vector{new(vec.Vector).Gather(column, rows)}
		out.Cols = append(out.Cols, arrays)
	}
}

func (g *rowCollector) Merge(groups []int32, state []*vec.Vector) error {
	g.keep(g.unnester.unnest(groups, state))
	return nil
}

func (g *rowCollector) Result(ctx context.Context, groups []int32, out *vec.Vector) error {
	g.members.index()
	members := group{ctx: ctx, columns: make([]*vec.Vector, g.operands), selector: new(selector)}
	for i, operand := range g.stored {
		members.columns[operand] = g.kept.Cols[i]
	}
	for i, group := range groups {
		members.rows = g.members.appendRows(members.rows[:0], group)
		value, err := g.finish(g.call, members)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return err
		}
		out.Set(i, value)
	}
	return nil
}

// listCollector is collect_list, whose elements stay where they were kept.
type listCollector struct{ *rowCollector }

var collectingLists = &fn.Aggregate{
	New:            func(c *plan.AggCall) fn.Accumulator { return listCollector{newRowCollector(c)} },
	OrderSensitive: true,
}

func (l listCollector) Result(_ context.Context, groups []int32, out *vec.Vector) error {
	out.Kids[0].Gather(l.kept.Cols[0], l.members.lists(groups, out, nil))
	return nil
}
