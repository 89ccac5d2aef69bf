package stream

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
)

// timeKind is how a column tells the time that the watermark is about.
type timeKind uint8

const (
	untimed timeKind = iota
	instant          // an event's time, which is past once the watermark is later
	window           // a start and an end, which is past once the watermark reaches the end
)

// eventTimes are the columns that derive from those with a watermark.
type eventTimes map[plan.ID]timeKind

// follow notes which of n's columns tell the time.
func (t eventTimes) follow(n plan.Node) {
	switch n := n.(type) {
	case *plan.Project:
		for _, e := range n.List {
			t[plan.ToAttribute(e).ID] = t.of(e)
		}
	case *plan.Generate:
		if len(n.Attrs) == 1 && n.Attrs[0].Name == "window" && t.computes(n.Generator, "windows") {
			t[n.Attrs[0].ID] = window
		}
	case *plan.Union:
		for i, column := range n.Output() {
			differs := func(in plan.Node) bool { return t[in.Output()[i].ID] != t[column.ID] }
			if slices.ContainsFunc(n.Inputs, differs) {
				delete(t, column.ID)
			}
		}
	}
}

func (t eventTimes) of(e plan.Expr) timeKind {
	if column, ok := plan.Unalias(e).(*plan.Attribute); ok {
		return t[column.ID]
	}
	// Only the analyzer calls window_end, and it gives the window a column of its own.
	if t.computes(e, "window_end") {
		return window
	}
	return untimed
}

// computes reports whether e applies the named part of window() to an event's time.
func (t eventTimes) computes(e plan.Expr, function string) bool {
	return tree.Any(e, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && call.Traits.Name == function && t.of(call.Args[0]) == instant
	})
}

// timeColumnIn returns the first of the columns that tells the time.
func (t eventTimes) timeColumnIn(columns []plan.Expr) timeColumn {
	for i, column := range columns {
		if kind := t.of(column); kind != untimed {
			return timeColumn{i, kind}
		}
	}
	return timeColumn{}
}

// timeColumn is the column of a batch that tells when its rows are past.
type timeColumn struct {
	column int
	kind   timeKind
}

// times returns for each row the time that the watermark must pass. It never passes a NULL.
func (c timeColumn) times(b *vec.Batch) []int64 {
	if c.kind == untimed {
		return slices.Repeat([]int64{state.Never}, b.Len)
	}
	column := new(vec.Vector).Flatten(b.Cols[c.column])
	values, earlier := column, int64(0)
	if c.kind == window {
		values, earlier = column.Kids[1], 1 // the ends, which are past once it reaches them
	}

	times := slices.Clone(vec.Values[int64](values)[:b.Len])
	for row := range times {
		times[row] -= earlier
		if column.IsNull(row) {
			times[row] = state.Never
		}
	}
	return times
}

// split divides rows by whether a watermark has passed them.
func (c timeColumn) split(b *vec.Batch, watermark int64) (past, current []int32) {
	if c.kind == untimed || watermark == noTime {
		return nil, vec.Identity(b.Len)
	}
	return splitAt(c.times(b), watermark)
}

// splitAt divides rows by whether their times are before a watermark. noTime is before any.
func splitAt(times []int64, watermark int64) (past, current []int32) {
	current = make([]int32, 0, len(times))
	for row, at := range times {
		if at < watermark || at == noTime {
			past = append(past, int32(row))
		} else {
			current = append(current, int32(row))
		}
	}
	return past, current
}
