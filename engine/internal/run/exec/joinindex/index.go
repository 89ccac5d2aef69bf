// Package joinindex finds the rows of a join's build side that have a key, and tells which keys it lacks.
package joinindex

import (
	"math/bits"
	"slices"

	"matchbook/engine/internal/data/vec"
)

// Index finds the rows of a join's table that may match. Rows are numbered from one, so
// that zero is none and fresh memory is an empty table.
type Index struct {
	// Next chains the rows that have one key, in their order. It is nil if no two have.
	Next []int32
	// Exact is whether the rows found have equal keys for certain, and not only equal hashes.
	Exact bool
	// Finder returns one worker's function that sets heads[i] to the first row for the keys' row i.
	Finder func() func(keys []*vec.Vector, heads []int32)
}

// EveryRow is the index of a join without keys.
func EveryRow(rows int) *Index {
	index := &Index{Exact: true, Next: make([]int32, rows+1)}
	for row := 1; row < rows; row++ {
		index.Next[row] = int32(row + 1)
	}
	index.Finder = func() func([]*vec.Vector, []int32) {
		return func(_ []*vec.Vector, heads []int32) {
			for i := range heads {
				heads[i] = int32(min(rows, 1))
			}
		}
	}
	return index
}

// Sorted is the index of a table that is sorted by its keys. Each worker's keys must ascend too.
func Sorted(table []*vec.Vector, rows int, nullSafe []bool) *Index {
	index := &Index{Exact: true, Next: make([]int32, rows+1)}
	compare := vec.RowComparer(table, table)
	for row := 1; row < rows; row++ {
		if compare(row-1, row) == 0 {
			index.Next[row] = int32(row + 1)
		}
	}

	index.Finder = func() func([]*vec.Vector, []int32) {
		cursor := 0
		return func(keys []*vec.Vector, heads []int32) {
			compare := vec.RowComparer(table, keys)
			for i := range heads {
				for cursor < rows && compare(cursor, i) < 0 {
					cursor++
				}
				heads[i] = int32((cursor + 1) * vec.Bit(cursor < rows && compare(cursor, i) == 0))
			}
			for k, key := range keys {
				if nullSafe[k] {
					continue
				}
				for i, null := range key.Nulls {
					heads[i] *= int32(vec.Bit(!null))
				}
			}
		}
	}
	return index
}

// noCode is the code of a key that matches nothing.
const noCode = ^uint64(0)

// keyCoder gives each key one word. Where the keys are whole numbers whose ranges together fit
// a word, it is their position in those ranges; otherwise it is a hash.
type keyCoder struct {
	nullSafe []bool
	least    []int64
	spans    []uint64 // nil if codes are hashes; the value at a span itself stands for NULL
	codes    uint64   // how many positions there are
}

func newKeyCoder(table []*vec.Vector, nullSafe []bool) keyCoder {
	c := keyCoder{nullSafe: nullSafe, codes: 1}
	for _, key := range table {
		if !vec.IsWhole(key.Type) {
			return keyCoder{nullSafe: nullSafe}
		}
		least, greatest := vec.RangeOf(vec.Words(key, new([]int64)), key.Nulls)
		if least > greatest {
			least, greatest = 0, 0
		}
		span := uint64(greatest-least) + 1
		overflow, codes := bits.Mul64(c.codes, span+1)
		if overflow != 0 || codes == noCode || span == 0 || span == noCode {
			return keyCoder{nullSafe: nullSafe}
		}
		c.least = append(c.least, least)
		c.spans = append(c.spans, span)
		c.codes = codes
	}
	return c
}

func (c keyCoder) encode(keys []*vec.Vector, codes []uint64, words *[]int64) []uint64 {
	n := keys[0].Len()
	if c.spans == nil {
		codes = vec.Hash(keys, n, codes)
		for i := range codes {
			codes[i] >>= 1 // so that none is noCode
		}
	} else {
		codes = vec.Resize(codes, n)
		clear(codes)
		for k, key := range keys {
			c.addPositions(k, vec.Words(key, words), key.Nulls, codes)
		}
	}

	for k, key := range keys {
		if c.nullSafe[k] {
			continue
		}
		for i, null := range key.Nulls {
			codes[i] |= -uint64(vec.Bit(null))
		}
	}
	return codes
}

func (c keyCoder) addPositions(k int, words []int64, nulls []bool, codes []uint64) {
	least := c.least[k]
	span := c.spans[k]
	nullSafe := c.nullSafe[k] && nulls != nil
	for i, word := range words[:len(codes)] {
		position := uint64(word - least)
		outside := vec.Bit(position >= span)
		if nullSafe && nulls[i] {
			position, outside = span, 0
		}
		codes[i] = (codes[i]*(span+1) + position) | -uint64(outside|vec.Bit(codes[i] == noCode))
	}
}

// A table is an array with a slot for every code up to this size, or up to directPerRow for each row.
const (
	smallDirect  = 1 << 18
	directPerRow = 8
)

