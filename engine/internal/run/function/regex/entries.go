package regex

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var splitEntries = &fn.Def{
	Name: "split_entries",
	Args: fn.Args(types.String, types.String, types.String),
	Result: func(s *fn.Site) *types.Type {
		key := types.Field{Name: "key", Type: s.Type(0)}
		value := types.Field{Name: "value", Type: s.Type(0), Nullable: true}
		return types.Array(types.Struct(key, value), false)
	},
	Impl: overValidText(func(c *plan.Call) fn.Body {
		splitter := entrySplitter{between: compiler(c), within: compiler(c)}
		return fn.Body{Loop: splitter.loop, Strict: true, Total: true, CanFail: true}
	}),
}

type entrySplitter struct {
	between, within func(string) (*Pattern, error)
	entries, pair   []vec.Span
}

func (e *entrySplitter) loop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	entries := out.Kids[0]
	for i := range in.Len {
		if out.IsNull(i) {
			continue
		}
		first := entries.Len()
		if err := e.appendEntries(in, i, entries); err != nil {
			return err
		}
		vec.Values[vec.Span](out)[i] = spanOf(first, entries.Len())
		if err := fn.CheckBatch(in, out); err != nil {
			return err
		}
	}
	entries.Kids[0].BorrowHeap(in.Args[0])
	entries.Kids[1].BorrowHeap(in.Args[0])
	return nil
}

func (e *entrySplitter) appendEntries(in fn.Input, row int, out *vec.Vector) error {
	between, err := e.between(in.Args[1].Str(row))
	if err != nil {
		return err
	}
	within, err := e.within(in.Args[2].Str(row))
	if err != nil {
		return err
	}
	text := in.Args[0].Str(row)
	e.entries, err = between.appendSplit(in.Context, e.entries[:0], text, -1)
	if err != nil {
		return err
	}
	if len(e.entries) > fn.MaxElements {
		return fn.ErrTooManyElements
	}

	start := vec.Values[vec.Span](in.Args[0])[row].Off
	first := out.Extend(len(e.entries))
	for i, entry := range e.entries {
		e.pair, err = within.appendSplit(in.Context, e.pair[:0], textOf(text, entry), 2)
		if err != nil {
			return err
		}
		for field, part := range e.pair {
			part.Off += start + entry.Off
			vec.Values[vec.Span](out.Kids[field])[first+i] = part
		}
		if len(e.pair) == 1 {
			out.Kids[1].SetNull(first + i)
		}
	}
	return nil
}
