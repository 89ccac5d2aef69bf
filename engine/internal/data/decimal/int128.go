// Package decimal is the arithmetic of DECIMAL values. A value is its unscaled
// integer; the scale lives in the type.
package decimal

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
)

// Int128 is a signed 128-bit integer in two's complement, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// FromInt64 widens x.
func FromInt64(x int64) Int128 { return Int128{Lo: uint64(x), Hi: x >> 63} }

// IsInt64 reports whether x fits an int64, which is then int64(x.Lo).
func (x Int128) IsInt64() bool { return x.Hi == int64(x.Lo)>>63 }

// Add returns x + y, wrapping on overflow.
func (x Int128) Add(y Int128) Int128 {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi + y.Hi + int64(carry)}
}

// Cmp returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Cmp(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// IsZero reports whether x is zero.
func (x Int128) IsZero() bool { return x == Int128{} }

// Sign returns -1, 0 or 1.
func (x Int128) Sign() int { return x.Cmp(Int128{}) }

// Sub returns x - y, wrapping on overflow.
func (x Int128) Sub(y Int128) Int128 {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	return Int128{Lo: lo, Hi: x.Hi - y.Hi - int64(borrow)}
}

// Neg returns -x.
func (x Int128) Neg() Int128 { return Int128{}.Sub(x) }

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 { return x.negatedIf(x.Hi < 0) }

func (x Int128) negatedIf(negative bool) Int128 {
	if negative {
		return x.Neg()
	}
	return x
}

// AddChecked returns x + y and whether it fits 128 bits.
func (x Int128) AddChecked(y Int128) (Int128, bool) {
	sum := x.Add(y)
	return sum, (x.Hi^sum.Hi)&(y.Hi^sum.Hi) >= 0
}

// Mul64 returns the exact product of two int64s.
func Mul64(x, y int64) Int128 {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	return Int128{Lo: lo, Hi: int64(hi) - (x>>63)&y - (y>>63)&x}
}

// MulChecked returns x * y and whether it fits 128 bits.
func (x Int128) MulChecked(y Int128) (Int128, bool) {
	if x.IsInt64() && y.IsInt64() {
		return Mul64(int64(x.Lo), int64(y.Lo)), true
	}
	long, short := x.Abs(), y.Abs()
	if short.Hi != 0 {
		long, short = short, long
	}
	carry, lo := bits.Mul64(long.Lo, short.Lo)
	over, hi := bits.Mul64(uint64(long.Hi), short.Lo)
	hi, carry = bits.Add64(hi, carry, 0)
	fits := short.Hi == 0 && over == 0 && carry == 0 && int64(hi) >= 0
	return Int128{Lo: lo, Hi: int64(hi)}.negatedIf(x.Hi^y.Hi < 0), fits
}

// QuoRem returns x / y truncated towards zero, and the remainder, which has x's sign. y is not zero.
func (x Int128) QuoRem(y Int128) (quo, rem Int128) {
	quo, rem = divideMagnitudes(x.Abs(), y.Abs())
	return quo.negatedIf(x.Hi^y.Hi < 0), rem.negatedIf(x.Hi < 0)
}

func divideMagnitudes(x, y Int128) (quo, rem Int128) {
	if x.Hi|y.Hi == 0 {
		return Int128{Lo: x.Lo / y.Lo}, Int128{Lo: x.Lo % y.Lo}
	}
	if y.Hi == 0 {
		hi, carried := uint64(x.Hi)/y.Lo, uint64(x.Hi)%y.Lo
		lo, left := bits.Div64(carried, x.Lo, y.Lo)
		return Int128{Lo: lo, Hi: int64(hi)}, Int128{Lo: left}
	}
	// Dividing by y's leading 64 bits gives the quotient, or one more.
	shift := uint(bits.LeadingZeros64(uint64(y.Hi)))
	leading := uint64(y.Hi)<<shift | y.Lo>>(64-shift)
	estimate, _ := bits.Div64(uint64(x.Hi)>>1, uint64(x.Hi)<<63|x.Lo>>1, leading)
	quo = Int128{Lo: max(estimate>>(63-shift), 1) - 1}
	product, _ := y.MulChecked(quo)
	rem = x.Sub(product)
	if rem.Cmp(y) >= 0 {
		return quo.Add(one), rem.Sub(y)
	}
	return quo, rem
}

// Big returns x as a big.Int.
func (x Int128) Big() *big.Int {
	b := big.NewInt(x.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(x.Lo))
}

// FromBig returns b and whether it fits 128 bits.
func FromBig(b *big.Int) (Int128, bool) {
	if b.BitLen() > 127 {
		return Int128{}, false
	}
	var bytes [16]byte
	b.FillBytes(bytes[:])
	x := Int128{Hi: int64(binary.BigEndian.Uint64(bytes[:8])), Lo: binary.BigEndian.Uint64(bytes[8:])}
	return x.negatedIf(b.Sign() < 0), true
}
