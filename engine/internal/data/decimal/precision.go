package decimal

import (
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// minAdjustedScale is how many fractional digits survive when a result needs more than 38 digits.
const minAdjustedScale = 6

// TypeFor returns the DECIMAL that stands for the numeric type t.
func TypeFor(t *types.Type) *types.Type {
	switch t.Kind {
	case types.ByteKind:
		return types.Decimal(3, 0)
	case types.ShortKind:
		return types.Decimal(5, 0)
	case types.IntKind:
		return types.Decimal(10, 0)
	case types.LongKind:
		return types.Decimal(20, 0)
	case types.FloatKind:
		return types.Decimal(14, 7)
	case types.DoubleKind:
		return types.Decimal(30, 15)
	default:
		return t
	}
}

// Bounded returns DECIMAL(precision, scale) with both cut to 38.
func Bounded(precision, scale int) *types.Type {
	return types.Decimal(min(precision, types.MaxPrecision), min(scale, types.MaxPrecision))
}

// Adjusted returns DECIMAL(precision, scale), giving up fractional digits if it has too many.
func Adjusted(precision, scale int) *types.Type {
	if excess := precision - types.MaxPrecision; excess > 0 {
		return types.Decimal(types.MaxPrecision, max(scale-excess, min(scale, minAdjustedScale)))
	}
	return types.Decimal(precision, scale)
}

func wholeDigits(t *types.Type) int { return t.Precision - t.Scale }

// WiderType returns the type that holds both a and b, giving up fractional digits if it must.
func WiderType(a, b *types.Type) *types.Type {
	whole := max(wholeDigits(a), wholeDigits(b))
	scale := min(max(a.Scale, b.Scale), types.MaxPrecision-whole)
	return types.Decimal(whole+scale, scale)
}

// AddType returns the type of a + b and a - b.
func AddType(a, b *types.Type) *types.Type {
	scale := max(a.Scale, b.Scale)
	return Adjusted(max(wholeDigits(a), wholeDigits(b))+scale+1, scale)
}

// MulType returns the type of a * b.
func MulType(a, b *types.Type) *types.Type {
	return Adjusted(a.Precision+b.Precision+1, a.Scale+b.Scale)
}

// DivType returns the type of a / b.
func DivType(a, b *types.Type) *types.Type {
	scale := max(minAdjustedScale, a.Scale+b.Precision+1)
	return Adjusted(wholeDigits(a)+b.Scale+scale, scale)
}

// RemType returns the type of a % b.
func RemType(a, b *types.Type) *types.Type {
	scale := max(a.Scale, b.Scale)
	return Adjusted(min(wholeDigits(a), wholeDigits(b))+scale, scale)
}

// OutOfRange is the error for a value, as spelled, that does not fit the DECIMAL type t.
func OutOfRange(value string, t *types.Type) error {
	return sqlerr.New("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "%s does not fit %s.", value, t.SQL())
}
