// Package stats collects and reads the statistics that a Delta log keeps of each data file.
package stats

import (
	"math"
	"sync"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Collector measures the rows of one file. Several goroutines may add to it at once.
type Collector struct {
	lock   sync.Mutex
	rows   int64
	leaves []leaf
}

// leaf is a column, or a field that only STRUCTs lead to.
type leaf struct {
	positions []int
	names     []string
	t         *types.Type
	extent
}

type extent struct {
	least, greatest any
	nulls           int64
}

// NewCollector measures some leaves of columns, which have the names that the file gives them.
func NewCollector(columns []types.Field, leaves [][]int) *Collector {
	c := new(Collector)
	for _, positions := range leaves {
		l := leaf{positions: positions, t: types.Struct(columns...)}
		for _, position := range positions {
			l.names = append(l.names, l.t.Fields[position].Name)
			l.t = l.t.Fields[position].Type
		}
		c.leaves = append(c.leaves, l)
	}
	return c
}

// Add measures flat rows.
func (c *Collector) Add(b *vec.Batch) {
	extents := make([]extent, len(c.leaves))
	for i := range c.leaves {
		extents[i] = measure(valuesAt(b, c.leaves[i].positions))
	}

	c.lock.Lock()
	defer c.lock.Unlock()
	c.rows += int64(b.Len)
	for i, own := range extents {
		l := &c.leaves[i]
		l.nulls += own.nulls
		if own.least == nil {
			continue
		}
		if l.least == nil || vec.CompareValues(l.t, own.least, l.least) < 0 {
			l.least = own.least
		}
		if l.greatest == nil || vec.CompareValues(l.t, own.greatest, l.greatest) > 0 {
			l.greatest = own.greatest
		}
	}
}

// valuesAt returns a leaf, and the rows in which it or a STRUCT around it is NULL. That is nil for none.
func valuesAt(b *vec.Batch, positions []int) (v *vec.Vector, nulls []bool) {
	siblings := b.Cols
	for _, position := range positions {
		v = siblings[position]
		siblings = v.Kids
		if v.Nulls == nil {
			continue
		}
		if nulls == nil {
			nulls = make([]bool, b.Len)
		}
		vec.Or(nulls, v.Nulls[:b.Len])
	}
	return v, nulls
}

// hasBounds reports whether the log keeps the least and the greatest values of a type.
func hasBounds(t *types.Type) bool {
	return t.IsNumeric() || t.IsDatetime() || t.Kind == types.StringKind && t.Collation == ""
}

func measure(v *vec.Vector, nulls []bool) (e extent) {
	for _, isNull := range nulls {
		e.nulls += int64(vec.Bit(isNull))
	}
	if !hasBounds(v.Type) || e.nulls == int64(v.Len()) {
		return e
	}
	var low, high int
	switch {
	case v.Type.Kind == types.StringKind || v.Wide:
		low, high = extremeRows(v.Len(), nulls, vec.Comparer(v, v))
	default:
		low, high = extremeWords(vec.Words(v, new([]int64)), nulls)
	}
	e.least, e.greatest = v.Get(low), v.Get(high)
	return e
}

func extremeRows(n int, nulls []bool, compare func(i, j int) int) (low, high int) {
	low, high = -1, -1
	for i := range n {
		switch {
		case nulls != nil && nulls[i]:
		case low < 0:
			low, high = i, i
		case compare(i, high) > 0:
			high = i
		case compare(i, low) < 0:
			low = i
		}
	}
	return low, high
}

func extremeWords(words []int64, nulls []bool) (low, high int) {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for i, word := range words {
		if nulls != nil && nulls[i] {
			continue
		}
		if word <= least {
			least, low = word, i
		}
		if word >= greatest {
			greatest, high = word, i
		}
	}
	return low, high
}

// Rows returns how many have been measured.
func (c *Collector) Rows() int64 { return c.rows }
