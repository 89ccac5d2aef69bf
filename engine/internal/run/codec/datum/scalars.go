package datum

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// scalarReader is Reader for schemas that have no parts.
func (o Options) scalarReader(written, read *Schema, t *types.Type) (r Reader, _ error) {
	switch {
	case t.Kind == types.DecimalKind:
		r = decimalReader(written, read, t)
	case read.Kind == Boolean && t.Kind == types.BooleanKind:
		r = readBoolean
	case read.Kind == Int || read.Kind == Long:
		r = o.wholeReader(read, t)
	case read.Kind == Float && t.Kind == types.FloatKind:
		r = floatReader[float32](written.Kind, read.Kind)
	case (read.Kind == Float || read.Kind == Double) && t.Kind == types.DoubleKind:
		r = floatReader[float64](written.Kind, read.Kind)
	case read.Kind == String && t.Kind == types.StringKind, read.Kind == Bytes && t.Kind == types.BinaryKind:
		r = readText
	case read.Kind == Enum && t.Kind == types.StringKind:
		r = enumReader(written, read)
	case read.Kind == Fixed && t.Kind == types.BinaryKind:
		r = func(in *Input, out *vec.Vector, row int) { out.SetStr(row, vec.Borrow(in.Fixed(int64(read.Size)))) }
	}
	if r == nil {
		return nil, mismatch(read, t)
	}
	return r, nil
}

func readBoolean(in *Input, out *vec.Vector, row int) {
	stored := in.Fixed(1)
	vec.Values[bool](out)[row] = stored != nil && stored[0] == 1
}

func readText(in *Input, out *vec.Vector, row int) { out.SetStr(row, vec.Borrow(in.Bytes())) }

func enumReader(written, read *Schema) Reader {
	symbols := slices.Clone(written.Symbols)
	for i, symbol := range symbols {
		if written != read && !slices.Contains(read.Symbols, symbol) {
			symbols[i] = read.DefaultSymbol
		}
	}
	return func(in *Input, out *vec.Vector, row int) {
		switch i := in.choice(len(symbols)); {
		case i < 0:
		case symbols[i] == "":
			in.fail(fmt.Errorf("%s lacks the symbol %s", read, written.Symbols[i]))
		default:
			out.SetStr(row, symbols[i])
		}
	}
}

func floatReader[T float32 | float64](written, read Kind) Reader {
	switch {
	case written == Double:
		return func(in *Input, out *vec.Vector, row int) { vec.Values[T](out)[row] = T(in.double()) }
	case written == Float:
		return func(in *Input, out *vec.Vector, row int) { vec.Values[T](out)[row] = T(in.float()) }
	case read == Float:
		return func(in *Input, out *vec.Vector, row int) { vec.Values[T](out)[row] = T(float32(in.Long())) }
	default:
		return func(in *Input, out *vec.Vector, row int) { vec.Values[T](out)[row] = T(in.Long()) }
	}
}

var errOutOfRange = errors.New("a value is out of the range of its type")

// wholeReader returns nil if an int or a long cannot be a t.
func (o Options) wholeReader(s *Schema, t *types.Type) Reader {
	own := scalarType(s)
	if own.IsInterval() && t.IsDatetime() || own.IsDatetime() && t.IsInterval() {
		return nil
	}
	switch kind := t.Kind; {
	case kind == types.LongKind, kind == types.DayTimeKind && s.Kind == Long:
		return func(in *Input, out *vec.Vector, row int) { vec.Values[int64](out)[row] = in.Long() }
	case s.Kind == Int:
		return o.intReader(s, t)
	case kind == types.TimestampKind || kind == types.TimestampNTZKind:
		return o.timestampReader(s, t)
	case kind == types.DateKind && s.Logical == "": // as Spark wrote dates before Avro had them
		const millisInDay = datetime.Day / datetime.Millisecond
		return func(in *Input, out *vec.Vector, row int) {
			vec.Values[int32](out)[row] = int32(in.Long() / millisInDay)
		}
	default:
		return nil
	}
}

