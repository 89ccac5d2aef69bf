package arrowvec

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Import copies a into a vector of type t, which must be a's own or a wider one.
// It panics for a value that t cannot hold.
func Import(a arrow.Array, t *types.Type) *vec.Vector {
	if extended, ok := a.(array.ExtensionArray); ok {
		a = extended.Storage()
	}
	if parts, ok := a.(*array.Struct); ok && t.Kind == types.VariantKind {
		return importVariants(parts)
	}

	v := vec.New(t).Reset(a.Len())
	if a.DataType().ID() == arrow.NULL || t.Kind == types.NullKind {
		return v.Fill(nil, a.Len())
	}
	if coded, ok := a.(*array.Dictionary); ok {
		return importDictionary(coded, t)
	}

	importValues(v, a)
	for i := 0; i < a.Len() && a.NullN() > 0; i++ {
		if a.IsNull(i) {
			v.SetNull(i)
		}
	}
	return v
}

func importDictionary(a *array.Dictionary, t *types.Type) *vec.Vector {
	rows := make([]int32, a.Len())
	for i := range rows {
		rows[i] = -1
		if a.IsValid(i) {
			rows[i] = int32(a.GetValueIndex(i))
		}
	}
	return new(vec.Vector).GatherOrNull(Import(a.Dictionary(), t), rows).Clone()
}

func importValues(v *vec.Vector, a arrow.Array) {
	switch a := a.(type) {
	case *array.Boolean:
		fill(v, a.Value)
	case *array.Int8:
		importNumbers(v, a.Int8Values())
	case *array.Int16:
		importNumbers(v, a.Int16Values())
	case *array.Int32:
		importNumbers(v, a.Int32Values())
	case *array.Int64:
		importNumbers(v, a.Int64Values())
	case *array.Uint8:
		importNumbers(v, a.Uint8Values())
	case *array.Uint16:
		importNumbers(v, a.Uint16Values())
	case *array.Uint32:
		importNumbers(v, a.Uint32Values())
	case *array.Float32:
		importNumbers(v, a.Float32Values())
	case *array.Float64:
		importNumbers(v, a.Float64Values())
	case *array.Date32:
		importNumbers(v, a.Date32Values())
	case *array.MonthInterval:
		importNumbers(v, a.MonthIntervalValues())
	case *array.MonthDayNanoInterval:
		fill(v, func(i int) datetime.Interval {
			x := a.Value(i)
			micros := datetime.FloorDiv(x.Nanoseconds, nanosPerMicro)
			return datetime.Interval{Months: x.Months, Days: x.Days, Micros: micros}
		})
	case *array.Duration:
		importMicros(v, a, a.DurationValues())
	case *array.Date64:
		importDays(v, a)
	case *array.Float16:
		fill(v, func(i int) float32 { return a.Value(i).Float32() })
	case *array.Decimal32:
		importNumbers(v, a.Values())
	case *array.Decimal64:
		importNumbers(v, a.Values())
	case *array.Uint64:
		fill(v.ResetWide(a.Len()), func(i int) decimal.Int128 { return decimal.Int128{Lo: a.Value(i)} })
	case *array.Decimal128:
		for i, x := range a.Values() {
			v.SetDecimal(i, decimal.Int128{Lo: x.LowBits(), Hi: x.HighBits()})
		}
	case *array.Timestamp:
		importMicros(v, a, a.TimestampValues())
	case interface{ Value(int) string }:
		for i := range v.Len() {
			v.SetStr(i, a.Value(i))
		}
	case interface{ Value(int) []byte }:
		for i := range v.Len() {
			v.SetStr(i, vec.Borrow(a.Value(i)))
		}
	case *array.Map:
		importLists(v, a)
		v.Kids = []*vec.Vector{Import(a.Keys(), v.Type.Key), Import(a.Items(), v.Type.Elem)}
	case array.ListLike:
		importLists(v, a)
		v.Kids = []*vec.Vector{Import(a.ListValues(), v.Type.Elem)}
	case *array.Struct:
		importStruct(v, a)
	default:
		panic(fmt.Sprintf("arrowvec: cannot import %s as %s", a.DataType(), v.Type))
	}
}

func fill[T any](v *vec.Vector, value func(row int) T) {
	values := vec.Values[T](v)
	for i := range values {
		values[i] = value(i)
	}
}

