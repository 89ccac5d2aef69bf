// Package heavy finds the heavy hitters among keys: those that a large share of the rows have.
// It takes one pass and fixed memory, however many keys there are.
package heavy

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"matchbook/engine/internal/data/hll"
	"matchbook/engine/internal/data/vec"
)

const (
	slots = 4096
	// A key is boxed once it has been seen so often. Most never are.
	boxedFrom = 64
	// After so many rows, only one row in sampleEvery is looked at.
	countedInFull, sampleEvery = 1 << 20, 8
	sketchSize                 = 1024
)

// Counter counts the keys that one worker sees. The keys that hash to a slot hold a majority vote for it, and the
// leader is counted. A heavy key far outnumbers the others of its slot, so it misses few of its rows.
type Counter struct {
	slots    [slots]slot
	distinct [sketchSize]byte
	rows     int64
	weight   int64 // how many rows each one that is looked at stands for
	counted  int64 // the rows that those have stood for
	random   rand.PCG
	hashes   []uint64
}

type slot struct {
	hash        uint64
	votes, rows int64
	key         []any
}

// Sample notes that a batch has so many rows, and returns the rows [from, to) whose keys Add is to be given.
func (c *Counter) Sample(rows int) (from, to int) {
	c.rows += int64(rows)
	if c.rows <= countedInFull || rows < sampleEvery*sampleEvery {
		c.weight = 1
		return 0, rows
	}
	c.weight = sampleEvery
	part := int(c.random.Uint64() % sampleEvery) // at random, so as not to fall in step with the data
	from = part * (rows / sampleEvery)
	return from, from + rows/sampleEvery
}

// Add counts keys whose columns have no dictionaries.
func (c *Counter) Add(keys *vec.Batch) {
	c.hashes = vec.Hash(keys.Cols, keys.Len, c.hashes)
	c.counted += c.weight * int64(keys.Len)
	for row, hash := range c.hashes {
		s := &c.slots[hash%slots]
		if s.hash != hash || s.rows == 0 {
			hll.Sketch(c.distinct[:]).Add(hash)
			if s.votes > 0 {
				s.votes -= c.weight
				continue
			}
			*s = slot{hash: hash}
		}
		s.votes += c.weight
		s.rows += c.weight
		if s.key == nil && s.rows >= boxedFrom*c.weight {
			s.key = keys.Row(row)
		}
	}
}

// Spread is how rows are spread over their keys. Only Rows is exact.
type Spread struct {
	Rows      int64
	Distinct  float64
	Commonest []Key // from the heaviest down
}

// Key is a value of each of the key's columns, boxed, and the share of the rows that have it.
type Key struct {
	Values []any
	Share  float64
}

// Merge returns what some counters have seen between them.
func Merge(counters []*Counter) (spread Spread) {
	var distinct [sketchSize]byte
	var counted int64
	for _, c := range counters {
		spread.Rows += c.rows
		counted += c.counted
		hll.Sketch(distinct[:]).Merge(string(c.distinct[:]))
	}
	spread.Distinct = hll.Sketch(distinct[:]).Estimate()

	keys := map[uint64]Key{}
	for _, c := range counters {
		for _, s := range &c.slots {
			if s.key != nil {
				keys[s.hash] = Key{Values: s.key, Share: keys[s.hash].Share + float64(s.rows)/float64(counted)}
			}
		}
	}
	for _, hash := range slices.Sorted(maps.Keys(keys)) {
		spread.Commonest = append(spread.Commonest, keys[hash])
	}
	slices.SortStableFunc(spread.Commonest, func(a, b Key) int { return cmp.Compare(b.Share, a.Share) })
	return spread
}
