// Package coerce decides which types meet, and in what type. It only reasons about
// types: callers add the casts. A nil type means that there is no answer.
package coerce

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// Rules are Spark's coercion rules, which differ with spark.sql.ansi.enabled.
type Rules struct{ ANSI bool }

// Tightest returns the type that holds both a and b without loss.
func (r Rules) Tightest(a, b *types.Type) *types.Type {
	switch {
	case a.Kind == types.NullKind:
		return b
	case b.Kind == types.NullKind:
		return a
	case a.IsNested():
		return commonNested(a, b, r.Tightest)
	case a.Equal(b):
		return a
	case a.IsNumeric() && b.IsNumeric():
		return r.tightestNumber(a, b)
	case a.IsDatetime() && b.IsDatetime():
		if a.Kind == types.TimestampKind || b.Kind == types.TimestampKind {
			return types.Timestamp
		}
		return types.TimestampNTZ
	case a.Kind != b.Kind:
		return nil
	case a.Kind == types.StringKind:
		if a.Collation != b.Collation && a.Collation != "" && b.Collation != "" {
			return nil
		}
		return types.Collated(cmp.Or(a.Collation, b.Collation))
	default:
		return types.Interval(min(a.From, b.From), max(a.To, b.To))
	}
}

func (r Rules) tightestNumber(a, b *types.Type) *types.Type {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case b.Kind == types.DecimalKind:
		if a.IsIntegral() && b.Precision-b.Scale >= decimal.TypeFor(a).Precision {
			return b
		}
		return nil
	case b.Kind == types.FloatKind && r.ANSI:
		return types.Double
	default:
		return b
	}
}

// Wider returns the common type of the branches of a CASE, the columns of a UNION or the
// elements of an array. Decimals may lose fractional digits, and strings are promoted.
func (r Rules) Wider(ts ...*types.Type) *types.Type {
	if !r.ANSI {
		// Strings go first: INT and DATE have a common type only once a string is among them.
		ts = slices.Clone(ts)
		slices.SortStableFunc(ts, func(a, b *types.Type) int { return stringRank(a) - stringRank(b) })
	}
	return fold(ts, r.wider)
}

func stringRank(t *types.Type) int {
	for t.Kind == types.ArrayKind {
		t = t.Elem
	}
	if t.Kind == types.StringKind {
		return 0
	}
	return 1
}

// WiderWithoutStrings is Wider without the promotion of strings, as in greatest and least.
func (r Rules) WiderWithoutStrings(ts ...*types.Type) *types.Type {
	return fold(ts, r.widerWithoutStrings)
}

func fold(ts []*types.Type, common func(a, b *types.Type) *types.Type) *types.Type {
	result := types.Null
	for _, t := range ts {
		result = common(result, t)
		if result == nil {
			break
		}
	}
	return result
}

func (r Rules) wider(a, b *types.Type) *types.Type {
	if a.IsNested() && b.IsNested() {
		return commonNested(a, b, r.wider)
	}
	return cmp.Or(r.widerWithoutStrings(a, b), r.withString(a, b), r.withString(b, a))
}

func (r Rules) widerWithoutStrings(a, b *types.Type) *types.Type {
	if a.IsNested() && b.IsNested() {
		return commonNested(a, b, r.widerWithoutStrings)
	}
	if t := r.Tightest(a, b); t != nil || !a.IsNumeric() || !b.IsNumeric() {
		return t
	}
	if a.IsFloating() || b.IsFloating() {
		return types.Double
	}
	return decimal.WiderType(decimal.TypeFor(a), decimal.TypeFor(b))
}

// withString returns the type in which the string s meets a value of another kind.
func (r Rules) withString(s, other *types.Type) *types.Type {
	switch {
	case s.Kind != types.StringKind || other.Kind == types.StringKind || !atomic(other):
		return nil
	case !r.ANSI && (other.Kind == types.BinaryKind || other.Kind == types.BooleanKind):
		return nil
	case !r.ANSI:
		return s
	case other.IsIntegral():
		return types.Long
	case other.IsNumeric():
		return types.Double
	case other.IsInterval():
		return nil
	default:
		return other
	}
}

// Comparison returns the type in which a and b are compared. Outside ANSI mode, equality
// also holds between a BOOLEAN and a number, which is left to the caller.
func (r Rules) Comparison(a, b *types.Type) *types.Type {
	if b.Kind == types.StringKind {
		a, b = b, a
	}
	switch {
	case a.IsNested() || b.IsNested():
		return r.Tightest(a, b)
	case a.Kind != types.StringKind || b.Kind == types.StringKind || !atomic(b):
		return r.widerWithoutStrings(a, b)
	case r.ANSI:
		return r.withString(a, b)
	case b.Kind == types.DecimalKind:
		return types.Double
	case b.IsInterval():
		return nil
	default:
		return b
	}
}

func atomic(t *types.Type) bool {
	return !t.IsNested() && t.Kind != types.NullKind && t.Kind != types.CalendarIntervalKind
}

func commonNested(a, b *types.Type, common func(a, b *types.Type) *types.Type) *types.Type {
	if a.Kind != b.Kind || len(a.Fields) != len(b.Fields) {
		return nil
	}
	if a.Kind == types.StructKind {
		fields := make([]types.Field, len(a.Fields))
		for i, f := range a.Fields {
			g := b.Fields[i]
			t := common(f.Type, g.Type)
			if t == nil || !strings.EqualFold(f.Name, g.Name) {
				return nil
			}
			nullable := f.Nullable || g.Nullable || MayYieldNull(f.Type, t) || MayYieldNull(g.Type, t)
			fields[i] = types.Field{Name: f.Name, Type: t, Nullable: nullable}
		}
		return types.Struct(fields...)
	}
	elem := common(a.Elem, b.Elem)
	if elem == nil {
		return nil
	}
	elemNull := a.ElemNull || b.ElemNull || MayYieldNull(a.Elem, elem) || MayYieldNull(b.Elem, elem)
	if a.Kind == types.ArrayKind {
		return types.Array(elem, elemNull)
	}
	key := common(a.Key, b.Key)
	if key == nil || MayYieldNull(a.Key, key) || MayYieldNull(b.Key, key) {
		return nil
	}
	return types.Map(key, elem, elemNull)
}
