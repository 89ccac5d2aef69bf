package hll

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEstimatesAreNearAndMergingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, distinct := range []int{0, 1, 100, 3000, 200_000} {
		whole := make(Sketch, 1024)
		halves := []Sketch{make(Sketch, 1024), make(Sketch, 1024)}
		for i := range distinct {
			hash := random.Uint64()
			whole.Add(hash)
			whole.Add(hash)
			halves[i%2].Add(hash)
		}
		if got := whole.Estimate(); math.Abs(got-float64(distinct)) > 0.1*float64(distinct) {
			t.Errorf("%d values are estimated as %.0f", distinct, got)
		}
		halves[0].Merge(string(halves[1]))
		if !slices.Equal(halves[0], whole) {
			t.Errorf("two halves of %d values do not merge to the whole", distinct)
		}
	}
}

func TestTheStoredBytesKeepTheirMeaning(t *testing.T) {
	s := make(Sketch, 16)
	for _, hash := range []uint64{0, 0x18 << 56, 0x21 << 56, 0xf<<60 | 1} {
		s.Add(hash)
	}
	if want := (Sketch{0: 61, 1: 1, 2: 4, 15: 60}); !slices.Equal(s, want) {
		t.Errorf("got %v, want %v", s, want)
	}
}
