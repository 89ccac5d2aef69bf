package parquet

import (
	"slices"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// readableAs reports whether values stored as one type keep their meaning when a table declares another.
func readableAs(stored, wanted *types.Type) bool {
	switch wanted.Kind {
	case types.NullKind:
		return true
	case types.ByteKind, types.ShortKind, types.IntKind, types.LongKind:
		return stored.IsIntegral() && stored.Kind <= wanted.Kind
	case types.DoubleKind:
		return stored.IsFloating() || stored.IsIntegral() && stored.Kind <= types.IntKind
	case types.DecimalKind:
		if stored.IsIntegral() {
			stored = decimal.TypeFor(stored)
		}
		holdsWholePart := stored.Precision-stored.Scale <= wanted.Precision-wanted.Scale
		return stored.Kind == types.DecimalKind && stored.Scale <= wanted.Scale && holdsWholePart
	case types.TimestampNTZKind:
		return stored.Kind == types.TimestampNTZKind || stored.Kind == types.DateKind
	case types.StringKind, types.BinaryKind:
		return stored.Kind == types.StringKind || stored.Kind == types.BinaryKind
	case types.VariantKind: // older tables hold its two parts as one string of bytes
		return stored.Kind == wanted.Kind || stored.Kind == types.BinaryKind || isVariantGroup(stored)
	case types.TimestampKind:
		return stored.Kind == types.TimestampKind || stored.Kind == types.TimestampNTZKind
	case types.ArrayKind:
		return stored.Kind == wanted.Kind && readableAs(stored.Elem, wanted.Elem)
	case types.MapKind:
		return stored.Kind == wanted.Kind && readableAs(stored.Key, wanted.Key) && readableAs(stored.Elem, wanted.Elem)
	case types.StructKind:
		return stored.Kind == wanted.Kind && !slices.ContainsFunc(wanted.Fields, func(w types.Field) bool {
			return slices.ContainsFunc(stored.Fields, func(s types.Field) bool {
				return strings.EqualFold(s.Name, w.Name) && !readableAs(s.Type, w.Type)
			})
		})
	default:
		return stored.Kind == storageType(wanted).Kind
	}
}

// isVariantGroup reports whether t is how Spark 4.0, which marks it in no other way, stores a VARIANT.
func isVariantGroup(t *types.Type) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(t.Fields, func(f types.Field) bool {
			return f.Name == name && f.Type.Kind == types.BinaryKind
		})
	}
	return has("metadata") && has("value")
}

// storageType returns the type as which values of t are written.
func storageType(t *types.Type) *types.Type {
	switch t.Kind {
	case types.NullKind:
		return types.Boolean
	case types.YearMonthKind:
		return types.Int
	case types.DayTimeKind:
		return types.Long
	case types.ArrayKind:
		return types.Array(storageType(t.Elem), true)
	case types.MapKind:
		return types.Map(storageType(t.Key), storageType(t.Elem), true)
	case types.StructKind:
		fields := slices.Clone(t.Fields)
		for i, f := range fields {
			fields[i].Type = storageType(f.Type)
		}
		return types.Struct(fields...)
	default:
		return t
	}
}
