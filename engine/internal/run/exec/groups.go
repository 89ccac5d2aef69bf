package exec

import (
	"context"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// Groups is an aggregation whose state outlives a run, as a stream's does. Groups are numbered from zero.
type Groups struct {
	aggregation
	table  *aggregateTable
	inputs []plan.Expr
	feeds  []feed
	seen   []*Groups // for each DISTINCT call, the keys and operands that it has had
	flat   flattener
}

// NewGroups returns an aggregation that has seen no rows.
func NewGroups(keys []plan.Expr, calls []*plan.AggCall) *Groups {
	g := &Groups{
		aggregation: aggregation{keys: plan.Types(keys), calls: calls},
		inputs:      slices.Clone(keys),
		seen:        make([]*Groups, len(calls)),
	}
	for i, call := range calls {
		var f feed
		f, g.inputs = newFeed(i, call, g.inputs)
		g.feeds = append(g.feeds, f)
		if call.Distinct {
			g.seen[i] = NewGroups(slices.Concat(keys, slice.Pick(g.inputs, f.args)), nil)
		}
	}

	g.table = g.newTable()
	if len(keys) == 0 {
		g.table.group(nil, 0)
	}
	return g
}

// Inputs returns the columns that Add takes. The keys come first.
func (g *Groups) Inputs() []plan.Expr { return g.inputs }

// Keys returns a row for each group. It is borrowed until the groups change.
func (g *Groups) Keys() *vec.Batch { return g.table.Keys }

// Add folds rows in, and returns their groups, which are borrowed.
func (g *Groups) Add(b *vec.Batch) ([]int32, error) {
	all := g.table.group(b.Cols[:len(g.keys)], b.Len)
	for _, f := range g.feeds {
		groups := all
		operands := &vec.Batch{Cols: slice.Pick(b.Cols, f.args), Len: b.Len}
		if f.filter >= 0 || g.seen[f.call] != nil {
			rows := g.rowsFor(f, b)
			if len(rows) == 0 {
				continue
			}
			groups = compose(slices.Clone(all), true, rows)
			operands = new(vec.Batch).Gather(operands, rows)
		}
		if err := g.table.accumulators[f.call].Update(groups, g.flat.flatten(operands.Cols)); err != nil {
			return nil, sqlerr.At(err, g.calls[f.call].At)
		}
	}
	return all, nil
}

// rowsFor returns the rows that pass a call's FILTER and, if it is DISTINCT, are new to it.
func (g *Groups) rowsFor(f feed, b *vec.Batch) []int32 {
	rows := slices.Clone(vec.Identity(b.Len))
	if f.filter >= 0 {
		rows = whereTrue(new(vec.Vector).Flatten(b.Cols[f.filter]), nil)
	}
	seen := g.seen[f.call]
	if seen == nil || len(rows) == 0 {
		return rows
	}

	candidates := &vec.Batch{Cols: slices.Concat(b.Cols[:len(g.keys)], slice.Pick(b.Cols, f.args)), Len: b.Len}
	next := int32(seen.table.Len())
	fresh := rows[:0]
	for i, group := range seen.table.group(new(vec.Batch).Gather(candidates, rows).Cols, len(rows)) {
		if group == next {
			next++
			fresh = append(fresh, rows[i])
		}
	}
	return fresh
}

// Results returns the keys, and then the aggregates, of the listed groups.
func (g *Groups) Results(groups []int32) (*vec.Batch, error) {
	b := vec.NewBatch(g.keys)
	if len(groups) > 0 {
		b.Append(g.table.Keys, groups)
	}
	for i, accumulator := range g.table.accumulators {
		result := vec.New(g.calls[i].Type()).Reset(len(groups))
		if err := accumulator.Result(context.Background(), groups, result); err != nil {
			return nil, sqlerr.At(err, g.calls[i].At)
		}
		b.Cols = append(b.Cols, result.Clone())
	}
	return b, nil
}

// State returns, as batches, the groups that choose picks from a batch that begins with their keys.
func (g *Groups) State(choose func(keys *vec.Batch) []int32) []*vec.Batch {
	groups := choose(g.table.Keys)
	state := []*vec.Batch{vec.NewBatch(g.keys)}
	if len(groups) > 0 {
		state[0].Append(g.table.Keys, groups)
	}

	for _, accumulator := range g.table.accumulators {
		var exported vec.Batch
		accumulator.State(groups, &exported)
		state = append(state, exported.Clone())
	}
	for _, seen := range g.seen {
		if seen != nil {
			state = append(state, seen.State(choose)...)
		}
	}
	return state
}

// Restore forgets all groups but those of a State.
func (g *Groups) Restore(state []*vec.Batch) error {
	g.table = g.newTable()
	keys, rest := state[0], state[1+len(g.calls):]
	for from := 0; from < keys.Len; from += vec.BatchSize {
		to := min(from+vec.BatchSize, keys.Len)
		groups := g.table.group(new(vec.Batch).Slice(keys, from, to).Cols, to-from)
		for i, accumulator := range g.table.accumulators {
			if err := accumulator.Merge(groups, new(vec.Batch).Slice(state[1+i], from, to).Cols); err != nil {
				return sqlerr.At(err, g.calls[i].At)
			}
		}
	}

	for _, seen := range g.seen {
		if seen == nil {
			continue
		}
		if err := seen.Restore(rest[:1]); err != nil {
			return err
		}
		rest = rest[1:]
	}
	return nil
}

// Bytes estimates the memory held.
func (g *Groups) Bytes() int64 {
	size := g.table.Bytes()
	for i, accumulator := range g.table.accumulators {
		size += accumulator.Bytes()
		if g.seen[i] != nil {
			size += g.seen[i].Bytes()
		}
	}
	return size
}
