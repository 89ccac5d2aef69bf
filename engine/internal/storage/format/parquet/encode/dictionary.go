package encode

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"matchbook/engine/internal/data/vec"
)

// maxDictionaryBytes bounds a dictionary's page, which a reader holds for as long as it reads the chunk.
const maxDictionaryBytes = 2 << 20

// codable are values that may be stored as the codes of a dictionary.
type codable interface {
	values
	// maxEntries returns the size beyond which a dictionary saves nothing.
	maxEntries() int
	// keys sets a key for each value from a position on. Equal values have equal keys.
	keys(keys []uint64, from int)
	// entries returns the values at the first positions of their codes. It is nil if they are too large, or
	// if different values have had one key.
	entries(words *scratch[uint64], firsts []int32, codes []uint32) values
}

// dictionary numbers keys in the order of their first appearance.
type dictionary struct {
	slots  []uint32 // one more than a code, or zero
	keys   []uint64 // by code
	firsts []int32  // likewise: the position at which the key first appeared
}

// keysAtOnce is how many keys are made and then looked up, while they are in the CPU's cache.
const keysAtOnce = 1024

// coded returns a dictionary's entries and the codes of v, or nil if v is better stored as it is.
func (e *encoder) coded(v codable) (values, []uint32) {
	d, limit := &e.dictionary, v.maxEntries()
	keys := e.words.take(keysAtOnce)
	if limit == 0 || e.looksDistinct(v, limit) {
		return nil, nil
	}

	d.reset(min(v.len(), limit+keysAtOnce))
	codes := takeNumbers[uint32](&e.words, v.len())
	for from := 0; from < len(codes); from += keysAtOnce {
		keys = keys[:min(keysAtOnce, len(codes)-from)]
		v.keys(keys, from)
		d.assign(codes[from:], keys, from)
		if len(d.keys) > limit {
			return nil, nil
		}
	}
	return v.entries(&e.words, d.firsts, codes), codes
}

const sampleSize = 2048

// looksDistinct reports that a sample repeats far less often than it would if v had only limit different values.
// Each stretch of v gives a value from a place of its own, so that no order of the rows misleads it.
func (e *encoder) looksDistinct(v codable, limit int) bool {
	stretch := v.len() / sampleSize
	if stretch < 8 {
		return false
	}
	keys := e.words.take(sampleSize)
	for i := range keys {
		place := xxh3.Hash(bytesOf([]int{i})) % uint64(stretch)
		v.keys(keys[i:i+1], i*stretch+int(place))
	}
	e.dictionary.reset(sampleSize)
	e.dictionary.assign(takeNumbers[uint32](&e.words, sampleSize), keys, 0)

	repeats := sampleSize - len(e.dictionary.keys)
	expected := sampleSize * sampleSize / 2 / max(limit, sampleSize) // each pair is equal once in limit
	return repeats < expected/3
}

// reset empties d, and makes room for some keys.
func (d *dictionary) reset(room int) {
	d.slots = vec.Resize(d.slots, 1<<bits.Len(uint(2*room)))
	clear(d.slots)
	d.keys = d.keys[:0]
	d.firsts = d.firsts[:0]
}

// assign sets the code of each key, the first of which is that of the value at a position.
func (d *dictionary) assign(codes []uint32, keys []uint64, position int) {
	const goldenRatio = 0x9E3779B97F4A7C15
	slots, known := d.slots, d.keys
	mask := uint64(len(slots) - 1)
	shift := uint(bits.LeadingZeros64(mask)) & 63
	codes = codes[:len(keys)]
	for i, key := range keys {
		at := (key ^ key>>32) * goldenRatio >> shift
		for slots[at] != 0 && known[slots[at]-1] != key {
			at = (at + 1) & mask
		}
		if slots[at] == 0 {
			known = append(known, key)
			d.firsts = append(d.firsts, int32(position+i))
			slots[at] = uint32(len(known))
		}
		codes[i] = slots[at] - 1
	}
	d.keys = known
}

func (n numbers[T]) maxEntries() int { return min(len(n)/4, maxDictionaryBytes/n.width()) }

// keys are the bits of the numbers, which keep the two zeros apart.
func (n numbers[T]) keys(keys []uint64, from int) {
	raw := bytesOf(n[from : from+len(keys)])
	if n.width() == 8 {
		copy(bytesOf(keys), raw)
		return
	}
	for i := range keys {
		keys[i] = uint64(binary.LittleEndian.Uint32(raw[4*i:]))
	}
}

func (n numbers[T]) entries(words *scratch[uint64], firsts []int32, _ []uint32) values {
	return numbers[T](pick(words, n, firsts))
}

func (d wideDecimals) maxEntries() int { return min(d.len()/4, maxDictionaryBytes/d.width) }

func (d wideDecimals) keys(keys []uint64, from int) {
	for i := range keys {
		keys[i] = xxh3.Hash(bytesOf(d.unscaled[from+i : from+i+1]))
	}
}

func (d wideDecimals) entries(words *scratch[uint64], firsts []int32, codes []uint32) values {
	entries := pick(words, d.unscaled, firsts)
	for i, x := range d.unscaled {
		if x != entries[codes[i]] {
			return nil
		}
	}
	return wideDecimals{entries, d.width}
}

func (t texts) maxEntries() int {
	if t.len() == 0 {
		return 0
	}
	return min(t.len()/2, maxDictionaryBytes/(t.size()/t.len()))
}

// keys spell out a string of under eight bytes, with its length. That of a longer one is its hash.
func (t texts) keys(keys []uint64, from int) {
	const hashed = 1 << 63
	for i, s := range t.spans[from : from+len(keys)] {
		if s.Len < 8 {
			keys[i] = t.firstWord(s) | uint64(s.Len)<<56
		} else {
			keys[i] = xxh3.Hash(t.text(s)) | hashed
		}
	}
}

func (t texts) entries(words *scratch[uint64], firsts []int32, codes []uint32) values {
	entries := texts{t.heap, pick(words, t.spans, firsts)}
	if entries.size() > maxDictionaryBytes {
		return nil
	}
	for i, s := range t.spans {
		if s.Len >= 8 && !bytes.Equal(t.text(s), t.text(entries.spans[codes[i]])) {
			return nil
		}
	}
	return entries
}

// codes are positions in a dictionary, of width bits each.
type codes struct {
	positions []uint32
	width     int
}

func (c codes) len() int             { return len(c.positions) }
func (c codes) fitting(from int) int { return min(c.len()-from, 8*pageBytes/c.width) }

func (c codes) appendTo(dst []byte, from, to int) []byte {
	return appendRuns(append(dst, byte(c.width)), c.positions[from:to], c.width)
}
