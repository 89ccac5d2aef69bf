package codec

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Setter reads a field into a row of a vector, or reports that it is malformed.
type Setter func(v *vec.Vector, row int, text string) bool

// Setter returns what stores the values that Parser gives. It reads the commonest spellings without boxing them.
func (v Values) Setter(t *types.Type) Setter {
	parse := v.Parser(t)
	general := func(v *vec.Vector, row int, text string) bool {
		value := parse(text)
		if value != nil {
			v.Set(row, value)
		}
		return value != nil
	}
	switch {
	case t.Kind == types.StringKind:
		return func(v *vec.Vector, row int, text string) bool {
			v.SetStr(row, text)
			return true
		}
	case t.Kind == types.BooleanKind:
		return booleanSetter(general)
	case t.Kind == types.ByteKind:
		return integerSetter[int8](general)
	case t.Kind == types.ShortKind:
		return integerSetter[int16](general)
	case t.Kind == types.IntKind:
		return integerSetter[int32](general)
	case t.Kind == types.LongKind:
		return integerSetter[int64](general)
	case t.Kind == types.DoubleKind && !v.hasNumeralForNonFinite():
		return doubleSetter(general)
	case t.Kind == types.DecimalKind && t.Precision <= decimal.MaxInt64Digits:
		return decimalSetter(t, general)
	case t.Kind == types.DateKind && v.Patterns[t.Kind] == "":
		return dateSetter(general)
	case t.Kind == types.TimestampKind && v.Patterns[t.Kind] == "":
		return timestampSetter(v.Env.Zone, general)
	case t.Kind == types.TimestampNTZKind && v.Patterns[t.Kind] == "":
		return localSetter(general)
	default:
		return general
	}
}

var powersOfTen = [decimal.MaxInt64Digits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// HasLeadingZero reports whether text starts as a code such as 00421 does.
func HasLeadingZero(text string) bool { return len(text) > 1 && text[0] == '0' && text[1]-'0' <= 9 }

// ShortDate reads a date of the form 2024-12-31.
func ShortDate(text string) (date int32, ok bool) {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	century := twoDigits(text)
	year := twoDigits(text[2:])
	month := twoDigits(text[5:])
	day := twoDigits(text[8:])
	if century|year|month|day < 0 {
		return 0, false
	}
	return datetime.Date(century*100+year, month, day)
}

// ShortLocal reads a time of the form 2024-12-31 23:59:59.999999, perhaps with a T for the space or a shorter fraction,
// and returns what follows it.
func ShortLocal(text string) (local int64, rest string, ok bool) {
	const clockAt, fractionAt = len("2024-12-31 "), len(time.DateTime)
	if len(text) < fractionAt || text[clockAt+2] != ':' || text[clockAt+5] != ':' {
		return 0, "", false
	}
	if between := text[clockAt-1]; between != ' ' && between != 'T' {
		return 0, "", false
	}

	date, ok := ShortDate(text[:clockAt-1])
	hour := twoDigits(text[clockAt:])
	minute := twoDigits(text[clockAt+3:])
	second := twoDigits(text[clockAt+6:])
	if !ok || hour|minute|second < 0 {
		return 0, "", false
	}

	rest = text[fractionAt:]
	var micros int64
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		n := min(LeadingDigits(fraction), 6)
		micros, _, _ = decimal.ParsePlain(fraction[:n]) // no digits are none
		rest = fraction[n:]
		micros *= powersOfTen[6-n]
	}

	clock, ok := datetime.Clock(hour, minute, second, int(micros))
	return int64(date)*datetime.Day + clock, rest, ok
}

// shortTimestamp reads what ShortLocal does: alone, or before Z or an offset such as +02:00.
func shortTimestamp(text string, zone *time.Location) (instant int64, ok bool) {
	local, rest, ok := ShortLocal(text)
	switch {
	case !ok || rest == "Z":
		return local, ok
	case rest == "":
		return datetime.FromLocal(local, zone), true
	case len(rest) != len("+02:00") || rest[0] != '+' && rest[0] != '-' || rest[3] != ':':
		return 0, false
	}

	const maxOffsetHours = 18
	hours, minutes := twoDigits(rest[1:]), twoDigits(rest[4:])
	offset, ok := datetime.Clock(hours, minutes, 0, 0)
	if rest[0] == '-' {
		offset = -offset
	}
	return local - offset, ok && hours|minutes >= 0 && hours < maxOffsetHours
}

// twoDigits reads the start of text, or gives -1.
func twoDigits(text string) int {
	tens, units := text[0]-'0', text[1]-'0'
	if tens > 9 || units > 9 {
		return -1
	}
	return int(tens)*10 + int(units)
}

//go:noinline
func booleanSetter(general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		vec.Values[bool](v)[row] = text == "true"
		return text == "true" || text == "false" || general(v, row, text)
	}
}

//go:noinline
func integerSetter[T checked.Int](general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		if n, scale, ok := decimal.ParsePlain(text); ok && scale == 0 && int64(T(n)) == n {
			vec.Values[T](v)[row] = T(n)
			return true
		}
		return general(v, row, text)
	}
}

// hasNumeralForNonFinite reports whether the options name a text such as -999 as NaN or an infinity.
func (v Values) hasNumeralForNonFinite() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(v.NonFinite)), isNumeral)
}

// isNumeral reports whether text has only the characters of -1.5e+3.
func isNumeral(text string) bool {
	for _, c := range []byte(text) {
		if c-'0' > 9 && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return false
		}
	}
	return text != ""
}

//go:noinline
func doubleSetter(general Setter) Setter {
	const exact = 1 << 53
	return func(v *vec.Vector, row int, text string) bool {
		n, scale, isShort := decimal.ParsePlain(text)
		if isShort && -exact < n && n < exact {
			// A quotient of two exact doubles is rounded once, and so correctly.
			vec.Values[float64](v)[row] = float64(n) / float64(powersOfTen[scale])
			return true
		}
		if !isShort && !isNumeral(text) {
			return general(v, row, text)
		}
		f, err := strconv.ParseFloat(text, 64)
		vec.Values[float64](v)[row] = f
		return err == nil || general(v, row, text)
	}
}

//go:noinline
func decimalSetter(t *types.Type, general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		n, scale, ok := decimal.ParsePlain(text)
		if padding := t.Scale - scale; ok && padding >= 0 && max(n, -n) < powersOfTen[t.Precision-padding] {
			vec.Values[int64](v)[row] = n * powersOfTen[padding]
			return true
		}
		return general(v, row, text)
	}
}

//go:noinline
func dateSetter(general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		if date, ok := ShortDate(text); ok {
			vec.Values[int32](v)[row] = date
			return true
		}
		return general(v, row, text)
	}
}

//go:noinline
func timestampSetter(zone *time.Location, general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		instant, ok := shortTimestamp(text, zone)
		vec.Values[int64](v)[row] = instant
		return ok || general(v, row, text)
	}
}

//go:noinline
func localSetter(general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		local, rest, ok := ShortLocal(text)
		vec.Values[int64](v)[row] = local
		return ok && rest == "" || general(v, row, text)
	}
}
