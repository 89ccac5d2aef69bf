package decimal

import (
	"math/big"

	"matchbook/engine/types"
)

// MaxInt64Digits is the most digits that always fit an int64.
const MaxInt64Digits = 18

var one = FromInt64(1)

var powersOfTen = func() (powers [types.MaxPrecision + 1]Int128) {
	powers[0] = one
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].MulChecked(FromInt64(10))
	}
	return powers
}()

// Pow10 returns 10 to the power n, for n in 0..38.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Pow10Int64 returns 10 to the power n, for n in 0..18.
func Pow10Int64(n int) int64 { return int64(powersOfTen[n].Lo) }

// Fits reports whether x has at most precision digits.
func (x Int128) Fits(precision int) bool {
	magnitude := x.Abs()
	return magnitude.Hi >= 0 && magnitude.Cmp(powersOfTen[precision]) < 0
}

// Digits returns how many digits x has; zero has one.
func (x Int128) Digits() int {
	n := 1
	for n <= types.MaxPrecision && !x.Fits(n) {
		n++
	}
	return n
}

// Rounding says what becomes of digits that are dropped.
type Rounding uint8

// The roundings that SQL uses.
const (
	HalfUp Rounding = iota
	HalfEven
	Down
	Floor
	Ceiling
)

// awayFromZero decides an inexact quotient; half compares the remainder with half the divisor.
func (r Rounding) awayFromZero(half int, negative, odd bool) bool {
	switch r {
	case HalfUp:
		return half >= 0
	case HalfEven:
		return half > 0 || half == 0 && odd
	case Floor:
		return negative
	case Ceiling:
		return !negative
	default:
		return false
	}
}

// DivRound returns x / y, rounded. y is not zero.
func (x Int128) DivRound(y Int128, r Rounding) Int128 {
	negative := x.Hi^y.Hi < 0
	divisor := y.Abs()
	quo, rem := divideMagnitudes(x.Abs(), divisor)
	if !rem.IsZero() && r.awayFromZero(rem.Cmp(divisor.Sub(rem)), negative, quo.Lo&1 == 1) {
		quo = quo.Add(one)
	}
	return quo.negatedIf(negative)
}

// Rescale moves x from one scale to another, and reports whether the result fits 128 bits.
func Rescale(x Int128, from, to int, r Rounding) (Int128, bool) {
	switch {
	case from == to || x.IsZero():
		return x, true
	case to-from > types.MaxPrecision:
		return Int128{}, false
	case to > from:
		return x.MulChecked(powersOfTen[to-from])
	case from-to > types.MaxPrecision:
		return FromInt64(int64(x.Sign())).DivRound(powersOfTen[1], r), true
	default:
		return x.DivRound(powersOfTen[from-to], r), true
	}
}

// Convert rounds x, of the given scale, half up to the type t, and reports whether it fits.
func Convert(x Int128, scale int, t *types.Type) (Int128, bool) {
	y, ok := Rescale(x, scale, t.Scale, HalfUp)
	return y, ok && y.Fits(t.Precision)
}

// Add returns x + y as a value of type t, and whether it fits.
func Add(x Int128, xScale int, y Int128, yScale int, t *types.Type) (Int128, bool) {
	scale := max(xScale, yScale)
	if a, b, ok := align(x, xScale, y, yScale); ok {
		if sum, ok := a.AddChecked(b); ok {
			return Convert(sum, scale, t)
		}
	}
	return FromRatio(new(big.Int).Add(scaleBig(x, scale-xScale), scaleBig(y, scale-yScale)), BigPow10(scale), t)
}

// Mul returns x * y as a value of type t, and whether it fits.
func Mul(x Int128, xScale int, y Int128, yScale int, t *types.Type) (Int128, bool) {
	if product, ok := x.MulChecked(y); ok {
		return Convert(product, xScale+yScale, t)
	}
	return FromRatio(new(big.Int).Mul(x.Big(), y.Big()), BigPow10(xScale+yScale), t)
}

// Div returns x / y as a value of type t, and whether it fits. y is not zero.
func Div(x Int128, xScale int, y Int128, yScale int, t *types.Type) (Int128, bool) {
	if a, b, ok := align(x, xScale, y, yScale+t.Scale); ok {
		quo := a.DivRound(b, HalfUp)
		return quo, quo.Fits(t.Precision)
	}
	return FromRatio(scaleBig(x, yScale), scaleBig(y, xScale), t)
}

// Rem returns x % y, with x's sign, as a value of type t, and whether it fits. y is not zero.
func Rem(x Int128, xScale int, y Int128, yScale int, t *types.Type) (Int128, bool) {
	scale := max(xScale, yScale)
	if a, b, ok := align(x, xScale, y, yScale); ok {
		_, rem := a.QuoRem(b)
		return Convert(rem, scale, t)
	}
	return FromRatio(new(big.Int).Rem(scaleBig(x, scale-xScale), scaleBig(y, scale-yScale)), BigPow10(scale), t)
}

// Quo returns the integral part of x / y, and whether it fits 128 bits. y is not zero.
func Quo(x Int128, xScale int, y Int128, yScale int) (Int128, bool) {
	if a, b, ok := align(x, xScale, y, yScale); ok {
		quo, _ := a.QuoRem(b)
		return quo, true
	}
	return FromBig(new(big.Int).Quo(scaleBig(x, yScale), scaleBig(y, xScale)))
}

// Compare orders two values of different scales.
func Compare(x Int128, xScale int, y Int128, yScale int) int {
	if a, b, ok := align(x, xScale, y, yScale); ok {
		return a.Cmp(b)
	}
	return scaleBig(x, yScale).Cmp(scaleBig(y, xScale))
}

// align brings x and y to the larger of their scales.
func align(x Int128, xScale int, y Int128, yScale int) (a, b Int128, ok bool) {
	if xScale < yScale {
		a, ok = Rescale(x, xScale, yScale, Down)
		return a, y, ok
	}
	b, ok = Rescale(y, yScale, xScale, Down)
	return x, b, ok
}

// FromRatio rounds numerator / denominator half up to the type t, and reports whether it fits.
func FromRatio(numerator, denominator *big.Int, t *types.Type) (Int128, bool) {
	x, ok := FromBig(DivRoundBig(new(big.Int).Mul(numerator, BigPow10(t.Scale)), denominator, HalfUp))
	return x, ok && x.Fits(t.Precision)
}

// DivRoundBig returns x / y, rounded. y is not zero.
func DivRoundBig(x, y *big.Int, r Rounding) *big.Int {
	quo, rem := new(big.Int).QuoRem(x, y, new(big.Int))
	sign := x.Sign() * y.Sign()
	if rem.Sign() != 0 && r.awayFromZero(rem.Lsh(rem, 1).CmpAbs(y), sign < 0, quo.Bit(0) == 1) {
		quo.Add(quo, big.NewInt(int64(sign)))
	}
	return quo
}

// BigPow10 returns 10 to the power n.
func BigPow10(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func scaleBig(x Int128, digits int) *big.Int {
	return new(big.Int).Mul(x.Big(), BigPow10(digits))
}
