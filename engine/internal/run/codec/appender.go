package codec

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Appender appends the text of a row of a flat vector.
type Appender func(b []byte, v *vec.Vector, row int) []byte

// RowAppender appends the text of a row of flat columns.
type RowAppender func(b []byte, columns []*vec.Vector, row int) []byte

// Appender is Speller for values in a vector, which it does not box.
func (v Values) Appender(t *types.Type) Appender {
	switch t.Kind {
	case types.StringKind, types.BinaryKind:
		return func(b []byte, v *vec.Vector, row int) []byte { return append(b, v.Str(row)...) }
	case types.BooleanKind:
		return appenderOf(strconv.AppendBool)
	case types.ByteKind:
		return appendInteger[int8]
	case types.ShortKind:
		return appendInteger[int16]
	case types.IntKind:
		return appendInteger[int32]
	case types.LongKind:
		return appendInteger[int64]
	case types.FloatKind:
		return appenderOf(spell.AppendFloat)
	case types.DoubleKind:
		return appenderOf(spell.AppendDouble)
	case types.DecimalKind:
		return func(b []byte, v *vec.Vector, row int) []byte { return decimal.Append(b, v.Decimal(row), t.Scale) }
	case types.DateKind:
		pattern, zone := v.patternOf(t)
		return appenderOf(func(b []byte, date int32) []byte {
			return pattern.Append(b, int64(date)*datetime.Day, zone)
		})
	case types.TimestampKind, types.TimestampNTZKind:
		return appenderOf(v.timeAppender(t))
	case types.VariantKind:
		zone := v.Env.Zone
		return func(b []byte, v *vec.Vector, row int) []byte { return variant.Open(v.Str(row)).AppendJSON(b, zone) }
	default:
		text := v.Speller(t)
		return func(b []byte, v *vec.Vector, row int) []byte { return append(b, text(v.Get(row))...) }
	}
}

// ScientificAppender is Appender, except that it writes a DECIMAL below 0.000001 with an exponent, as Java does.
func (v Values) ScientificAppender(t *types.Type) Appender {
	const maxPlainScale = 6
	if t.Kind != types.DecimalKind || t.Scale <= maxPlainScale {
		return v.Appender(t)
	}
	return func(b []byte, v *vec.Vector, row int) []byte {
		return append(b, decimal.FormatScientific(v.Decimal(row), t.Scale)...)
	}
}

//go:noinline
func appenderOf[T any](appendValue func([]byte, T) []byte) Appender {
	return func(b []byte, v *vec.Vector, row int) []byte { return appendValue(b, vec.Values[T](v)[row]) }
}

func appendInteger[T checked.Int](b []byte, v *vec.Vector, row int) []byte {
	return strconv.AppendInt(b, int64(vec.Values[T](v)[row]), 10)
}

// timeAppender writes an offset that follows the fraction of a second apart, since a pattern without one is faster.
func (v Values) timeAppender(t *types.Type) func(b []byte, instant int64) []byte {
	whole, zone := v.patternOf(t)
	text := cmp.Or(v.Patterns[t.Kind], defaultPatterns[t.Kind])
	localText := strings.TrimRight(text, "X")
	if localText == text || !strings.HasSuffix(localText, "S") {
		return func(b []byte, instant int64) []byte { return whole.Append(b, instant, zone) }
	}

	// Each part is well formed, since the whole is.
	local, _ := datetime.CompileFormat(localText)
	offset, _ := datetime.CompileFormat(text[len(localText):])
	return func(b []byte, instant int64) []byte {
		b = local.Append(b, instant, zone)
		if datetime.Offset(instant, zone) == 0 {
			return append(b, 'Z')
		}
		return offset.Append(b, instant, zone)
	}
}

// patternOf returns how a date or a time is written.
func (v Values) patternOf(t *types.Type) (*datetime.Pattern, *time.Location) {
	text := cmp.Or(v.Patterns[t.Kind], defaultPatterns[t.Kind])
	pattern, _ := datetime.CompileFormat(text) // checked with the options
	if t.Kind == types.TimestampKind {
		return pattern, v.Env.Zone
	}
	return pattern, time.UTC
}
