package physical

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/types"
)

// use is how much of a column, or of a field in one, some expressions look at.
// One with neither the whole nor any fields is only tested for NULL.
type use struct {
	whole  bool
	fields map[int]*use // by position in the STRUCT
}

// uses is by column.
type uses map[plan.ID]*use

func usesOf(exprs []plan.Expr) uses {
	all := uses{}
	for _, e := range exprs {
		tree.Walk(e, all.add)
	}
	return all
}

// add records what e looks at, and reports whether that is up to its children.
func (all uses) add(e plan.Expr) bool {
	if test, ok := e.(*plan.IsNull); ok {
		return all.of(test.Child) == nil
	}
	found := all.of(e)
	if found != nil {
		found.whole = true
	}
	return found == nil
}

// of returns the use of a column or of a chain of its fields, and nil for any other expression.
func (all uses) of(e plan.Expr) *use {
	switch e := e.(type) {
	case *plan.Attribute:
		return useIn(all, e.ID)
	case *plan.GetField:
		if e.Child.Type().Kind != types.StructKind {
			return nil
		}
		if parent := all.of(e.Child); parent != nil {
			return useIn(parent.fields, e.Index)
		}
	}
	return nil
}

func useIn[K comparable](known map[K]*use, key K) *use {
	if known[key] == nil {
		known[key] = &use{fields: map[int]*use{}}
	}
	return known[key]
}

// pruned returns a STRUCT with only the fields that are used, or nil if it must be read whole.
func (u *use) pruned(t *types.Type) *types.Type {
	if u.whole || len(u.fields) == 0 || hasNamesakes(t) {
		return nil
	}
	var kept []types.Field
	for i, field := range t.Fields {
		if u.fields[i] == nil {
			continue
		}
		if narrower := u.fields[i].pruned(field.Type); narrower != nil {
			field.Type = narrower
		}
		kept = append(kept, field)
	}
	return types.Struct(kept...)
}

// hasNamesakes reports whether a STRUCT has fields that a source, which goes by name, could not tell apart.
func hasNamesakes(t *types.Type) bool {
	names := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		names[i] = strings.ToLower(field.Name)
	}
	slices.Sort(names)
	return len(slices.Compact(names)) < len(t.Fields)
}
