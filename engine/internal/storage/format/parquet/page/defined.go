package page

import (
	"math/bits"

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
		if levels.left == 0 {
			if err := levels.nextRun(); err != nil {
				return err
			}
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
// whether it is NULL. A NULL row picks a neighbour's.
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

	picks = vec.Resize(picks, n+8)
	nulls = vec.Resize(nulls, n+8)
	seen := int32(0)
	for at := 0; at < n; at += 8 {
		eight := &eightRows[byte(d.words[at/64]>>(at%64))]
		*(*[8]bool)(nulls[at:]) = eight.nulls
		out, own := (*[8]int32)(picks[at:]), &eight.before
		out[0], out[1], out[2], out[3] = seen, seen+own[1], seen+own[2], seen+own[3]
		out[4], out[5], out[6], out[7] = seen+own[4], seen+own[5], seen+own[6], seen+own[7]
		seen += own[8]
	}
	for i := n - 1; i >= 0 && picks[i] > last; i-- {
		picks[i] = last
	}
	return picks[:n], nulls[:n]
}

// eightRows spells out each byte of bits.
var eightRows = func() (table [256]struct {
	nulls  [8]bool
	before [9]int32
}) {
	for set := range table {
		for row := range 8 {
			bit := int32(set >> row & 1)
			table[set].nulls[row] = bit == 0
			table[set].before[row+1] = table[set].before[row] + bit
		}
	}
	return table
}()
