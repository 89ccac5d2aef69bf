package rows

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Value returns a literal that is not nested, boxed as in package vec.
func Value(l *pb.Literal) (any, *types.Type, error) {
	switch v := l.GetValue().(type) {
	case *pb.Literal_Null:
		t, err := Type(v.Null)
		return nil, t, err
	case *pb.Literal_Binary:
		return string(v.Binary), types.Binary, nil
	case *pb.Literal_Boolean:
		return v.Boolean, types.Boolean, nil
	case *pb.Literal_Byte:
		return int8(v.Byte), types.Byte, nil
	case *pb.Literal_Short:
		return int16(v.Short), types.Short, nil
	case *pb.Literal_Integer:
		return v.Integer, types.Int, nil
	case *pb.Literal_Long:
		return v.Long, types.Long, nil
	case *pb.Literal_Float:
		return v.Float, types.Float, nil
	case *pb.Literal_Double:
		return v.Double, types.Double, nil
	case *pb.Literal_Decimal:
		return decimalValue(v.Decimal)
	case *pb.Literal_Text:
		return v.Text, types.String, nil
	case *pb.Literal_Date:
		return v.Date, types.Date, nil
	case *pb.Literal_Timestamp:
		return v.Timestamp, types.Timestamp, nil
	case *pb.Literal_TimestampNtz:
		return v.TimestampNtz, types.TimestampNTZ, nil
	case *pb.Literal_CalendarInterval:
		i := v.CalendarInterval
		return datetime.Interval{Months: i.Months, Days: i.Days, Micros: i.Microseconds}, types.CalendarInterval, nil
	case *pb.Literal_YearMonth:
		return v.YearMonth, types.YearMonth, nil
	case *pb.Literal_DayTime:
		return v.DayTime, types.DayTime, nil
	default:
		return nil, nil, sqlerr.NotImplemented("a literal of this type, such as TIME")
	}
}

// decimalValue has the type that was asked for, or a wider one if the digits need it.
func decimalValue(d *pb.Literal_DecimalValue) (any, *types.Type, error) {
	if _, isNumber := decimal.ParseNumber(d.Digits); !isNumber {
		return nil, nil, sqlerr.New("INVALID_NUMERIC_LITERAL_RANGE", "%q is not a DECIMAL.", d.Digits)
	}
	unscaled, own, err := decimal.ParseLiteral(d.Digits)
	if err != nil {
		return nil, nil, err
	}
	scale := max(own.Scale, int(d.GetScale()))
	t := types.Decimal(max(own.Precision-own.Scale+scale, int(d.GetPrecision())), scale)
	if t.Precision > types.MaxPrecision {
		return nil, nil, decimal.OutOfRange(d.Digits, decimal.Bounded(t.Precision, t.Scale))
	}
	converted, _ := decimal.Convert(unscaled, own.Scale, t) // which has room for it
	return converted, t, nil
}

// Literal is the reverse of Value, and takes nested values too.
func Literal(value any, t *types.Type) *pb.Literal {
	l := new(pb.Literal)
	switch v := value.(type) {
	case nil:
		l.Value = &pb.Literal_Null{Null: SparkType(t)}
	case bool:
		l.Value = &pb.Literal_Boolean{Boolean: v}
	case int8:
		l.Value = &pb.Literal_Byte{Byte: int32(v)}
	case int16:
		l.Value = &pb.Literal_Short{Short: int32(v)}
	case float32:
		l.Value = &pb.Literal_Float{Float: v}
	case float64:
		l.Value = &pb.Literal_Double{Double: v}
	case decimal.Int128:
		l.Value = &pb.Literal_Decimal{Decimal: &pb.Literal_DecimalValue{
			Digits: decimal.Format(v, t.Scale), Precision: new(int32(t.Precision)), Scale: new(int32(t.Scale)),
		}}
	case datetime.Interval:
		interval := &pb.Literal_IntervalValue{Months: v.Months, Days: v.Days, Microseconds: v.Micros}
		l.Value = &pb.Literal_CalendarInterval{CalendarInterval: interval}
	default:
		return literalByKind(value, t)
	}
	return l
}

// literalByKind is Literal for the types that share their boxes.
func literalByKind(value any, t *types.Type) *pb.Literal {
	literals := func(values []any, t *types.Type) []*pb.Literal {
		return slice.Map(values, func(value any) *pb.Literal { return Literal(value, t) })
	}
	l := new(pb.Literal)
	switch t.Kind {
	case types.IntKind:
		l.Value = &pb.Literal_Integer{Integer: value.(int32)}
	case types.DateKind:
		l.Value = &pb.Literal_Date{Date: value.(int32)}
	case types.YearMonthKind:
		l.Value = &pb.Literal_YearMonth{YearMonth: value.(int32)}
	case types.LongKind:
		l.Value = &pb.Literal_Long{Long: value.(int64)}
	case types.TimestampKind:
		l.Value = &pb.Literal_Timestamp{Timestamp: value.(int64)}
	case types.TimestampNTZKind:
		l.Value = &pb.Literal_TimestampNtz{TimestampNtz: value.(int64)}
	case types.DayTimeKind:
		l.Value = &pb.Literal_DayTime{DayTime: value.(int64)}
	case types.StringKind:
		l.Value = &pb.Literal_Text{Text: cast.ValidUTF8(value.(string))}
	case types.ArrayKind:
		array := &pb.Literal_ArrayValue{ElementType: SparkType(t.Elem), Elements: literals(value.([]any), t.Elem)}
		l.Value = &pb.Literal_Array{Array: array}
	case types.MapKind:
		m := value.(vec.Map)
		l.Value = &pb.Literal_Map{Map: &pb.Literal_MapValue{
			KeyType: SparkType(t.Key), ValueType: SparkType(t.Elem),
			Keys: literals(m.Keys, t.Key), Values: literals(m.Values, t.Elem),
		}}
	case types.StructKind:
		whole := &pb.Literal_StructValue{Type: SparkType(t)}
		for i, field := range value.([]any) {
			whole.Fields = append(whole.Fields, Literal(field, t.Fields[i].Type))
		}
		l.Value = &pb.Literal_Struct{Struct: whole}
	default:
		l.Value = &pb.Literal_Binary{Binary: []byte(value.(string))}
	}
	return l
}
