package eval

import (
	"math"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// dateDictionary presents dates as codes into a dictionary of all the days around them, so that an expression of a date
// is computed once for each day.
type dateDictionary struct {
	first   int32
	days    *vec.Vector
	encoded vec.Vector
}

// A dictionary of dates has at most maxDays, and is made marginDays longer at each end than it must be.
const (
	maxDays    = 1 << 16
	marginDays = 1 << 10
)

// encode returns dates itself if they lie too far apart.
func (c *dateDictionary) encode(dates *vec.Vector) *vec.Vector {
	least, greatest := int64(math.MaxInt32), int64(math.MinInt32)
	values := vec.Values[int32](dates)
	for i, day := range values {
		if dates.Nulls == nil || !dates.Nulls[i] {
			least = min(least, int64(day))
			greatest = max(greatest, int64(day))
		}
	}

	if c.days == nil || least < int64(c.first) || greatest >= int64(c.first)+int64(c.days.Len()) {
		if c.days != nil {
			least = min(least, int64(c.first))
			greatest = max(greatest, int64(c.first)+int64(c.days.Len()))
		}
		least -= marginDays
		greatest += marginDays
		isWorthIt := len(values) >= marginDays/8 && least < greatest && greatest-least <= maxDays
		if !isWorthIt || least < math.MinInt32 || greatest > math.MaxInt32 {
			return dates
		}

		c.first = int32(least)
		c.days = vec.New(types.Date).Reset(int(greatest - least))
		for i := range c.days.Len() {
			vec.Values[int32](c.days)[i] = c.first + int32(i)
		}
	}

	codes := c.encoded.ResetDict(c.days, len(values))
	last := uint32(c.days.Len() - 1)
	for i, day := range values {
		codes[i] = int32(min(uint32(day-c.first), last))
	}
	c.encoded.AddNulls(dates)
	return &c.encoded
}
