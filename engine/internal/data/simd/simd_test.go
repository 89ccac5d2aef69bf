package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// sample is input for each loop.
type sample struct {
	rows   []int32
	flags  []bool
	narrow []int32
	words  []int64
	set    []uint64
}

func draw(random *rand.Rand, n int) (s sample) {
	density := random.Float64()
	for i := range n {
		word := int64(random.Uint64()) >> (random.IntN(8) * 8)
		s.rows = append(s.rows, int32(3*i))
		s.flags = append(s.flags, random.Float64() < density)
		s.narrow, s.words = append(s.narrow, int32(word)), append(s.words, word)
	}
	for range n/64 + 3 {
		s.set = append(s.set, random.Uint64()|random.Uint64())
	}
	s.set = append(s.set, 0)
	return s
}

var loops = map[string]func(s sample, out []int32) []int32{
	"true":     func(s sample, out []int32) []int32 { return Select(out, s.rows, s.flags, true) },
	"false":    func(s sample, out []int32) []int32 { return Select(out, s.rows, s.flags, false) },
	"in place": func(s sample, out []int32) []int32 { return Select(out, append(out[:0], s.rows...), s.flags, true) },
	"narrow":   func(s sample, out []int32) []int32 { return Between(out, s.narrow, -100, math.MaxInt32) },
	"words":    func(s sample, out []int32) []int32 { return Between(out, s.words, -1<<40, 100) },
	"any word": func(s sample, out []int32) []int32 { return Between(out, s.words, math.MinInt64+1, math.MaxInt64) },
	"members":  func(s sample, out []int32) []int32 { return Members(out, s.words, -70, s.set) },

	"gather":       gathered[int32],
	"gather bytes": gathered[uint8],
	"gather words": gathered[uint64],

	"tally": func(s sample, out []int32) []int32 {
		groups, words := make([]int32, len(s.rows)), make([]int64, len(s.rows))
		for i, x := range s.narrow {
			groups[i], words[i] = x&3+int32(i%3), int64(x)<<(len(s.rows)%9)
		}
		tallies, ok := Tally(6, groups, words)
		out = out[:0]
		for _, tally := range tallies[:6*bit(ok)] {
			out = append(out, int32(tally), int32(tally>>32))
		}
		return out
	},
	"spread": func(s sample, out []int32) []int32 {
		Spread(out, slices.Grow(s.narrow, Slack), s.set)
		return out
	},
}

// gathered takes the words at the positions whose flags are set.
func gathered[T uint8 | int32 | uint64](s sample, out []int32) []int32 {
	var rows []int32
	var values []T
	for i, word := range s.words {
		values = append(values, T(word))
		if s.flags[i] {
			rows = append(rows, int32(i))
		}
	}
	Gather(values, values, rows)
	for i := range rows {
		out[i] = int32(values[i])
	}
	return out[:len(rows)]
}

// plainly runs f without the assembly.
func plainly(f func()) {
	defer func(was bool) { available = was }(available)
	available = false
	f()
}

func TestEachLoopAgreesWithItsPlainTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 300 {
		s := draw(random, n)
		for name, loop := range loops {
			var want []int32
			plainly(func() { want = loop(s, make([]int32, n)) })
			if got := loop(s, make([]int32, n)); !slices.Equal(got, want) {
				t.Fatalf("%s, of %d: got %v, want %v", name, n, got, want)
			}
		}
	}
}

func TestGatheringARowThatDoesNotExistPanics(t *testing.T) {
	for _, row := range []int32{-1, 4} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("row %d of 4 was read", row)
				}
			}()
			Gather(make([]uint64, 8), make([]uint64, 4), []int32{0, 1, 2, 3, 0, row, 2, 3})
		}()
	}
}

func BenchmarkLoops(b *testing.B) {
	s, out := draw(rand.New(rand.NewPCG(3, 4)), 2048), make([]int32, 2048)
	s.narrow = slices.Grow(s.narrow, Slack)
	for name, loop := range loops {
		measure := func(b *testing.B) {
			for b.Loop() {
				loop(s, out)
			}
		}
		b.Run(name+"/vector", measure)
		plainly(func() { b.Run(name+"/plain", measure) })
	}
}
