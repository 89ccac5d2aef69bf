package joinindex

import (
	"cmp"
	"math"
	"slices"

	"matchbook/engine/internal/data/vec"
)

// Ranges narrows the chains of an Index by two inequalities. Each row of the table has a low and a high word,
// and a search finds the rows whose low is at most one word and whose high is at least another. That covers
// a point in an interval, whichever side has the interval, and intervals that overlap.
//
// Each chain is sorted by low, so the first inequality ends it. The search goes back from there.
type Ranges struct {
	chains  []chainSpan // by the first row of each
	lows    []int64     // of entries
	entries []rangeEntry
}

type chainSpan struct{ from, to int32 }

type rangeEntry struct {
	high int64
	row  int32
	// higher is the cursor of the nearest earlier entry of the chain with a greater high.
	higher  int32
	reach   int64 // the greatest high of the chain's earlier entries
	isFirst bool
}

// ChainLength returns how many candidates a search of the index has on average, if its keys are as the table's.
func (index *Index) ChainLength() int {
	if index.Next == nil {
		return 1
	}
	rest := make([]int32, len(index.Next)) // for each row, how many follow it
	pairs := 0
	for row := len(index.Next) - 1; row > 0; row-- {
		if next := index.Next[row]; next != 0 {
			rest[row] = rest[next] + 1
		}
		pairs += 2*int(rest[row]) + 1
	}
	return pairs / max(len(index.Next)-1, 1)
}

// NewRanges leaves out the rows for which isNull holds, as they can match nothing.
func NewRanges(index *Index, lows, highs []int64, isNull func(row int) bool) *Ranges {
	isFollower := make([]bool, len(index.Next))
	for _, next := range index.Next {
		isFollower[next] = true
	}

	r := &Ranges{chains: vec.Make[chainSpan](len(index.Next), len(index.Next))}
	r.lows, r.entries = vec.Make[int64](0, len(lows)), vec.Make[rangeEntry](0, len(lows))
	var sorted []lowRow
	for head := 1; head < len(index.Next); head++ {
		if isFollower[head] {
			continue
		}
		sorted = sorted[:0]
		for row := int32(head); row != 0; row = index.Next[row] {
			if !isNull(int(row - 1)) {
				sorted = append(sorted, lowRow{lows[row-1], row - 1})
			}
		}
		slices.SortFunc(sorted, func(a, b lowRow) int { return cmp.Compare(a.low, b.low) })
		r.chains[head] = r.addChain(sorted, highs)
	}
	return r
}

type lowRow struct {
	low int64
	row int32
}

func (r *Ranges) addChain(sorted []lowRow, highs []int64) chainSpan {
	from := int32(len(r.entries))
	previous, reach := int32(0), int64(math.MinInt64)
	for _, s := range sorted {
		entry := rangeEntry{high: highs[s.row], row: s.row, higher: previous, reach: reach, isFirst: previous == 0}
		for entry.higher != 0 && r.entries[entry.higher-1].high <= entry.high {
			entry.higher = r.entries[entry.higher-1].higher
		}
		r.lows, r.entries = append(r.lows, s.low), append(r.entries, entry)
		previous, reach = int32(len(r.entries)), max(reach, entry.high)
	}
	return chainSpan{from, int32(len(r.entries))}
}

// Candidates returns the total length of the chains with these first rows.
func (r *Ranges) Candidates(heads []int32) (total int64) {
	for _, head := range heads {
		total += int64(r.chains[head].to - r.chains[head].from)
	}
	return total
}

// Seek turns the first rows of chains into cursors. Each is at the last entry whose low is at most its limit, and
// whose high is at least its floor, or is zero.
func (r *Ranges) Seek(heads []int32, limits, floors []int64) {
	for i, head := range heads {
		c := r.chains[head]
		passed := countAtMost(r.lows[c.from:c.to], limits[i])
		heads[i] = r.skip((c.from+int32(passed))*int32(vec.Bit(passed > 0)), floors[i])
	}
}

// Step returns the row at a cursor, and the cursor of the next one found.
func (r *Ranges) Step(cursor int32, floor int64) (row, next int32) {
	entry := &r.entries[cursor-1]
	if entry.reach < floor || entry.isFirst {
		return entry.row, 0
	}
	return entry.row, r.skip(cursor-1, floor)
}

func (r *Ranges) skip(cursor int32, floor int64) int32 {
	for cursor != 0 {
		entry := &r.entries[cursor-1]
		if entry.high >= floor {
			return cursor
		}
		if entry.reach < floor {
			break
		}
		cursor = entry.higher
	}
	return 0
}

// countAtMost is a binary search that does not branch on the words.
func countAtMost(sorted []int64, limit int64) int {
	if len(sorted) == 0 {
		return 0
	}
	base := 0
	for n := len(sorted); n > 1; n -= n / 2 {
		base += n / 2 & -vec.Bit(sorted[base+n/2] <= limit)
	}
	return base + vec.Bit(sorted[base] <= limit)
}