func (o Options) intReader(s *Schema, t *types.Type) Reader {
	switch kind := t.Kind; {
	case kind == types.IntKind || kind == types.YearMonthKind:
		return narrowReader[int32]
	case kind == types.ShortKind:
		return narrowReader[int16]
	case kind == types.ByteKind:
		return narrowReader[int8]
	case kind == types.DoubleKind:
		return floatReader[float64](Int, Double)
	case kind == types.DateKind:
		return func(in *Input, out *vec.Vector, row int) { vec.Values[int32](out)[row] = o.readDate(in) }
	case kind == types.TimestampNTZKind && s.Logical == "date":
		return func(in *Input, out *vec.Vector, row int) {
			vec.Values[int64](out)[row] = multiply(in, int64(o.readDate(in)), datetime.Day)
		}
	default:
		return nil
	}
}

func narrowReader[T int8 | int16 | int32](in *Input, out *vec.Vector, row int) {
	n := in.Long()
	if n != int64(T(n)) {
		in.fail(errOutOfRange)
	}
	vec.Values[T](out)[row] = T(n)
}

func multiply(in *Input, n, factor int64) int64 {
	if n > math.MaxInt64/factor || n < math.MinInt64/factor {
		in.fail(errOutOfRange)
	}
	return n * factor
}

var errAncient = sqlerr.New("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME",
	"Avro data has a date before 1582-10-15 or a time before 1900, and does not say in which calendar.").
	WithHint("Set the option datetimeRebaseMode to LEGACY or CORRECTED.")

func (o *Options) readDate(in *Input) int32 {
	date := in.int()
	if date >= datetime.GregorianStart || o.Calendar == Corrected {
		return date
	}
	if o.Calendar == Unknown {
		in.fail(errAncient)
	}
	return datetime.RebaseDate(date)
}

// timestampUnit returns the nanoseconds in which a long counts the timestamps of t, or zero if it counts other things.
func timestampUnit(s *Schema, t *types.Type) int64 {
	logical, isLocal := strings.CutPrefix(s.Logical, localPrefix)
	switch {
	case s.Logical == "":
		return timestampUnits["timestamp-millis"]
	case isLocal != (t.Kind == types.TimestampNTZKind):
		return 0
	default:
		return timestampUnits[logical]
	}
}

func (o Options) timestampReader(s *Schema, t *types.Type) Reader {
	unit := timestampUnit(s, t)
	if unit == 0 {
		return nil
	}
	rebases := o.Calendar != Corrected && t.Kind == types.TimestampKind
	return func(in *Input, out *vec.Vector, row int) {
		micros := in.Long()
		if unit > 1000 {
			micros = multiply(in, micros, 1000)
		} else if unit < 1000 {
			micros = datetime.FloorDiv(micros, 1000)
		}
		if rebases && micros < datetime.ZonesStart {
			if o.Calendar == Unknown {
				in.fail(errAncient)
			}
			micros = o.Zone.Rebase(micros, true)
		}
		vec.Values[int64](out)[row] = micros
	}
}

// decimalReader returns nil unless t holds the whole part of every value. Those have the scale that was written.
func decimalReader(written, read *Schema, t *types.Type) Reader {
	if read.Logical != "decimal" || read.Precision-read.Scale > t.Precision-t.Scale {
		return nil
	}
	scale := read.Scale
	if written.Logical == "decimal" {
		scale = written.Scale
	}
	return func(in *Input, out *vec.Vector, row int) {
		var x decimal.Int128
		switch written.Kind {
		case Fixed:
			x = fromBigEndian(in, in.Fixed(int64(written.Size)))
		case Int, Long:
			x = decimal.FromInt64(in.Long())
		default:
			x = fromBigEndian(in, in.Bytes())
		}
		fits := x.Fits(t.Precision)
		if scale != t.Scale {
			x, fits = decimal.Convert(x, scale, t)
		}
		if !fits {
			in.fail(errOutOfRange)
		}
		out.SetDecimal(row, x)
	}
}

// fromBigEndian reads two's complement of any length.
func fromBigEndian(in *Input, stored []byte) (x decimal.Int128) {
	if len(stored) == 0 {
		in.fail(ErrMalformed)
		return x
	}
	x = decimal.FromInt64(int64(int8(stored[0])))
	for _, b := range stored[1:] {
		if x.Hi<<8>>8 != x.Hi {
			in.fail(errOutOfRange)
		}
		x = decimal.Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
	}
	return x
}
