package codec

import (
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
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
	case t.Kind == types.IntKind:
		return integerSetter[int32](general)
	case t.Kind == types.LongKind:
		return integerSetter[int64](general)
	case t.Kind == types.DoubleKind:
		return doubleSetter(general)
	case t.Kind == types.DecimalKind && t.Precision <= maxShortDigits:
		return decimalSetter(t, general)
	case t.Kind == types.DateKind && v.Patterns[t.Kind] == "":
		return dateSetter(general)
	case t.Kind == types.TimestampKind && v.Patterns[t.Kind] == "":
		return timestampSetter(v.Env.Zone, general)
	default:
		return general
	}
}

const maxShortDigits = 18

var powersOfTen = [maxShortDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// ShortNumber reads at most 18 characters of the form -123.45 as -12345 and 2. It leaves minus zero to others.
func ShortNumber(text string) (unscaled int64, scale int, ok bool) {
	if text == "" || len(text) > maxShortDigits {
		return 0, 0, false
	}

	first := vec.Bit(text[0] == '-')
	for i := first; i < len(text); i++ {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			unscaled = unscaled*10 + int64(digit)
		case text[i] == '.' && scale == 0 && i > first && i+1 < len(text):
			scale = len(text) - i - 1
		default:
			return 0, 0, false
		}
	}

	if first == 1 {
		return -unscaled, scale, unscaled != 0
	}
	return unscaled, scale, true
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
		micros, _, _ = ShortNumber(fraction[:n]) // no digits are none
		rest = fraction[n:]
		micros *= powersOfTen[6-n]
	}

	clock, ok := datetime.Clock(hour, minute, second, int(micros))
	return int64(date)*datetime.Day + clock, rest, ok
}

// twoDigits reads the start of text, or gives -1.
func twoDigits(text string) int {
	tens, units := text[0]-'0', text[1]-'0'
	if tens > 9 || units > 9 {
		return -1
	}
	return int(tens)*10 + int(units)
}

func integerSetter[T int32 | int64](general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		if n, scale, ok := ShortNumber(text); ok && scale == 0 && int64(T(n)) == n {
			vec.Values[T](v)[row] = T(n)
			return true
		}
		return general(v, row, text)
	}
}

// A quotient of two exact doubles is rounded once, and so correctly.
func doubleSetter(general Setter) Setter {
	const exact = 1 << 53
	return func(v *vec.Vector, row int, text string) bool {
		if n, scale, ok := ShortNumber(text); ok && -exact < n && n < exact {
			vec.Values[float64](v)[row] = float64(n) / float64(powersOfTen[scale])
			return true
		}
		return general(v, row, text)
	}
}

func decimalSetter(t *types.Type, general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		n, scale, ok := ShortNumber(text)
		if padding := t.Scale - scale; ok && padding >= 0 && max(n, -n) < powersOfTen[t.Precision-padding] {
			vec.Values[int64](v)[row] = n * powersOfTen[padding]
			return true
		}
		return general(v, row, text)
	}
}

func dateSetter(general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		if date, ok := ShortDate(text); ok {
			vec.Values[int32](v)[row] = date
			return true
		}
		return general(v, row, text)
	}
}

func timestampSetter(zone *time.Location, general Setter) Setter {
	return func(v *vec.Vector, row int, text string) bool {
		switch local, rest, ok := ShortLocal(text); {
		case ok && rest == "":
			vec.Values[int64](v)[row] = datetime.FromLocal(local, zone)
		case ok && rest == "Z":
			vec.Values[int64](v)[row] = local
		default:
			return general(v, row, text)
		}
		return true
	}
}
