package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"

	"matchbook/engine/internal/data/vec"
)

// selector finds a group's rows by their rank in linear time, without sorting them. It keeps its buffers.
type selector struct {
	words []int64 // for each row, one that sorts as its value should

	gathered        vec.Vector
	buffer, scratch []int64
}

func (s *selector) load(values *vec.Vector, rows []int32, descending bool) {
	s.words = vec.Words(s.gathered.Gather(values, rows), &s.buffer)
	for i := 0; descending && i < len(s.words); i++ {
		s.words[i] = ^s.words[i]
	}
}

// nth returns the position of a row that would be at n if they were sorted.
func (s *selector) nth(n int) int {
	candidates, below := s.bracket(n)
	if n < below || n >= below+len(candidates) {
		s.scratch = append(vec.Resize(s.scratch, 0), s.words...)
		candidates, below = s.scratch, 0
	}
	return slices.Index(s.words, quickselect(candidates, n-below))
}

// A bracket is found from a sample of sampleSize, and reaches four standard deviations to either side.
const (
	sampleSize   = 4096
	sampleMargin = 128
)

// bracket returns a few words among which the nth is almost certain to be, and how many lie below those.
// Of a small group it returns none.
func (s *selector) bracket(n int) (candidates []int64, below int) {
	if len(s.words) < 8*sampleSize {
		return nil, 0
	}
	sample := make([]int64, sampleSize)
	for i := range sample {
		sample[i] = s.words[rand.IntN(len(s.words))]
	}
	least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
	expected := n * sampleSize / len(s.words)
	if expected >= sampleMargin {
		least = quickselect(sample, expected-sampleMargin)
	}
	if expected+sampleMargin < sampleSize {
		greatest = quickselect(sample, expected+sampleMargin)
	}

	s.scratch = vec.Resize(s.scratch, len(s.words))
	kept := 0
	for _, word := range s.words {
		s.scratch[kept] = word
		kept += vec.Bit(uint64(word-least) <= uint64(greatest-least))
		below += vec.Bit(word < least)
	}
	return s.scratch[:kept], below
}

// quickselect returns what would be words[n] if they were sorted. It reorders them.
func quickselect(words []int64, n int) int64 {
	for {
		pivot := words[rand.IntN(len(words))]
		less := moveForward(words, pivot, false)
		if n < less {
			words = words[:less]
			continue
		}
		notMore := less + moveForward(words[less:], pivot, true)
		if n < notMore {
			return pivot
		}
		words = words[notMore:]
		n -= notMore
	}
}

// moveForward puts first the words that are below a pivot, or else level with it, and returns how many.
// It does not branch on them.
func moveForward(words []int64, pivot int64, level bool) (n int) {
	for i, word := range words {
		words[i] = words[n]
		words[n] = word
		if level {
			n += vec.Bit(word == pivot)
		} else {
			n += vec.Bit(word < pivot)
		}
	}
	return n
}
