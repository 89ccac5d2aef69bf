package coerce

import (
	"slices"

	"matchbook/engine/types"
)

// Unbounded returns t with STRING for each CHAR and VARCHAR in it: the type of its values outside a table.
// A type that has neither is returned as it is.
func Unbounded(t *types.Type) *types.Type {
	if t == nil || !t.Contains(func(t *types.Type) bool { return t.Bound != types.Unbounded }) {
		return t
	}
	return MapStrings(t, func(t *types.Type) { t.Bound, t.Length = types.Unbounded, 0 })
}

// MapStrings returns a copy of t in which change has been made to every string type.
func MapStrings(t *types.Type, change func(*types.Type)) *types.Type {
	if t == nil {
		return nil
	}
	mapped := *t
	mapped.Key, mapped.Elem = MapStrings(t.Key, change), MapStrings(t.Elem, change)
	mapped.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		mapped.Fields[i].Type = MapStrings(field.Type, change)
	}
	if t.Kind == types.StringKind {
		change(&mapped)
	}
	return &mapped
}
