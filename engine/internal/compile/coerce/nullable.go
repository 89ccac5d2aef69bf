package coerce

import (
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Nullable returns t without NOT NULL, at any depth.
func Nullable(t *types.Type) *types.Type {
	switch t.Kind {
	case types.ArrayKind:
		return types.Array(Nullable(t.Elem), true)
	case types.MapKind:
		return types.Map(Nullable(t.Key), Nullable(t.Elem), true)
	case types.StructKind:
		return types.Struct(slice.Map(t.Fields, func(f types.Field) types.Field {
			return types.Field{Name: f.Name, Type: Nullable(f.Type), Nullable: true, Comment: f.Comment}
		})...)
	default:
		return t
	}
}
