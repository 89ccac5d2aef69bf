package codec

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

const (
	// IntDigits is how many digits an INT always holds.
	IntDigits = 9
	// DoubleDigits is how many significant digits a DOUBLE always keeps.
	DoubleDigits = 15
	// printedDoubleDigits is the most that programs print of a DOUBLE in scientific notation.
	printedDoubleDigits = 19
)

// Digits is what a type needs in order to hold some numbers without changing any.
type Digits struct {
	whole, scale          int // the most digits before and after the point
	fractional            bool
	beyondInt, beyondLong bool
	beyondDouble          bool
}

var nonFiniteWords = []string{"NaN", "nan", "inf", "Inf", "INF", "Infinity"}

// number is the parts of -12.50e3.
type number struct {
	whole, fraction string
	exponent        int
	hasPoint        bool
	scientific      bool
}

func splitNumber(unsigned string) (n number, ok bool) {
	n.whole = unsigned[:LeadingDigits(unsigned)]
	rest, hasPoint := strings.CutPrefix(unsigned[len(n.whole):], ".")
	n.fraction = rest[:LeadingDigits(rest)]
	n.hasPoint = hasPoint
	rest = rest[len(n.fraction):]
	if rest != "" {
		exponent, err := strconv.ParseInt(rest[1:], 10, 16)
		if err != nil || rest[0] != 'e' && rest[0] != 'E' {
			return n, false
		}
		n.exponent = int(exponent)
		n.scientific = true
	}
	return n, len(n.whole)+len(n.fraction) > 0
}

// LeadingDigits returns how many digits text starts with.
func LeadingDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// DigitsOf returns what one number needs, unless text is not a number as SQL spells it.
func DigitsOf(text string) (d Digits, ok bool) {
	if unscaled, scale, isShort := decimal.ParsePlain(text); isShort {
		whole := len(text) - scale - vec.Bit(scale > 0) - vec.Bit(unscaled < 0)
		size := uint64(max(unscaled, -unscaled))
		if size < uint64(powersOfTen[DoubleDigits]) || scale > 0 && isShortest(size, scale) {
			beyondInt := scale == 0 && unscaled != int64(int32(unscaled))
			return Digits{whole: whole, scale: scale, fractional: scale > 0, beyondInt: beyondInt}, true
		}
	}
	return digitsOfAny(text)
}

func digitsOfAny(text string) (d Digits, ok bool) {
	unsigned := text
	if text != "" && (text[0] == '-' || text[0] == '+') {
		unsigned = text[1:]
	}
	n, ok := splitNumber(unsigned)
	if !ok {
		return Digits{whole: math.MaxInt16, fractional: true}, slices.Contains(nonFiniteWords, unsigned)
	}

	d = Digits{
		whole: max(1, len(n.whole)+n.exponent), scale: max(0, len(n.fraction)-n.exponent),
		fractional: n.hasPoint || n.scientific, beyondDouble: !n.fitsDouble(unsigned),
	}
	if !d.fractional && d.whole > IntDigits {
		value, err := strconv.ParseInt(text, 10, 64)
		d.beyondLong = err != nil
		d.beyondInt = d.beyondLong || value != int64(int32(value))
	}
	return d, true
}

// FitsDouble reports whether a DOUBLE gives back every digit of the numbers.
func (d Digits) FitsDouble() bool { return !d.beyondDouble }

func (n number) fitsDouble(text string) bool {
	if len(n.whole)+len(n.fraction) <= DoubleDigits && !n.scientific {
		return true
	}
	var written, printed [32]byte
	digits := bytes.Trim(append(append(written[:0], n.whole...), n.fraction...), "0")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || len(digits) > printedDoubleDigits || (value == 0) != (len(digits) == 0) {
		return false
	}
	if bytes.Equal(digits, significant(printed[:0], value, -1)) {
		return true
	}
	return n.scientific && bytes.Equal(digits, significant(printed[:0], value, len(digits)-1))
}

// significant returns the digits of a value that is rounded to some decimals,
// or for -1 to the fewest that tell it apart.
func significant(buffer []byte, value float64, decimals int) []byte {
	spelled := strconv.AppendFloat(buffer, value, 'e', decimals, 64)
	mantissa := spelled[:bytes.IndexByte(spelled, 'e')]
	if len(mantissa) > 1 { // move the first digit over the point
		mantissa[1] = mantissa[0]
		mantissa = mantissa[1:]
	}
	return bytes.Trim(mantissa, "0")
}

// Merge adds what other numbers need.
func (d *Digits) Merge(other Digits) {
	d.Cover(other.whole, other.scale)
	d.fractional = d.fractional || other.fractional
	d.beyondInt = d.beyondInt || other.beyondInt
	d.beyondLong = d.beyondLong || other.beyondLong
	d.beyondDouble = d.beyondDouble || other.beyondDouble
}

// Cover makes room for a number that Type already holds, in case later ones call for a DECIMAL.
func (d *Digits) Cover(whole, scale int) {
	d.whole = max(d.whole, whole)
	d.scale = max(d.scale, scale)
}

// IsFractional reports whether any number is written with a point or an exponent.
func (d Digits) IsFractional() bool { return d.fractional }

// Type returns the plainest type that holds the numbers, or nil if none does.
func (d Digits) Type() *types.Type {
	switch {
	case d.fractional && !d.beyondDouble:
		return types.Double
	case !d.fractional && !d.beyondInt:
		return types.Int
	case !d.fractional && !d.beyondLong:
		return types.Long
	default:
		return d.Decimal()
	}
}

// Fit reports whether a numeric type holds the numbers unchanged.
func (d Digits) Fit(t *types.Type) bool {
	switch t.Kind {
	case types.IntKind:
		return !d.fractional && !d.beyondInt
	case types.LongKind:
		return !d.fractional && !d.beyondLong
	case types.DoubleKind:
		return !d.beyondDouble
	default:
		return t.Kind == types.DecimalKind && d.scale <= t.Scale && d.whole <= t.Precision-t.Scale
	}
}

// Decimal returns the narrowest DECIMAL that holds the numbers, or nil if none does.
func (d Digits) Decimal() *types.Type {
	if d.whole+d.scale > types.MaxPrecision {
		return nil
	}
	return types.Decimal(d.whole+d.scale, d.scale)
}
