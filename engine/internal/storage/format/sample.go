package format

import (
	"math"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
)

// ColumnSample is the first values of a column, from which the rest are estimated.
type ColumnSample struct {
	Values, Nulls float64

	seen     map[uint64]int // the draws of each value, by its hash
	draws    float64
	previous uint64
}

// Add takes in the next values. A run of equal ones counts as one draw,
// so that a column stored in its own order is not taken for a small set.
func (s *ColumnSample) Add(v *vec.Vector) {
	if s.seen == nil {
		s.seen = map[uint64]int{}
	}
	v = new(vec.Vector).Flatten(v)
	for i, hash := range vec.Hash([]*vec.Vector{v}, v.Len(), nil) {
		if v.IsNull(i) {
			s.Nulls++
			continue
		}
		s.Values++
		if s.Values == 1 || hash != s.previous {
			s.draws++
			s.seen[hash]++
		}
		s.previous = hash
	}
}

// Distinct estimates how many different values the column has, if it has so many that are not NULL.
func (s *ColumnSample) Distinct(values float64) float64 {
	if s.Values == 0 || s.Values >= values {
		return float64(len(s.seen))
	}
	even := population(float64(len(s.seen)), s.draws, s.draws*values/s.Values)
	if skewed := s.withLongTail(values); skewed > 4*even { // the rougher of the two, unless a few values are heavy
		return skewed
	}
	return even
}

// Stats estimates the whole column, of which the sample is one part in scale.
func (s *ColumnSample) Stats(scale float64) source.ColumnStats {
	return source.ColumnStats{Distinct: max(s.Distinct(s.Values*scale), 1), Nulls: s.Nulls * scale}
}

// withLongTail is Chao's estimate, which goes by the values that were drawn only once or twice.
func (s *ColumnSample) withLongTail(values float64) float64 {
	const longTail = 100 // so many single draws, and no double one, suggest that the tail never repeats
	var once, twice float64
	for _, draws := range s.seen {
		once += float64(vec.Bit(draws == 1))
		twice += float64(vec.Bit(draws == 2))
	}
	unseen := once * (values/s.Values - 1)
	if twice > 0 || once < longTail {
		unseen = min(unseen, once*once/(2*max(twice, 1)))
	}
	return float64(len(s.seen)) + unseen
}

// population returns how many equally likely values, up to limit,
// would show the given number of distinct ones in so many draws.
func population(distinct, draws, limit float64) float64 {
	low, high := distinct, limit
	for high-low > 0.01*low {
		if middle := math.Sqrt(low * high); -middle*math.Expm1(-draws/middle) < distinct {
			low = middle
		} else {
			high = middle
		}
	}
	if high == limit {
		return limit
	}
	return math.Round(low)
}
