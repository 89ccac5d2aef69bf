package decimal

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/spell"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Number is a decimal numeral of any size: Digits times ten to the power -Scale.
type Number struct {
	Negative bool
	Digits   string // without leading zeros, so empty for zero
	Scale    int
}

// ParseNumber reads a numeral with an optional sign, point and exponent.
func ParseNumber(s string) (Number, bool) {
	var n Number
	if s != "" && (s[0] == '-' || s[0] == '+') {
		n.Negative = s[0] == '-'
		s = s[1:]
	}

	if i := strings.IndexAny(s, "eE"); i >= 0 {
		exponent, err := strconv.ParseInt(s[i+1:], 10, 32)
		if err != nil {
			return n, false
		}
		n.Scale = -int(exponent)
		s = s[:i]
	}

	whole, fraction, _ := strings.Cut(s, ".")
	digits := whole + fraction
	n.Digits = strings.TrimLeft(digits, "0")
	n.Scale += len(fraction)
	return n, digits != "" && strings.Trim(digits, "0123456789") == ""
}

// NumberOf returns the numeral that Java writes for the finite f.
func NumberOf(f float64, bitSize int) Number {
	n, _ := ParseNumber(spell.Scientific(f, bitSize))
	return n
}

// WholeDigits returns how many digits stand before the point; it is negative below 0.1.
func (n Number) WholeDigits() int { return max(len(n.Digits), 1) - n.Scale }

// To rounds n half up to the type t, and reports whether it fits.
func (n Number) To(t *types.Type) (Int128, bool) {
	kept := len(n.Digits) - n.Scale + t.Scale
	if n.Digits == "" || kept < 0 {
		return Int128{}, true
	}
	if kept > t.Precision {
		return Int128{}, false
	}

	var x Int128
	for _, digit := range []byte(n.Digits[:min(kept, len(n.Digits))]) {
		x, _ = x.MulChecked(powersOfTen[1])
		x = x.Add(FromInt64(int64(digit - '0')))
	}
	if kept >= len(n.Digits) {
		x, _ = x.MulChecked(powersOfTen[kept-len(n.Digits)])
	} else if n.Digits[kept] >= '5' {
		x = x.Add(one)
	}
	return x.negatedIf(n.Negative), x.Fits(t.Precision)
}

// Exact returns n with the narrowest type that holds it, unless that needs more than 38 digits.
func (n Number) Exact() (Int128, *types.Type, bool) {
	scale := max(n.Scale, 0)
	t := types.Decimal(max(n.WholeDigits()+scale, scale), scale)
	if t.Precision > types.MaxPrecision {
		return Int128{}, t, false
	}
	x, ok := n.To(t)
	return x, t, ok
}

// ParseLiteral reads a DECIMAL literal, without its BD suffix.
func ParseLiteral(s string) (Int128, *types.Type, error) {
	n, ok := ParseNumber(s)
	if !ok {
		return Int128{}, nil, sqlerr.New("INVALID_NUMERIC_LITERAL_RANGE", "%s is not a decimal number.", s)
	}
	x, t, ok := n.Exact()
	if !ok {
		return x, nil, sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"This number needs %d digits, and a DECIMAL holds %d.", t.Precision, types.MaxPrecision)
	}
	return x, t, nil
}

// String spells x as an integer.
func (x Int128) String() string { return Format(x, 0) }

// Format spells x with scale digits after the point, and no exponent.
func Format(x Int128, scale int) string { return string(Append(make([]byte, 0, 48), x, scale)) }

// Append appends what Format returns.
func Append(b []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		b = append(b, '-')
	}
	var digits [types.MaxPrecision + 1]byte
	first := min(putDigits(&digits, x.Abs()), len(digits)-scale-1)
	point := len(digits) - scale
	b = append(b, digits[first:point]...)
	if scale == 0 {
		return b
	}
	return append(append(b, '.'), digits[point:]...)
}

