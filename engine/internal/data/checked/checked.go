// Package checked is integer arithmetic that reports overflow.
// Each function returns the wrapped result and whether it is exact.
package checked

import "math/bits"

// Int is any of SQL's integer types.
type Int interface {
	int8 | int16 | int32 | int64
}

// Add returns x + y.
func Add[T Int](x, y T) (T, bool) {
	sum := x + y
	return sum, (x^sum)&(y^sum) >= 0
}

// Sub returns x - y.
func Sub[T Int](x, y T) (T, bool) {
	difference := x - y
	return difference, (x^y)&(x^difference) >= 0
}

// Mul returns x * y.
func Mul[T Int](x, y T) (T, bool) {
	a, b := int64(x), int64(y)
	unsignedHi, lo := bits.Mul64(uint64(a), uint64(b))
	hi := int64(unsignedHi) - (a>>63)&b - (b>>63)&a
	return T(lo), hi == int64(lo)>>63 && int64(T(lo)) == int64(lo)
}

// Neg returns -x.
func Neg[T Int](x T) (T, bool) { return Sub(0, x) }

// MulAdd returns x*y + z.
func MulAdd[T Int](x, y, z T) (T, bool) {
	product, ok := Mul(x, y)
	sum, fits := Add(product, z)
	return sum, ok && fits
}

// Narrow returns x as a T.
func Narrow[T Int](x int64) (T, bool) { return T(x), int64(T(x)) == x }
