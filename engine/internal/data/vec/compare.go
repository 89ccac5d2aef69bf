package vec

import (
	"bytes"
	"cmp"
	"strings"

	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// Comparer returns a function that orders row i of a against row j of b, two flat vectors of
// one type, as Spark does: NULL first, NaN last, strings by their collation. It is valid
// until either vector changes.
func Comparer(a, b *Vector) func(i, j int) int {
	compare := valueComparer(a, b)
	if a.Nulls == nil && b.Nulls == nil {
		return compare
	}
	return func(i, j int) int {
		if x, y := a.IsNull(i), b.IsNull(j); x || y {
			return Bit(y) - Bit(x)
		}
		return compare(i, j)
	}
}

func valueComparer(a, b *Vector) func(i, j int) int {
	switch a.Type.Kind {
	case types.FloatKind:
		return elementComparer(a, b, CompareFloats[float32])
	case types.DoubleKind:
		return elementComparer(a, b, CompareFloats[float64])
	case types.CalendarIntervalKind:
		return elementComparer(a, b, compareIntervals)
	case types.StringKind, types.BinaryKind, types.VariantKind:
		if a.Type.Collation != "" {
			c := collation.Of(a.Type.Collation)
			return func(i, j int) int { return c.Compare(a.Str(i), b.Str(j)) }
		}
		return func(i, j int) int { return strings.Compare(a.Str(i), b.Str(j)) }
	case types.ArrayKind, types.MapKind:
		return listComparer(a, b)
	case types.StructKind:
		return RowComparer(a.Kids, b.Kids)
	}
	switch {
	case a.Wide || b.Wide:
		return func(i, j int) int { return a.Decimal(i).Cmp(b.Decimal(j)) }
	case a.width == 1:
		return integerComparer[int8](a, b)
	case a.width == 2:
		return integerComparer[int16](a, b)
	case a.width == 4:
		return integerComparer[int32](a, b)
	default:
		return integerComparer[int64](a, b)
	}
}

// RowComparer is Comparer over several columns, the first of which weighs most.
func RowComparer(a, b []*Vector) func(i, j int) int {
	columns := make([]func(i, j int) int, len(a))
	for c := range a {
		columns[c] = Comparer(a[c], b[c])
	}
	if len(columns) == 1 {
		return columns[0]
	}
	return func(i, j int) int {
		for _, compare := range columns {
			if order := compare(i, j); order != 0 {
				return order
			}
		}
		return 0
	}
}

func integerComparer[T Integer](a, b *Vector) func(i, j int) int {
	x, y := Values[T](a), Values[T](b)
	return func(i, j int) int { return cmp.Compare(x[i], y[j]) }
}

func elementComparer[T any](a, b *Vector, compare func(x, y T) int) func(i, j int) int {
	x, y := Values[T](a), Values[T](b)
	return func(i, j int) int { return compare(x[i], y[j]) }
}

func listComparer(a, b *Vector) func(i, j int) int {
	elements := RowComparer(a.Kids, b.Kids)
	return elementComparer(a, b, func(x, y Span) int {
		for e := range min(x.Len, y.Len) {
			if order := elements(int(x.Off+e), int(y.Off+e)); order != 0 {
				return order
			}
		}
		return cmp.Compare(x.Len, y.Len)
	})
}

// Identical reports whether row i of a is stored as row j of b is, in two flat vectors of one type.
// Unlike Comparer it tells -0.0 from 0.0 and knows no collation, so either row may stand for the other.
func Identical(a *Vector, i int, b *Vector, j int) bool {
	if x, y := a.IsNull(i), b.IsNull(j); x || y {
		return x == y
	}
	switch kind := a.Type.Kind; {
	case IsText(a.Type):
		return a.Str(i) == b.Str(j)
	case kind == types.StructKind:
		return identicalKids(a, i, b, j, 1)
	case kind == types.ArrayKind || kind == types.MapKind:
		x, y := Values[Span](a)[i], Values[Span](b)[j]
		return x.Len == y.Len && identicalKids(a, int(x.Off), b, int(y.Off), int(x.Len))
	default:
		return bytes.Equal(a.Element(i), b.Element(j))
	}
}

func identicalKids(a *Vector, i int, b *Vector, j, rows int) bool {
	for k, kid := range a.Kids {
		for row := range rows {
			if !Identical(kid, i+row, b.Kids[k], j+row) {
				return false
			}
		}
	}
	return true
}

// CompareFloats orders as Spark does: NaN equals itself and exceeds all else, and -0.0 equals 0.0.
func CompareFloats[T float32 | float64](x, y T) int {
	// Go puts NaN first, so its order of the negated values is the reverse of Spark's.
	return cmp.Compare(-y, -x)
}

func compareIntervals(x, y datetime.Interval) int {
	return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days), cmp.Compare(x.Micros, y.Micros))
}

// CompareValues orders two boxed values of type t as Comparer does.
func CompareValues(t *types.Type, a, b any) int {
	if a == nil || b == nil {
		return Bit(b == nil) - Bit(a == nil)
	}
	switch x := a.(type) {
	case int32:
		return cmp.Compare(x, b.(int32))
	case int64:
		return cmp.Compare(x, b.(int64))
	case float64:
		return CompareFloats(x, b.(float64))
	case decimal.Int128:
		return x.Cmp(b.(decimal.Int128))
	case string:
		if t.Collation == "" {
			return strings.Compare(x, b.(string))
		}
	}

	pair := New(t)
	pair.appendAll([]any{a, b})
	return Comparer(pair, pair)(0, 1)
}

// Integer is the element of every type that is stored as a whole number.
type Integer interface{ int8 | int16 | int32 | int64 }

// Bit returns 1 for true and 0 for false. It compiles to no branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
