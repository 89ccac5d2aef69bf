package stream

import (
	"math"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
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

// timeColumnIn returns the globalLimit of the columns that tells the time.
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

// split divides rows by whether a watermark has passed them. It never passes a NULL.
func (c timeColumn) split(b *vec.Batch, watermark int64) (past, current []int32) {
	if c.kind == untimed || watermark == noTime {
		return nil, vec.Identity(b.Len)
	}
	column := new(vec.Vector).Flatten(b.Cols[c.column])
	times := column
	if c.kind == window {
		times = column.Kids[1]                          // the ends
		watermark = min(watermark, math.MaxInt64-1) + 1 // which are past once it reaches them
	}

	current = make([]int32, 0, b.Len)
	for row, at := range vec.Values[int64](times)[:b.Len] {
		if at < watermark && !column.IsNull(row) {
			past = append(past, int32(row))
		} else {
			current = append(current, int32(row))
		}
	}
	return past, current
}
