// Package grouping is the hash table of an aggregate: it tells which group each row of keys belongs to.
package grouping

import (
	"math/bits"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Table numbers the different keys that it is shown, from zero, in order of appearance.
//
// A key is packed into a few words: a number as it is, and anything else as the id that an
// interner gives it. So the table itself holds no pointers and compares only words.
type Table struct {
	Keys     *vec.Batch // the first row seen of each group
	fields   []keyField
	width    int // words in a key
	expected int

	slots []uint64 // the upper half of the hash, and the group's number plus one
	words []uint64 // each group's key

	// PassThrough makes a group of every row, for keys that have been seen not to repeat.
	PassThrough bool

	ranged  bool // whether the groups are in byRange, and not in the slots
	least   int64
	byRange []int32 // the group, plus one, of each number from least on, or of each id of a sole interner

	dictionaries   []*vec.Vector
	byCodes, codes []int32 // the group of each combination of their codes, or -1

	packed, hashes []uint64
	numbers        []int64
	fresh          []int32
	prefetched     uint64 // a sum that keeps reads which only warm the cache from being compiled away
}

// keyField is where one column lies in a packed key.
type keyField struct {
	value, null bitPlace
	mask        uint64
	interner    *interner // nil for a number
}

type bitPlace struct{ word, shift int }

// NewTable returns an empty table for keys of these types.
func NewTable(columns []*types.Type) *Table {
	t := &Table{Keys: vec.NewBatch(columns), slots: make([]uint64, 64), fields: make([]keyField, len(columns))}
	var used []int
	place := func(size int) bitPlace {
		word := slices.IndexFunc(used, func(taken int) bool { return taken+size <= 64 })
		if word < 0 {
			word = len(used)
			used = append(used, 0)
		}
		used[word] += size
		return bitPlace{word, used[word] - size}
	}

	for i, column := range columns {
		f := &t.fields[i]
		var size int
		switch {
		case column.IsFloating():
			size = 64
		case vec.IsWhole(column):
			size = 8 * vec.Width(column)
		default:
			size = 32
			f.interner = newInterner()
		}
		f.value = place(size)
		f.mask = 1<<size - 1
		if f.interner == nil {
			f.null = place(1)
		}
	}

	t.width = len(used)
	t.ranged = len(columns) == 1 && vec.IsWhole(columns[0])
	return t
}

// Len returns the number of groups.
func (t *Table) Len() int { return t.Keys.Len }

// Expect makes room in an empty table for a number of groups, and for so many bytes of text in each key.
func (t *Table) Expect(groups int, text []int) {
	t.expected = groups
	for k, key := range t.Keys.Cols {
		if interner := t.fields[k].interner; interner != nil && !t.PassThrough {
			interner.expect(groups, text[k])
			key.Expect(groups, 0)
		} else {
			key.Expect(groups, text[k])
		}
	}
}

// Bytes returns the memory that the table holds.
func (t *Table) Bytes() int64 {
	size := t.Keys.Footprint() + int64(8*(len(t.slots)+cap(t.words))+4*len(t.byRange))
	for k, f := range t.fields {
		if f.interner != nil {
			size += f.interner.bytes()
		}
		if key := t.Keys.Cols[k]; !t.PassThrough && isPlainText(key.Type) {
			size -= int64(len(key.Heap)) // which is the interner's
		}
	}
	return size
}

// Assign sets groups[i] to the group of the keys' row i, and adds the groups that are new.
func (t *Table) Assign(keys []*vec.Vector, groups []int32) {
	if t.width == 0 {
		clear(groups)
		t.Keys.Len = 1
		return
	}
	if t.PassThrough {
		for i := range groups {
			groups[i] = int32(t.Len() + i)
		}
		t.Keys.Append(&vec.Batch{Cols: keys, Len: len(groups)}, nil)
		return
	}
	if !t.assignByRange(keys, groups) && !t.assignByCodes(keys, groups) {
		t.assignByHash(keys, groups)
	}
}

func (t *Table) assignByHash(keys []*vec.Vector, groups []int32) {
	if len(keys) == 1 && t.fields[0].interner != nil {
		t.assignByID(keys, groups)
	} else {
		t.assignByWords(keys, groups)
	}
}

func (t *Table) assignByWords(keys []*vec.Vector, groups []int32) {
	if t.Len() == 0 && t.expected > 0 {
		t.slots = vec.Resize[uint64](nil, 1<<bits.Len(uint(2*t.expected)))
		t.words = vec.Make[uint64](0, t.expected*t.width)
	}
	t.pack(keys, len(groups))
	for 2*(t.Len()+len(groups)) > len(t.slots) {
		t.slots = grown(t.slots)
	}

	t.fresh = t.fresh[:0]
	if len(t.slots) > cachedSlots {
		// Reading the slots in a loop without branches lets the cache misses overlap.
		for _, hash := range t.hashes {
			t.prefetched += t.slots[hash>>32&uint64(len(t.slots)-1)]
		}
	}

	switch t.width {
	case 1:
		lookUp[[1]uint64](t, groups)
	case 2:
		lookUp[[2]uint64](t, groups)
	case 3:
		lookUp[[3]uint64](t, groups)
	default:
		t.lookUpWide(groups)
	}
	t.keepFresh(keys, len(groups))
}

// keepFresh adds to Keys the rows, among n, that began a group.
func (t *Table) keepFresh(keys []*vec.Vector, n int) {
	if len(t.fresh) == 0 {
		return
	}
	for k, kept := range t.Keys.Cols {
		switch interner := t.fields[k].interner; {
		case interner != nil && isPlainText(kept.Type):
			interner.appendTo(kept, t.fresh)
		case len(t.fresh) == n:
			kept.Append(keys[k], nil)
		default:
			kept.Append(keys[k], t.fresh)
		}
	}
	t.Keys.Len += len(t.fresh)
}

// cachedSlots is how many slots the CPU's nearer caches are taken to hold.
const cachedSlots = 1 << 15

func (t *Table) pack(keys []*vec.Vector, n int) {
	t.packed, t.hashes = vec.Resize(t.packed, n*t.width), vec.Resize(t.hashes, n)
	clear(t.packed)
	for k, key := range keys {
		switch f := t.fields[k]; {
		case f.interner != nil:
			packValues(t, f, f.interner.intern(key), nil)
		case key.Width() == 4 && !key.Type.IsFloating():
			packValues(t, f, vec.Values[int32](key), key.Nulls)
		default:
			packValues(t, f, vec.Words(key, &t.numbers), key.Nulls)
		}
	}

	packed, width := t.packed, t.width
	for i := range t.hashes {
		hash := vec.Mix(packed[i*width])
		for _, word := range packed[i*width+1 : (i+1)*width] {
			hash = vec.Mix(hash ^ word)
		}
		t.hashes[i] = hash
	}
}

func packValues[T int32 | int64](t *Table, f keyField, values []T, nulls []bool) {
	words := t.packed[f.value.word:]
	width := t.width
	shift := f.value.shift & 63
	if nulls == nil {
		for i, value := range values {
			words[i*width] |= uint64(value) & f.mask << shift
		}
		return
	}
	flags := t.packed[f.null.word:]
	for i, value := range values {
		null := uint64(vec.Bit(nulls[i]))
		words[i*width] |= uint64(value) & f.mask & (null - 1) << shift
		flags[i*width] |= null << (f.null.shift & 63)
	}
}

const saltMask = 0xffffffff_00000000

// grown doubles a table of salted slots. A slot's place comes from its salt, so no key is read.
func grown(slots []uint64) []uint64 {
	larger := vec.Resize[uint64](nil, 2*len(slots))
	mask := uint64(len(larger) - 1)
	for _, slot := range slots {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for larger[at] != 0 {
			at = (at + 1) & mask
		}
		larger[at] = slot
	}
	return larger
}

// lookUp finds or adds keys of a few words, which it compares as arrays.
func lookUp[K [1]uint64 | [2]uint64 | [3]uint64](t *Table, groups []int32) {
	count := t.Len()
	t.words = vec.Reserve(t.words, len(t.packed))
	packed, known := vec.Reinterpret[K](t.packed), vec.Reinterpret[K](t.words[:cap(t.words)])
	slots, mask := t.slots, uint64(len(t.slots)-1)
	for i, hash := range t.hashes {
		for at := hash >> 32; ; at++ {
			slot := slots[at&mask]
			if slot == 0 {
				known[count] = packed[i]
				groups[i] = int32(count)
				t.fresh = append(t.fresh, int32(i))
				count++
				slots[at&mask] = hash&saltMask | uint64(count)
				break
			}
			if group := uint32(slot) - 1; (slot^hash)&saltMask == 0 && known[group] == packed[i] {
				groups[i] = int32(group)
				break
			}
		}
	}
	t.words = t.words[:count*t.width]
}

func (t *Table) lookUpWide(groups []int32) {
	t.words = vec.Reserve(t.words, len(t.packed))
	width, mask := t.width, uint64(len(t.slots)-1)
	for i, hash := range t.hashes {
		key := t.packed[i*width:][:width]
		for at := hash >> 32; ; at++ {
			slot := t.slots[at&mask]
			if slot == 0 {
				groups[i] = int32(len(t.words) / width)
				t.fresh = append(t.fresh, int32(i))
				t.words = append(t.words, key...)
				t.slots[at&mask] = hash&saltMask | uint64(groups[i]+1)
				break
			}
			group := int(uint32(slot) - 1)
			if (slot^hash)&saltMask == 0 && slices.Equal(t.words[group*width:][:width], key) {
				groups[i] = int32(group)
				break
			}
		}
	}
}
