package random

import (
	"encoding/binary"
	"math"

	"matchbook/engine/internal/run/function/digest"
)

// xorShift is the generator behind Spark's rand, with the methods of java.util.Random.
type xorShift struct {
	state    uint64
	spare    float64
	hasSpare bool
}

func newXorShift(seed int64) *xorShift {
	const arraySeed = 0x3c074a61
	bytes := string(binary.BigEndian.AppendUint64(nil, uint64(seed)))
	low := digest.Murmur3(bytes, arraySeed)
	return &xorShift{state: uint64(digest.Murmur3(bytes, low))<<32 | uint64(low)}
}

// Uniform returns the sequence of rand(seed).
func Uniform(seed int64) func() float64 { return newXorShift(seed).uniform }

func (g *xorShift) bits(n int) uint64 {
	g.state ^= g.state << 21
	g.state ^= g.state >> 35
	g.state ^= g.state << 4
	return g.state & (1<<n - 1)
}

func (g *xorShift) uniform() float64 { return float64(g.bits(26)<<27+g.bits(27)) / (1 << 53) }

// gaussian is Marsaglia's polar method, which yields two values at a time.
func (g *xorShift) gaussian() float64 {
	g.hasSpare = !g.hasSpare
	if !g.hasSpare {
		return g.spare
	}
	for {
		x, y := 2*g.uniform()-1, 2*g.uniform()-1
		if s := float64(x*x) + float64(y*y); s < 1 && s != 0 {
			factor := math.Sqrt(-2 * math.Log(s) / s)
			g.spare = y * factor
			return x * factor
		}
	}
}

// Twister is the Mersenne Twister MT19937, which Spark uses for shuffle and uuid.
type Twister struct {
	state [624]uint32
	next  int
}

// NewTwister seeds a generator with the key of a seed's two halves.
func NewTwister(seed int64) *Twister {
	t := &Twister{}
	mt := &t.state
	key := [2]uint32{uint32(seed >> 32), uint32(seed)}
	mt[0] = 19650218
	for i := 1; i < len(mt); i++ {
		mt[i] = 1812433253*(mt[i-1]^mt[i-1]>>30) + uint32(i)
	}

	i := 1
	for step := range 2*len(mt) - 1 {
		if mixed := mt[i-1] ^ mt[i-1]>>30; step < len(mt) {
			mt[i] = mt[i] ^ mixed*1664525 + key[step%2] + uint32(step%2)
		} else {
			mt[i] = mt[i] ^ mixed*1566083941 - uint32(i)
		}
		i++
		if i == len(mt) {
			mt[0] = mt[i-1]
			i = 1
		}
	}

	mt[0] = 1 << 31
	return t
}

func (t *Twister) uint32() uint32 {
	mt := &t.state
	i := t.next
	t.next = (i + 1) % len(mt)
	y := mt[i]&(1<<31) | mt[t.next]&(1<<31-1)
	y = mt[(i+397)%len(mt)] ^ y>>1 ^ (y&1)*0x9908b0df
	mt[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

// Below returns a number in [0, n).
func (t *Twister) Below(n int) int {
	for {
		draw := int(t.uint32() >> 1)
		if n&(n-1) == 0 {
			return n * draw >> 31
		}
		if draw-draw%n+n-1 <= math.MaxInt32 {
			return draw % n
		}
	}
}
