// Package hll estimates the number of distinct values among many, by HyperLogLog.
package hll

import (
	"math"
	"math/bits"
)

// Sketch is a power of two of registers, at least 16, which begin as zeros. A hash's first bits choose a register,
// which keeps the most leading zeros, plus one, that it has seen in the other bits.
// The relative standard error is about 1.04 over the square root of the length.
//
// Streams store these bytes in their checkpoints, so their meaning must not change.
type Sketch []byte

// Add notes a value by its hash.
func (s Sketch) Add(hash uint64) {
	precision := uint(bits.TrailingZeros(uint(len(s)))) & 63
	register := &s[hash>>(64-precision)]
	rank := bits.LeadingZeros64(hash<<precision|uint64(len(s))>>1) + 1
	*register = max(*register, byte(rank))
}

// Merge adds the values of another sketch of the same length, given as its stored bytes.
func (s Sketch) Merge(other string) {
	for i := range s {
		s[i] = max(s[i], other[i])
	}
}

// Estimate counts the empty registers while there are many, and otherwise takes the harmonic mean.
func (s Sketch) Estimate() float64 {
	var empty, sum float64
	for _, register := range s {
		sum += math.Ldexp(1, -int(register))
		if register == 0 {
			empty++
		}
	}
	size := float64(len(s))
	estimate := 0.7213 / (1 + 1.079/size) * size * size / sum
	if empty > 0 && estimate <= 2.5*size {
		return size * math.Log(size/empty)
	}
	return estimate
}
