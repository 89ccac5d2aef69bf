package text

import (
	"context"
	"unicode/utf8"

	"matchbook/engine/internal/data/vec"
)

// editDistance computes Levenshtein's distance, in memory that it keeps from row to row.
type editDistance struct {
	ctx    context.Context
	places [utf8.RuneSelf]uint64 // of each character, a bit for each place where the shorter text has it
	across []rune
	costs  []int32
}

func (d *editDistance) between(a, b string) int32 {
	if len(a) < len(b) {
		a, b = b, a
	}
	if b != "" && len(b) <= 64 && vec.IsASCII(b) {
		return d.byBits(a, b)
	}
	return d.byTable(a, b)
}

// byTable fills in the distances between all prefixes, a row at a time.
func (d *editDistance) byTable(a, b string) int32 {
	d.across = d.across[:0]
	for _, y := range b {
		d.across = append(d.across, y)
	}
	d.costs = append(d.costs[:0], vec.Identity(len(d.across)+1)...)
	costs := d.costs
	for _, x := range a {
		diagonal := costs[0]
		costs[0]++
		for j, y := range d.across {
			above := costs[j+1]
			costs[j+1] = min(above+1, costs[j]+1, diagonal+int32(vec.Bit(x != y)))
			diagonal = above
		}
		if d.ctx.Err() != nil {
			break
		}
	}
	return costs[len(d.across)]
}

// byBits is Myers's method. Neighbours in the table differ by at most one, so a row is two words: where it rises,
// and where it falls.
func (d *editDistance) byBits(a, b string) int32 {
	for i := range len(b) {
		d.places[b[i]] |= 1 << i
	}

	distance := int32(len(b))
	last := uint(len(b)-1) % 64
	rises, falls := ^uint64(0), uint64(0)
	for _, x := range a {
		var equal uint64
		if x < utf8.RuneSelf {
			equal = d.places[x]
		}
		sameAsDiagonal := (equal&rises + rises) ^ rises | equal | falls
		grew := falls | ^(sameAsDiagonal | rises)
		shrank := rises & sameAsDiagonal
		distance += int32(grew>>last&1) - int32(shrank>>last&1)

		grew = grew<<1 | 1
		rises = shrank<<1 | ^(sameAsDiagonal | grew)
		falls = grew & sameAsDiagonal
	}

	for i := range len(b) {
		d.places[b[i]] = 0
	}
	return distance
}