type number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~float32 | ~float64
}

func importNumbers[T number](v *vec.Vector, values []T) {
	switch {
	case v.Type.Kind == types.FloatKind:
		convert(vec.Values[float32](v), values)
	case v.Type.Kind == types.DoubleKind:
		convert(vec.Values[float64](v), values)
	case v.Width() == 1:
		convert(vec.Values[int8](v), values)
	case v.Width() == 2:
		convert(vec.Values[int16](v), values)
	case v.Width() == 4:
		convert(vec.Values[int32](v), values)
	default:
		convert(vec.Values[int64](v), values)
	}
}

func convert[To, From number](to []To, from []From) {
	for i, x := range from {
		to[i] = To(x)
	}
}

func importDays(v *vec.Vector, a *array.Date64) {
	fill(v, func(i int) int32 {
		days := datetime.FloorDiv(int64(a.Value(i)), datetime.Day/datetime.Millisecond)
		if int64(int32(days)) != days && a.IsValid(i) {
			panic(outOfRange(a, v.Type))
		}
		return int32(days)
	})
}

func importMicros[T ~int64](v *vec.Vector, a arrow.Array, values []T) {
	micros := vec.Values[int64](v)
	switch unit := a.DataType().(arrow.TemporalWithUnit).TimeUnit(); unit {
	case arrow.Microsecond:
		convert(micros, values)
	case arrow.Nanosecond:
		for i, x := range values {
			micros[i] = datetime.FloorDiv(int64(x), nanosPerMicro)
		}
	default:
		for i, x := range values {
			product, fits := checked.Mul(int64(x), unit.Multiplier().Microseconds())
			if !fits && a.IsValid(i) {
				panic(outOfRange(a, v.Type))
			}
			micros[i] = product
		}
	}
}

// LosesNanoseconds reports whether Import would cut a time in an array, or in its members, to the microsecond.
func LosesNanoseconds(data arrow.ArrayData) bool {
	if dictionary, ok := data.Dictionary().(*array.Data); ok && dictionary != nil {
		return LosesNanoseconds(dictionary)
	}
	timed, ok := data.DataType().(arrow.TemporalWithUnit)
	if !ok || timed.TimeUnit() != arrow.Nanosecond || data.Len() == 0 {
		return slices.ContainsFunc(data.Children(), LosesNanoseconds)
	}
	times := array.MakeFromData(data)
	for row, nanos := range arrow.GetValues[int64](data, 1) {
		if datetime.HasNanoseconds(nanos) && times.IsValid(row) {
			return true
		}
	}
	return false
}

func outOfRange(a arrow.Array, t *types.Type) error {
	return sqlerr.New("DATETIME_OVERFLOW", "A value of Arrow's %s is out of the range of %s.", a.DataType(), t)
}

func importLists(v *vec.Vector, a array.ListLike) {
	fill(v, func(i int) vec.Span {
		start, end := a.ValueOffsets(i)
		return vec.Span{Off: uint32(start), Len: uint32(end - start)}
	})
}

// importStruct matches fields by name, so that one which a lacks is NULL.
func importStruct(v *vec.Vector, a *array.Struct) {
	if v.Type.Kind == types.CalendarIntervalKind {
		months := a.Field(0).(*array.Int32)
		days := a.Field(1).(*array.Int32)
		micros := a.Field(2).(*array.Int64)
		fill(v, func(i int) datetime.Interval {
			return datetime.Interval{Months: months.Value(i), Days: days.Value(i), Micros: micros.Value(i)}
		})
		return
	}
	stored := a.DataType().(*arrow.StructType).Fields()
	for i, field := range v.Type.Fields {
		at := i
		if i >= len(stored) || stored[i].Name != field.Name {
			at = types.FindByName(stored, field.Name, func(f arrow.Field) string { return f.Name })
		}
		switch {
		case at < 0:
			v.Kids[i].Fill(nil, a.Len())
		case field.Type.Contains(func(t *types.Type) bool { return t.Kind == types.VariantKind }):
			v.Kids[i] = Import(nullWhere(a, a.Field(at)), field.Type)
		default:
			v.Kids[i] = Import(a.Field(at), field.Type)
		}
	}
}
