package joinindex

import (
	"math"
	"math/bits"

	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// KeySet is the whole numbers in one key of a join's table: their range, and a bit for each
// number in it or, where they lie too far apart, a Bloom filter.
type KeySet struct {
	least, greatest int64
	bits            []uint64
	shift           uint // of a hash, to give its word in a Bloom filter; zero for exact bits
}

// A range gets exact bits up to this size, or up to bitsPerKey for each key.
const (
	smallRange = 1 << 23
	bitsPerKey = 256
)

// NewKeySet returns the set of the words that are not NULL.
func NewKeySet(words []int64, nulls []bool) *KeySet {
	s := &KeySet{}
	s.least, s.greatest = vec.RangeOf(words, nulls)
	if s.least > s.greatest {
		s.least, s.greatest = 0, 0
	}

	if span := uint64(s.greatest - s.least); span < max(smallRange, bitsPerKey*uint64(len(words))) {
		s.bits = make([]uint64, span/64+2) // the last word stays empty, for what is out of range
	} else {
		size := bits.Len(uint(len(words)/4 + 1))
		s.bits = make([]uint64, 1<<size)
		s.shift = uint(64 - size)
	}

	for i, word := range words {
		switch {
		case nulls != nil && nulls[i]:
		case s.shift == 0:
			s.bits[uint64(word-s.least)/64] |= 1 << (uint64(word-s.least) % 64)
		default:
			hash := vec.Mix(uint64(word))
			s.bits[hash>>s.shift] |= bloomBits(hash)
		}
	}
	return s
}

func bloomBits(hash uint64) uint64 { return 1<<(hash>>8&63) | 1<<(hash>>14&63) | 1<<(hash>>20&63) }

// BoxedRange returns the set's range as values of a column's type, where that is simple.
func (s *KeySet) BoxedRange(t *types.Type) (least, greatest any, ok bool) {
	switch t.Kind {
	case types.IntKind, types.DateKind:
		narrow := func(word int64) int32 { return int32(min(max(word, math.MinInt32), math.MaxInt32)) }
		return narrow(s.least), narrow(s.greatest), true
	case types.LongKind, types.TimestampKind, types.TimestampNTZKind:
		return s.least, s.greatest, true
	default:
		return nil, nil, false
	}
}

// Tester returns one worker's function that lists the rows of a column that may be in the set.
func (s *KeySet) Tester() func(*vec.Vector) []int32 { return (&tester{KeySet: s}).test }

type tester struct {
	*KeySet
	words       []int64
	rows, inner []int32
	inRange     vec.Vector
	// skips counts the batches for which the range is not tested first, since it dropped too little.
	skips int
}

// rangeSkips is how many batches pass before the range is tried again.
const rangeSkips = 16

func (t *tester) test(v *vec.Vector) []int32 {
	t.rows = vec.Resize(t.rows, v.Len())
	rows := t.members(v)
	if v.Nulls == nil {
		return rows
	}
	if len(rows) == v.Len() {
		return simd.Select(rows, rows, v.Nulls, false)
	}
	n := 0
	for _, row := range rows {
		rows[n] = row
		n += 1 - vec.Bit(v.Nulls[row])
	}
	return rows[:n]
}

// members tests the range first where that drops most rows, since it costs a quarter as much as the bits.
func (t *tester) members(v *vec.Vector) []int32 {
	words := vec.Words(v, &t.words)
	t.skips--
	if t.skips > 0 {
		return t.withBits(t.rows, words)
	}
	rows := simd.Between(t.rows, words, t.least, t.greatest)
	if 2*len(rows) > len(words) {
		t.skips = rangeSkips
		return t.withBits(t.rows, words)
	}

	t.inner = t.withBits(vec.Resize(t.inner, len(rows)), vec.Words(t.inRange.Gather(v, rows), &t.words))
	simd.Gather(rows, rows, t.inner)
	return rows[:len(t.inner)]
}

// withBits writes to rows the positions of the words whose bits are set.
func (s *KeySet) withBits(rows []int32, words []int64) []int32 {
	if s.shift == 0 {
		return simd.Members(rows, words, s.least, s.bits)
	}
	set, n := s.bits, 0
	for i, word := range words {
		hash := vec.Mix(uint64(word))
		rows[n] = int32(i)
		n += vec.Bit(bloomBits(hash)&^set[hash>>(s.shift&63)] == 0)
	}
	return rows[:n]
}
