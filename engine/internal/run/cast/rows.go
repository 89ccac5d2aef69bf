package cast

import (
	"context"
	"math"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// rows converts a vector one row at a time, without boxing. Each function of a row may decline it,
// which leaves that row to the definition.
type rows struct {
	ctx     context.Context
	in, out *vec.Vector
	env     plan.Env
}

func (r rows) convert() error {
	r.out.AddNulls(r.in)
	switch from := r.in.Type; {
	case r.out.Type.Kind == types.StringKind:
		return r.toText()
	case from.Kind == types.StringKind:
		return r.fromText()
	case from.IsIntegral() || from.Kind == types.BooleanKind:
		return r.fromIntegers()
	case from.Kind == types.DecimalKind:
		return r.fromExact(r.in.Decimal, from.Scale)
	case from.Kind == types.FloatKind:
		floats := vec.Values[float32](r.in)
		return r.fromDoubles(func(i int) float64 { return float64(floats[i]) })
	case from.Kind == types.DoubleKind:
		doubles := vec.Values[float64](r.in)
		return r.fromDoubles(func(i int) float64 { return doubles[i] })
	case from.IsDatetime():
		return r.fromDatetimes()
	default:
		return r.byDefinition()
	}
}

func (r rows) byDefinition() error { return r.each(func(int) bool { return false }) }

// each calls set for the rows that are not NULL.
func (r rows) each(set func(i int) bool) error {
	for i := range r.in.Len() {
		if !r.in.IsNull(i) && !set(i) {
			if err := r.define(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r rows) define(i int) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	value, err := Value(r.in.Get(i), r.in.Type, r.out.Type, r.env)
	if err != nil {
		return err
	}
	r.out.Set(i, value)
	return nil
}

func fill[T any](r rows, convert func(i int) (T, bool)) error {
	results := vec.Values[T](r.out)
	for i := range results {
		if r.in.IsNull(i) {
			continue
		}
		var ok bool
		results[i], ok = convert(i)
		if !ok {
			if err := r.define(i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r rows) fillIntegers(convert func(i int) (int64, bool)) error {
	switch r.out.Width() {
	case 1:
		return fill(r, narrowed[int8](convert))
	case 2:
		return fill(r, narrowed[int16](convert))
	case 4:
		return fill(r, narrowed[int32](convert))
	default:
		return fill(r, convert)
	}
}

func narrowed[T checked.Int](convert func(i int) (int64, bool)) func(i int) (T, bool) {
	return func(i int) (T, bool) {
		n, ok := convert(i)
		return T(n), ok && int64(T(n)) == n
	}
}

func (r rows) fillDecimals(convert func(i int) (decimal.Int128, bool)) error {
	return r.each(func(i int) bool {
		x, ok := convert(i)
		if ok {
			r.out.SetDecimal(i, x)
		}
		return ok
	})
}

// fillText takes a function that appends a short text.
func (r rows) fillText(appendRow func(b []byte, i int) []byte) error {
	const room = 64
	for i := range r.in.Len() {
		if !r.in.IsNull(i) {
			r.out.SetAppended(i, appendRow(vec.Reserve(r.out.Heap, room), i))
		}
	}
	return nil
}

// integers returns a reader of any type that is stored as an integer.
func (r rows) integers() func(i int) int64 {
	switch r.in.Width() {
	case 1:
		return widened[int8](r.in)
	case 2:
		return widened[int16](r.in)
	case 4:
		return widened[int32](r.in)
	default:
		return widened[int64](r.in)
	}
}

func widened[T checked.Int](in *vec.Vector) func(i int) int64 {
	values := vec.Values[T](in)
	return func(i int) int64 { return int64(values[i]) }
}

func (r rows) fromIntegers() error {
	at := r.integers()
	switch to := r.out.Type; {
	case to.IsIntegral():
		return r.fillIntegers(func(i int) (int64, bool) { return at(i), true })
	case to.Kind == types.TimestampKind && r.in.Type.IsIntegral():
		return fill(r, func(i int) (int64, bool) { return checked.Mul(at(i), datetime.Second) })
	default:
		return r.fromExact(func(i int) decimal.Int128 { return decimal.FromInt64(at(i)) }, 0)
	}
}

func (r rows) fromExact(at func(i int) decimal.Int128, scale int) error {
	switch to := r.out.Type; {
	case to.Kind == types.BooleanKind:
		return fill(r, func(i int) (bool, bool) { return !at(i).IsZero(), true })
	case to.Kind == types.FloatKind:
		return fill(r, func(i int) (float32, bool) { return decimal.Float32(at(i), scale), true })
	case to.Kind == types.DoubleKind:
		return fill(r, func(i int) (float64, bool) { return decimal.Float64(at(i), scale), true })
	case to.Kind == types.DecimalKind:
		return r.fillDecimals(func(i int) (decimal.Int128, bool) { return decimal.Convert(at(i), scale, to) })
	case to.IsIntegral():
		return r.fillIntegers(func(i int) (int64, bool) {
			whole, _ := decimal.Rescale(at(i), scale, 0, decimal.Down)
			return int64(whole.Lo), whole.IsInt64()
		})
	default:
		return r.byDefinition()
	}
}

func (r rows) fromDoubles(at func(i int) float64) error {
	truncate := func(f float64) (int64, bool) { return int64(f), math.Abs(f) < 1<<62 }
	switch to := r.out.Type; {
	case to.Kind == types.BooleanKind:
		return fill(r, func(i int) (bool, bool) { return at(i) != 0, true })
	case to.Kind == types.DecimalKind:
		return r.fillDecimals(func(i int) (decimal.Int128, bool) { return decimal.FromFloat(at(i), to) })
	case to.IsIntegral():
		return r.fillIntegers(func(i int) (int64, bool) { return truncate(at(i)) })
	case to.Kind == types.TimestampKind:
		return fill(r, func(i int) (int64, bool) { return truncate(at(i) * float64(datetime.Second)) })
	default:
		return r.byDefinition()
	}
}

func (r rows) fromDatetimes() error {
	at := r.integers()
	from, to := r.in.Type, r.out.Type
	fromZone, toZone := r.env.ZoneOf(from), r.env.ZoneOf(to)
	switch {
	case from.Kind == types.DateKind && to.IsDatetime():
		return fill(r, func(i int) (int64, bool) { return datetime.Midnight(int32(at(i)), toZone) })
	case to.Kind == types.DateKind:
		return fill(r, func(i int) (int32, bool) { return datetime.DateOf(at(i), fromZone), true })
	case to.IsDatetime():
		return fill(r, func(i int) (int64, bool) {
			return datetime.FromLocal(datetime.ToLocal(at(i), fromZone), toZone), true
		})
	case from.Kind == types.TimestampKind && to.IsIntegral():
		return r.fillIntegers(func(i int) (int64, bool) { return datetime.FloorDiv(at(i), datetime.Second), true })
	case from.Kind == types.TimestampKind && to.Kind == types.DoubleKind:
		return fill(r, func(i int) (float64, bool) { return float64(at(i)) / float64(datetime.Second), true })
	default:
		return r.byDefinition()
	}
}

func (r rows) fromText() error {
	spans := vec.Values[vec.Span](r.in)
	text := func(i int) string { return r.in.Text(spans[i]) }
	switch to := r.out.Type; {
	case to.IsIntegral():
		return r.fillIntegers(func(i int) (int64, bool) {
			n, scale, ok := decimal.ParseShort(text(i))
			if ok && scale == 0 {
				return n, !strings.HasSuffix(text(i), ".")
			}
			n, err := strconv.ParseInt(text(i), 10, 64)
			return n, err == nil
		})
	case to.Kind == types.BooleanKind:
		return fill(r, func(i int) (value, ok bool) {
			value, ok = booleanWords[text(i)]
			return value, ok
		})
	case to.Kind == types.FloatKind:
		return fill(r, func(i int) (float32, bool) {
			f, ok := parseFloat(text(i), 32)
			return float32(f), ok
		})
	case to.Kind == types.DoubleKind:
		return fill(r, func(i int) (float64, bool) {
			if n, scale, ok := decimal.ParseShort(text(i)); ok && n != 0 && max(n, -n) < exactInDouble {
				return float64(n) / math.Pow10(scale), true // both are exact, so this rounds once
			}
			return parseFloat(text(i), 64)
		})
	case to.Kind == types.DecimalKind:
		return r.fillDecimals(func(i int) (decimal.Int128, bool) {
			n, scale, ok := decimal.ParseShort(text(i))
			if !ok {
				return decimal.Int128{}, false
			}
			return decimal.Convert(decimal.FromInt64(n), scale, to)
		})
	case to.Kind == types.DateKind:
		return fill(r, func(i int) (int32, bool) { return datetime.ParseDate(text(i)) })
	case to.Kind == types.TimestampKind:
		return fill(r, func(i int) (int64, bool) { return datetime.ParseTimestamp(text(i), r.env.Zone) })
	case to.Kind == types.TimestampNTZKind:
		return fill(r, func(i int) (int64, bool) { return datetime.ParseLocal(text(i)) })
	default:
		return r.byDefinition()
	}
}

func (r rows) toText() error {
	switch from := r.in.Type; {
	case from.IsIntegral():
		at := r.integers()
		return r.fillText(func(b []byte, i int) []byte { return strconv.AppendInt(b, at(i), 10) })
	case from.Kind == types.BooleanKind:
		return appendEach(r, strconv.AppendBool)
	case from.Kind == types.FloatKind:
		return appendEach(r, spell.AppendFloat)
	case from.Kind == types.DoubleKind:
		return appendEach(r, appendDouble)
	case from.Kind == types.DecimalKind && (r.env.Mode != plan.Legacy || from.Scale <= decimal.MaxPlainScale):
		return r.fillText(func(b []byte, i int) []byte { return decimal.Append(b, r.in.Decimal(i), from.Scale) })
	case from.Kind == types.DateKind:
		return appendEach(r, datetime.AppendDate)
	case from.IsDatetime():
		zone := r.env.ZoneOf(from)
		return appendEach(r, func(b []byte, instant int64) []byte {
			return datetime.AppendLocal(b, datetime.ToLocal(instant, zone))
		})
	default:
		return r.byDefinition()
	}
}

func appendEach[T any](r rows, appendValue func([]byte, T) []byte) error {
	values := vec.Values[T](r.in)
	return r.fillText(func(b []byte, i int) []byte { return appendValue(b, values[i]) })
}

// appendDouble spares a short numeral, such as a price, the search for the fewest digits.
func appendDouble(b []byte, f float64) []byte {
	unscaled, isShort := decimal.ShortOf(f)
	if magnitude := math.Abs(f); !isShort || magnitude < 1e-3 || magnitude >= 1e7 {
		return spell.AppendDouble(b, f)
	}
	b = decimal.Append(b, decimal.FromInt64(unscaled), decimal.ShortScale)
	for b[len(b)-1] == '0' && b[len(b)-2] != '.' {
		b = b[:len(b)-1]
	}
	return b
}
