package decimal

import (
	"math"

	"matchbook/engine/types"
)

// Most numerals are short: an int64 holds their digits. These read and round them without a Number.

// ParseShort reads a numeral of at most 18 digits, with an optional sign and point, and no exponent.
func ParseShort(s string) (unscaled int64, scale int, ok bool) {
	negative := s != "" && s[0] == '-'
	if negative || s != "" && s[0] == '+' {
		s = s[1:]
	}
	digits := len(s)
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			unscaled = 10*unscaled + int64(digit)
		case s[i] == '.' && digits == len(s):
			digits--
			scale = digits - i
		default:
			return 0, 0, false
		}
	}
	if negative {
		unscaled = -unscaled
	}
	return unscaled, scale, digits > 0 && digits <= MaxInt64Digits
}

// ShortScale is the scale of the numerals that ShortOf finds.
const ShortScale = 6

// ShortOf returns the numeral that Java writes for f, if that has at most nine digits before the point and six after.
// No two numerals of 15 digits are read as the same DOUBLE, so one that is read as f is the shortest.
func ShortOf(f float64) (unscaled int64, ok bool) {
	rounded := math.RoundToEven(f * 1e6)
	return int64(rounded), math.Abs(rounded) < 1e15 && rounded/1e6 == f
}

// roundShort is FromFloat for an f that is short, or is too far from a half for its spelling to matter.
func roundShort(f float64, t *types.Type) (Int128, bool) {
	if unscaled, ok := ShortOf(f); ok {
		return Rescale(FromInt64(unscaled), ShortScale, t.Scale, HalfUp)
	}
	scaled := f * math.Pow10(t.Scale)
	rounded := math.RoundToEven(scaled)
	return FromInt64(int64(rounded)), math.Abs(scaled) < 1e12 && math.Abs(scaled-rounded) < 0.499
}
