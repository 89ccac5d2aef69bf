package united

import (
	"slices"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/types"
)

// wider returns a type for the values of two that differ, or nil.
// Only DOUBLE may fail to hold one, which reading reports.
func wider(a, b *types.Type) *types.Type {
	switch {
	case a.IsIntegral() && b.IsIntegral():
		if a.Kind < b.Kind {
			return b
		}
		return a
	case a.IsNumeric() && b.IsNumeric() && (a.IsFloating() || b.IsFloating()):
		return types.Double
	case a.IsNumeric() && b.IsNumeric():
		a, b = decimal.TypeFor(a), decimal.TypeFor(b)
		scale := max(a.Scale, b.Scale)
		if precision := scale + max(a.Precision-a.Scale, b.Precision-b.Scale); precision <= types.MaxPrecision {
			return types.Decimal(precision, scale)
		}
	case a.Kind == types.DateKind && b.IsDatetime():
		return b
	case b.Kind == types.DateKind && a.IsDatetime():
		return a
	}
	return nil
}

// holds reports whether a column of type t can take values that are stored as another.
func holds(t, stored *types.Type) bool {
	areStrings := t.Kind == types.StringKind && stored.Kind == types.StringKind
	if stored.Kind == types.NullKind || stored.Equal(t) || areStrings {
		return true
	}
	both := wider(t, stored)
	return both != nil && both.Equal(t)
}

// overlay returns t with what pick makes of each innermost type and its counterpart, by name, in another type.
func overlay(t, other *types.Type, pick func(t, other *types.Type) *types.Type) *types.Type {
	if t.Kind != other.Kind || !t.IsNested() {
		return pick(t, other)
	}
	result := *t
	if t.Key != nil {
		result.Key = overlay(t.Key, other.Key, pick)
	}
	if t.Elem != nil {
		result.Elem = overlay(t.Elem, other.Elem, pick)
	}
	result.Fields = slices.Clone(t.Fields)
	match := format.FieldMatcher(other.Fields)
	for i, field := range t.Fields {
		if at := match(i, field.Name); at >= 0 {
			result.Fields[i].Type = overlay(field.Type, other.Fields[at].Type, pick)
		}
	}
	return &result
}
