// Package simd holds the loops that use the processor's vector instructions, which on amd64 are AVX2.
//
// Each has two parts. That in assembly does as much of the input as suits it, and a plain loop does the rest,
// which on other processors is all.
package simd

import (
	"math/bits"
	"slices"
)

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Element is a value without pointers, as a vector stores them.
type Element interface {
	bool | uint8 | uint16 | int32 | uint32 | uint64 | [2]uint64
}

// Gather sets dst[i] to src[rows[i]]. It may work in place if the rows ascend.
func Gather[T Element](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i := gatherVectors(dst, src, rows); i < len(rows); i++ {
		dst[i] = src[rows[i]]
	}
}

// Select writes to kept, which may be rows itself, each rows[i] whose flag is as wanted. It must have room for all.
func Select(kept, rows []int32, flags []bool, wanted bool) []int32 {
	done, n := selectVectors(kept[:len(flags)], rows[:len(flags)], flags, wanted)
	for i := done; i < len(flags); i++ {
		kept[n] = rows[i]
		n += bit(flags[i] == wanted)
	}
	return kept[:n]
}

// AllBetween reports whether every value is from least to greatest.
func AllBetween[T int32 | int64](values []T, least, greatest T) bool {
	var kept [512]int32
	for part := range slices.Chunk(values, len(kept)) {
		if len(Between(kept[:], part, least, greatest)) < len(part) {
			return false
		}
	}
	return true
}

// Between writes to kept the positions of the values from least to greatest. It must have room for all.
func Between[T int32 | int64](kept []int32, values []T, least, greatest T) []int32 {
	if least > greatest {
		return kept[:0]
	}
	done, n := betweenVectors(kept[:len(values)], values, least, greatest)
	for i := done; i < len(values); i++ {
		kept[n] = int32(i)
		n += bit(values[i] >= least) & bit(values[i] <= greatest)
	}
	return kept[:n]
}

// Members writes to kept the positions of the words that have their bit in a set, which begins at least and
// ends in a word of zeros. It must have room for all.
func Members(kept []int32, words []int64, least int64, set []uint64) []int32 {
	done, n := membersVectors(kept[:len(words)], words, least, set)
	outside := uint64(len(set)-1) * 64
	for i := done; i < len(words); i++ {
		at := min(uint64(words[i]-least), outside)
		kept[n] = int32(i)
		n += int(set[at/64] >> (at % 64) & 1)
	}
	return kept[:n]
}

// Spread gives each row whose bit is set the next of the values, and the others zero. Values must have Slack.
func Spread(out, values []int32, set []uint64) {
	done := spreadVectors(out, values[:len(values)+Slack], set[:(len(out)+63)/64])
	next := 0
	for _, word := range set[:done/64] {
		next += bits.OnesCount64(word)
	}
	for i := done; i < len(out); i++ {
		out[i] = 0
		if set[i/64]>>(i%64)&1 != 0 {
			out[i] = values[next]
			next++
		}
	}
}

// Slack is how much spare capacity a loop may read.
const Slack = 8