// BytesPerRow is about the memory of an index, and of the codes that it is built from.
const BytesPerRow = 12 + 4*directPerRow

// Scheduler runs n tasks, side by side as far as it can.
type Scheduler func(n int, task func(i int) error) error

// Hashed indexes a table by its keys' codes. The table is built in the given number of parts at once.
func Hashed(table []*vec.Vector, nullSafe []bool, parts int, each Scheduler) (*Index, error) {
	coder := newKeyCoder(table, nullSafe)
	rows := table[0].Len()
	codes := coder.encode(table, nil, new([]int64))
	slots := newCodeTable(coder, codes, parts)

	index := &Index{Exact: coder.spans != nil, Next: make([]int32, rows+1)}
	repeats := make([]bool, parts)
	err := each(parts, func(part int) error {
		repeats[part] = slots.insert(codes, index.Next, part, parts)
		return nil
	})
	if !slices.Contains(repeats, true) {
		index.Next = nil
	}

	index.Finder = func() func([]*vec.Vector, []int32) {
		var codes []uint64
		var words []int64
		return func(keys []*vec.Vector, heads []int32) {
			codes = coder.encode(keys, codes, &words)
			slots.find(codes, heads)
		}
	}
	return index, err
}

// codeTable maps a code to the first row that has it.
type codeTable interface {
	// insert adds the rows of one part, and reports whether two of them have one code.
	insert(codes []uint64, next []int32, part, parts int) (repeats bool)
	find(codes []uint64, heads []int32)
}

func newCodeTable(coder keyCoder, codes []uint64, parts int) codeTable {
	rows := len(codes)
	if coder.spans != nil && coder.codes <= uint64(max(min(smallDirect, 1024*rows), directPerRow*rows)) {
		return directCodes(vec.Resize[int32](nil, int(coder.codes+1)))
	}
	return newHashedCodes(codes, parts)
}

// directCodes has a slot for every code, and a last one that stays empty.
type directCodes []int32

func (t directCodes) insert(codes []uint64, next []int32, part, parts int) (repeats bool) {
	size := uint64(len(t) - 1)
	from, to := size*uint64(part)/uint64(parts), size*uint64(part+1)/uint64(parts)
	for row := len(codes); row > 0; row-- {
		if code := codes[row-1]; code >= from && code < to {
			if t[code] != 0 {
				next[row] = t[code]
				repeats = true
			}
			t[code] = int32(row)
		}
	}
	return repeats
}

func (t directCodes) find(codes []uint64, heads []int32) {
	last := uint64(len(t) - 1)
	for i, code := range codes[:len(heads)] {
		heads[i] = t[min(code, last)]
	}
}

// hashedCodes is open-addressed. A code's part is chosen by its hash, and each part has slots of its own.
type hashedCodes struct{ parts [][]codeSlot }

type codeSlot struct {
	code uint64
	head int32
}

func newHashedCodes(codes []uint64, parts int) hashedCodes {
	t := hashedCodes{make([][]codeSlot, parts)}
	counts := make([]int, parts)
	for _, code := range codes {
		counts[t.partOf(vec.Mix(code))]++
	}
	for part, count := range counts {
		t.parts[part] = vec.Resize[codeSlot](nil, 1<<bits.Len(uint(count*2+1)))
	}
	return t
}

func (t hashedCodes) partOf(hash uint64) int {
	return int(uint64(uint16(hash>>8)) * uint64(len(t.parts)) >> 16)
}

// slotOf returns the slot that holds code, or else the empty one where it belongs.
func slotOf(slots []codeSlot, code, hash uint64) *codeSlot {
	for at := hash >> 32; ; at++ {
		if slot := &slots[at&uint64(len(slots)-1)]; slot.code == code || slot.head == 0 {
			return slot
		}
	}
}

func (t hashedCodes) insert(codes []uint64, next []int32, part, _ int) (repeats bool) {
	for row := len(codes); row > 0; row-- {
		code := codes[row-1]
		if hash := vec.Mix(code); code != noCode && t.partOf(hash) == part {
			slot := slotOf(t.parts[part], code, hash)
			if slot.head != 0 {
				next[row] = slot.head
				repeats = true
			}
			slot.code, slot.head = code, int32(row)
		}
	}
	return repeats
}

func (t hashedCodes) find(codes []uint64, heads []int32) {
	// Reading each first slot in a loop without branches lets the cache misses overlap.
	for i, code := range codes[:len(heads)] {
		hash := vec.Mix(code)
		slots := t.parts[t.partOf(hash)]
		heads[i] = slots[hash>>32&uint64(len(slots)-1)].head
	}
	for i, code := range codes[:len(heads)] {
		if heads[i] != 0 {
			hash := vec.Mix(code)
			heads[i] = slotOf(t.parts[t.partOf(hash)], code, hash).head
		}
	}
}
