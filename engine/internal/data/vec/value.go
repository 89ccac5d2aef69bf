package vec

import (
	"strings"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// A boxed value is one value outside a vector, as in a literal. NULL is nil;
// a DECIMAL is a decimal.Int128; text is a string; an ARRAY is a []any; a STRUCT
// is a []any of its fields; a MAP is a Map; anything else is its type's element.

// Map is a boxed MAP, in the order of its entries.
type Map struct{ Keys, Values []any }

// Get returns row i of a vector of any form, boxed. The value shares nothing with v.
func (v *Vector) Get(i int) any {
	if v.IsNull(i) {
		return nil
	}
	if v.Dict != nil {
		return v.Dict.Get(int(Values[int32](v)[i]))
	}
	switch v.Type.Kind {
	case types.BooleanKind:
		return Values[bool](v)[i]
	case types.ByteKind:
		return Values[int8](v)[i]
	case types.ShortKind:
		return Values[int16](v)[i]
	case types.IntKind, types.DateKind, types.YearMonthKind:
		return Values[int32](v)[i]
	case types.LongKind, types.TimestampKind, types.TimestampNTZKind, types.DayTimeKind:
		return Values[int64](v)[i]
	case types.FloatKind:
		return Values[float32](v)[i]
	case types.DoubleKind:
		return Values[float64](v)[i]
	case types.DecimalKind:
		return v.Decimal(i)
	case types.CalendarIntervalKind:
		return Values[datetime.Interval](v)[i]
	case types.StringKind, types.BinaryKind, types.VariantKind:
		return strings.Clone(v.Str(i))
	case types.ArrayKind:
		return v.Kids[0].getAll(Values[Span](v)[i])
	case types.MapKind:
		entries := Values[Span](v)[i]
		return Map{Keys: v.Kids[0].getAll(entries), Values: v.Kids[1].getAll(entries)}
	case types.StructKind:
		fields := make([]any, len(v.Kids))
		for f, kid := range v.Kids {
			fields[f] = kid.Get(i)
		}
		return fields
	default:
		return nil
	}
}

func (v *Vector) getAll(rows Span) []any {
	values := make([]any, rows.Len)
	for i := range values {
		values[i] = v.Get(int(rows.Off) + i)
	}
	return values
}

// Set stores a boxed value in row i of a built vector.
func (v *Vector) Set(i int, value any) {
	if v.Nulls != nil {
		v.Nulls[i] = false
	}
	switch x := value.(type) {
	case nil:
		v.SetNull(i)
	case bool:
		store(v, i, x)
	case int8:
		store(v, i, x)
	case int16:
		store(v, i, x)
	case int32:
		store(v, i, x)
	case int64:
		store(v, i, x)
	case float32:
		store(v, i, x)
	case float64:
		store(v, i, x)
	case datetime.Interval:
		store(v, i, x)
	case decimal.Int128:
		v.SetDecimal(i, x)
	case string:
		v.SetStr(i, x)
	case Map:
		store(v, i, v.Kids[0].appendAll(x.Keys))
		v.Kids[1].appendAll(x.Values)
	default:
		v.setNested(i, x.([]any))
	}
}

func (v *Vector) setNested(i int, values []any) {
	if v.Type.Kind == types.ArrayKind {
		store(v, i, v.Kids[0].appendAll(values))
		return
	}
	for f, kid := range v.Kids {
		kid.Set(i, values[f])
	}
}

// AppendValue adds a boxed value to the end of a built vector.
func (v *Vector) AppendValue(value any) { v.Set(v.Extend(1), value) }

func (v *Vector) appendAll(values []any) Span {
	first := v.Extend(len(values))
	for i, value := range values {
		v.Set(first+i, value)
	}
	return span(first, len(values))
}

// Fill makes v a constant vector of n copies of a boxed value, and returns v.
func (v *Vector) Fill(value any, n int) *Vector {
	if value == nil {
		return v.ResetNull(v.Type, n)
	}
	one := New(v.Type)
	one.AppendValue(value)
	return v.Repeat(one, 0, n)
}

func store[T any](v *Vector, i int, x T) { Values[T](v)[i] = x }
