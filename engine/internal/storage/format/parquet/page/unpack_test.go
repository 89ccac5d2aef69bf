package page

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(n int) []byte {
	random := rand.New(rand.NewPCG(5, 6))
	packed := make([]byte, n)
	for i := range packed {
		packed[i] = byte(random.Uint32())
	}
	return packed
}

func TestUnpackingAgreesWithOneValueAtATime(t *testing.T) {
	for width := uint(1); width <= 32; width++ {
		for _, n := range []int{1, 8, 37, 500} {
			for first := range uint(9) {
				packed := noise((int(first)+n)*int(width)/8 + 1)
				want, fast, plain, levels := make([]int32, n), make([]int32, n), make([]int32, n), make([]byte, n)
				for i := range want {
					want[i] = unpackOne(packed, (first+uint(i))*width, width)
				}
				unpack(fast, packed, first*width, width)
				unpackWords(plain, packed, first*width, width)
				unpackLevels(levels, packed, first*width, width)
				sameLevels := slices.EqualFunc(levels, want, func(level byte, x int32) bool { return level == byte(x) })
				if !slices.Equal(fast, want) || !slices.Equal(plain, want) || !sameLevels && width <= 8 {
					t.Fatalf("%d values of %d bits, from number %d on, differ", n, width, first)
				}
			}
		}
	}
}

func TestLevelsInTheOldestEncoding(t *testing.T) {
	runs := NewRuns(repack([]byte{0b000_001_01, 0b0_011_100_1, 0b01_110_111}, 3, 8), 3)
	got := make([]byte, 8)
	if err := runs.ReadLevels(got); err != nil || !slices.Equal(got, []byte{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func BenchmarkUnpack(b *testing.B) {
	out, packed := make([]int32, 2048), noise(4*2048)
	for name, loop := range map[string]func([]int32, []byte, uint, uint){"vector": unpack, "plain": unpackWords} {
		for _, width := range []uint{3, 12, 17} {
			b.Run(fmt.Sprint(name, "/", width), func(b *testing.B) {
				for b.Loop() {
					loop(out, packed, 0, width)
				}
			})
		}
	}
}