// putDigits writes a magnitude after leading zeros, and returns where it starts.
func putDigits(digits *[types.MaxPrecision + 1]byte, magnitude Int128) (first int) {
	copy(digits[:], "000000000000000000000000000000000000000")
	first = len(digits)
	for end := len(digits); !magnitude.IsZero(); end -= MaxInt64Digits {
		chunk := magnitude
		magnitude = Int128{}
		if chunk.Hi != 0 {
			magnitude, chunk = divideMagnitudes(chunk, powersOfTen[MaxInt64Digits])
		}
		first = end
		for n := chunk.Lo; n > 0; n /= 10 {
			first--
			digits[first] += byte(n % 10)
		}
	}
	return first
}

// MaxPlainScale is the largest scale at which FormatScientific never writes an exponent.
const MaxPlainScale = 6

// FormatScientific spells x as Java's BigDecimal.toString does: with an exponent below 0.000001.
func FormatScientific(x Int128, scale int) string {
	afterPoint := x.Digits() - 1
	if exponent := afterPoint - scale; exponent < -MaxPlainScale {
		return Format(x, afterPoint) + "E" + strconv.Itoa(exponent)
	}
	return Format(x, scale)
}

// Float64 returns the DOUBLE nearest to x at the given scale.
func Float64(x Int128, scale int) float64 {
	// Both operands are exact, so the division rounds once.
	if x.Fits(15) && scale <= 22 {
		return float64(int64(x.Lo)) / math.Pow10(scale)
	}
	return parseSpelling(x, scale, 64)
}

// Float32 returns the FLOAT nearest to x at the given scale.
func Float32(x Int128, scale int) float32 {
	if x.Fits(7) && scale <= 10 {
		return float32(int64(x.Lo)) / float32(math.Pow10(scale))
	}
	return float32(parseSpelling(x, scale, 32))
}

func parseSpelling(x Int128, scale, bitSize int) float64 {
	spelling := Append(make([]byte, 0, 48), x, scale)
	if scale > 0 {
		spelling = bytes.TrimRight(spelling, "0") // ParseFloat is far quicker on few digits
	}
	f, _ := strconv.ParseFloat(string(spelling), bitSize)
	return f
}

// FromFloat rounds the shortest spelling of f half up to the type t, and reports whether it fits.
func FromFloat(f float64, t *types.Type) (Int128, bool) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return Int128{}, false
	}
	if x, ok := roundShort(f, t); ok {
		return x, x.Fits(t.Precision)
	}
	return NumberOf(f, 64).To(t)
}

// Round returns n with exactly scale digits after the point; a negative scale rounds to tens, hundreds and so on.
func (n Number) Round(scale int, r Rounding) Number {
	switch {
	case n.Digits == "":
	case scale >= n.Scale:
		n.Digits += strings.Repeat("0", scale-n.Scale)
	default:
		n.Digits = n.dropDigits(n.Scale-scale, r)
	}
	n.Scale = scale
	return n
}

func (n Number) dropDigits(count int, r Rounding) string {
	kept := n.Digits[:max(len(n.Digits)-count, 0)]
	dropped := strings.TrimRight(n.Digits[len(kept):], "0")
	half := strings.Compare(dropped, "5")
	if count > len(n.Digits) {
		half = -1
	}
	odd := kept != "" && kept[len(kept)-1]%2 == 1
	if dropped == "" || !r.awayFromZero(half, n.Negative, odd) {
		return kept
	}

	head := strings.TrimRight(kept, "9")
	zeros := strings.Repeat("0", len(kept)-len(head))
	if head == "" {
		return "1" + zeros
	}
	return head[:len(head)-1] + string(head[len(head)-1]+1) + zeros
}

// Plain spells the magnitude of n without an exponent.
func (n Number) Plain() string {
	if n.Digits == "" && n.Scale <= 0 {
		return "0"
	}
	if n.Scale <= 0 {
		return n.Digits + strings.Repeat("0", -n.Scale)
	}
	digits := strings.Repeat("0", max(n.Scale+1-len(n.Digits), 0)) + n.Digits
	return digits[:len(digits)-n.Scale] + "." + digits[len(digits)-n.Scale:]
}
