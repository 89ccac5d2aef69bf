package vec

import "math"

// RangeOf returns the least and the greatest of the words that are not NULL. Of none, least is the greater.
func RangeOf(words []int64, nulls []bool) (least, greatest int64) {
	least, greatest = math.MaxInt64, math.MinInt64
	for i, word := range words {
		if nulls == nil || !nulls[i] {
			least, greatest = min(least, word), max(greatest, word)
		}
	}
	return least, greatest
}
