package coerce

import (
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// Implicit reports whether a function that wants the type to accepts an argument of the type from.
func (r Rules) Implicit(from, to *types.Type) bool {
	switch {
	case from.Kind == types.NullKind, from.Equal(to):
		return true
	case from.Kind == types.StringKind && r.ANSI:
		return atomic(to)
	case from.Kind == types.StringKind:
		return to.IsNumeric() || to.IsDatetime() || to.Kind == types.BinaryKind || to.Kind == types.StringKind
	case r.ANSI:
		return Assignable(from, to)
	case from.IsNested():
		return from.Kind != types.StructKind && memberwise(from, to, r.Implicit)
	default:
		return from.Kind != types.CalendarIntervalKind && Assignable(from, to)
	}
}

// Assignable reports whether INSERT may store a value of the type from in a column of the type to.
func Assignable(from, to *types.Type) bool {
	switch {
	case from.Kind == types.NullKind:
		return true
	case from.IsNested():
		return memberwise(from, to, Assignable)
	default:
		return from.Kind == to.Kind || to.Kind == types.StringKind ||
			from.IsNumeric() && to.IsNumeric() || from.IsDatetime() && to.IsDatetime()
	}
}

// Castable reports whether CAST accepts the two types. TRY_CAST follows the ANSI rules.
func (r Rules) Castable(from, to *types.Type) bool {
	switch {
	case from.Kind == types.NullKind, to.Kind == types.StringKind:
		return true
	case from.Kind == types.VariantKind:
		return !to.Contains(func(t *types.Type) bool {
			return t.IsInterval() || t.Kind == types.NullKind || t.Key != nil && t.Key.Kind != types.StringKind
		})
	case to.Kind == types.VariantKind:
		return !from.Contains(func(t *types.Type) bool {
			return t.IsInterval() || t.Kind == types.MapKind || t.Kind == types.StructKind
		})
	case from.IsNested():
		keysSurvive := r.ANSI || from.Key == nil || to.Key == nil || !MayYieldNull(from.Key, to.Key)
		return keysSurvive && memberwise(from, to, r.Castable)
	case from.Kind == types.StringKind:
		return !to.IsNested() && to.Kind != types.NullKind
	case from.Kind == to.Kind, from.IsDatetime() && to.IsDatetime():
		return true
	default:
		return r.convertsWithNumbers(from, to) || r.convertsWithNumbers(to, from) || !r.ANSI && legacyOnly(from, to)
	}
}

func (r Rules) convertsWithNumbers(number, other *types.Type) bool {
	switch other.Kind {
	case types.BooleanKind, types.TimestampKind:
		return number.IsNumeric()
	case types.YearMonthKind, types.DayTimeKind:
		return number.IsNumeric() && !number.IsFloating()
	default:
		return number.IsNumeric() && other.IsNumeric()
	}
}

func legacyOnly(from, to *types.Type) bool {
	switch from.Kind {
	case types.DateKind:
		return to.IsNumeric() || to.Kind == types.BooleanKind
	case types.TimestampKind:
		return to.Kind == types.BooleanKind
	case types.BooleanKind:
		return to.Kind == types.TimestampKind
	default:
		return from.IsIntegral() && to.Kind == types.BinaryKind
	}
}

// memberwise reports whether two nested types have one shape, with ok holding for each pair of members.
func memberwise(from, to *types.Type, ok func(from, to *types.Type) bool) bool {
	if from.Kind != to.Kind || len(from.Fields) != len(to.Fields) {
		return false
	}
	for i, f := range from.Fields {
		if !ok(f.Type, to.Fields[i].Type) {
			return false
		}
	}
	return (from.Key == nil || ok(from.Key, to.Key)) && (from.Elem == nil || ok(from.Elem, to.Elem))
}

// MayYieldNull reports whether Spark takes a cast of a value that is not NULL to be nullable.
func MayYieldNull(from, to *types.Type) bool {
	switch {
	case from.Kind == types.NullKind, from.Equal(to):
		return false
	case from.Kind == types.VariantKind:
		return true
	case to.Kind == types.StringKind:
		return false
	case from.Kind == types.StringKind:
		return to.Kind != types.BinaryKind
	case from.IsDatetime() && to.IsDatetime():
		return false
	case from.Kind == types.DateKind, to.Kind == types.CalendarIntervalKind:
		return true
	case to.Kind == types.DecimalKind:
		return !Lossless(from, to) && !roundsWithin(from, to)
	case to.IsIntegral():
		return from.IsNumeric() && !from.IsIntegral() || from.Kind == types.TimestampKind && to.Kind != types.LongKind
	default:
		return from.IsFloating() && to.Kind == types.TimestampKind
	}
}

func roundsWithin(from, to *types.Type) bool {
	whole := to.Precision - to.Scale
	return from.Kind == types.BooleanKind && whole > 0 ||
		from.Kind == types.DecimalKind && whole > from.Precision-from.Scale
}

// Lossless reports whether a cast only widens, and so can never fail.
func Lossless(from, to *types.Type) bool {
	switch {
	case from.Kind == types.NullKind, from.Equal(to):
		return true
	case from.IsNested():
		return memberwise(from, to, Lossless)
	case to.Kind == types.DecimalKind:
		d := decimal.TypeFor(from)
		digitsFit := d.Scale <= to.Scale && d.Precision-d.Scale <= to.Precision-to.Scale
		return from.IsNumeric() && !from.IsFloating() && digitsFit
	case from.IsNumeric() && to.IsNumeric():
		return from.Kind < to.Kind
	case from.Kind == to.Kind && from.IsInterval():
		return from.To <= to.To
	default:
		return to.Kind == types.StringKind || from.Kind == types.DateKind && to.IsDatetime()
	}
}
