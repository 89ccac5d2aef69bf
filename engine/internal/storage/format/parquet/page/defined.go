package page

import (
	"math/bits"

	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
)

// Defined has a bit for each row of a run, set where the row is not NULL.
type Defined struct {
	words  []uint64
	before []int32 // how many are set in the words before each, and then in all
}

// bitsPerLoad is how many bits of a packed run one load yields, wherever they start.
const bitsPerLoad = 31

// Read takes the next n levels, which are one bit wide.
func (d *Defined) Read(levels *Runs, n int) error {
	d.words = vec.Resize(d.words, n/64+2)
	clear(d.words)
	for at := 0; at < n; {
		if err := levels.enterRun(); err != nil {
			return err
		}
		length := min(n-at, levels.left, 64)
		set := -uint64(levels.value & 1)
		if !levels.repeated {
			length = min(length, bitsPerLoad)
			set = uint64(unpackOne(levels.packed, levels.bit, bitsPerLoad))
			levels.bit += uint(length)
		}
		set &= 1<<length - 1
		d.words[at/64] |= set << (at % 64)
		d.words[at/64+1] |= set >> (64 - at%64)
		at += length
		levels.left -= length
	}
	d.countWords()
	return nil
}

// Match takes a row for each level, which is not NULL if it has the given one.
func (d *Defined) Match(levels []byte, present byte) {
	d.words = vec.Resize(d.words, len(levels)/64+2)
	clear(d.words)
	for i, level := range levels {
		d.words[i/64] |= uint64(vec.Bit(level == present)) << (i % 64)
	}
	d.countWords()
}

func (d *Defined) countWords() {
	d.before = append(d.before[:0], 0)
	for i, word := range d.words {
		d.before = append(d.before, d.before[i]+int32(bits.OnesCount64(word)))
	}
}

// Count returns how many rows are not NULL.
func (d *Defined) Count() int { return int(d.before[len(d.words)]) }

// Locate finds, for each wanted row or for all n, where among the page's values its own lies, and
// whether it is NULL. A NULL row picks another's.
func (d *Defined) Locate(n int, rows, picks []int32, nulls []bool) ([]int32, []bool) {
	last := int32(max(d.Count()-1, 0))
	if rows != nil {
		picks = vec.Resize(picks, len(rows))
		nulls = vec.Resize(nulls, len(rows))
		for i, row := range rows {
			word := d.words[uint32(row)/64]
			bit := uint64(1) << (uint32(row) % 64)
			picks[i] = min(d.before[uint32(row)/64]+int32(bits.OnesCount64(word&(bit-1))), last)
			nulls[i] = word&bit == 0
		}
		return picks, nulls
	}

	picks = vec.Resize(picks, n)
	d.Spread(picks, vec.Identity(d.Count() + simd.Slack)[:d.Count()])
	return picks, d.Nulls(n, nulls)
}

// Spread gives each row that is not NULL the next of values, which must have simd.Slack, and the others zero.
func (d *Defined) Spread(rows, values []int32) { simd.Spread(rows, values, d.words) }

// Nulls returns whether each of n rows is NULL, in the memory of old.
func (d *Defined) Nulls(n int, old []bool) []bool {
	nulls := vec.Resize(old, n+8)
	for at := 0; at < n; at += 8 {
		*(*[8]bool)(nulls[at:]) = eightNulls[byte(d.words[at/64]>>(at%64))]
	}
	return nulls[:n]
}

// eightNulls spells out each byte of bits.
var eightNulls = func() (table [256][8]bool) {
	for set := range table {
		for row := range 8 {
			table[set][row] = set>>row&1 == 0
		}
	}
	return table
}()
