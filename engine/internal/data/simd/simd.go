// Package simd holds the loops that use the processor's vector instructions.
//
// Each does as much of its input as suits it, and returns how much that was. The caller does the rest with a plain
// loop, which is all of it on a processor without AVX2.
package simd
