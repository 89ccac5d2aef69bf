package grouping

import (
	"math"
	"slices"

	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// The ways in this file for a Table to find groups index an array, and hash nothing.

// A range may have slotsPerKey for each key seen, up to maxRange.
const (
	maxRange    = 1 << 20
	slotsPerKey = 128
)

// assignByRange serves one key of whole numbers for as long as they lie close together and none is NULL.
func (t *Table) assignByRange(keys []*vec.Vector, groups []int32) bool {
	if !t.ranged {
		return false
	}
	words := vec.Words(keys[0], &t.numbers)
	if slices.Contains(keys[0].Nulls, true) || !t.cover(words) {
		t.giveUpRange()
		return false
	}

	assignByPosition(t, words, groups)
	t.keepFresh(keys, len(groups))
	return true
}

// assignByID serves one key that is interned, whose ids lie as close together as can be.
func (t *Table) assignByID(keys []*vec.Vector, groups []int32) {
	interner := t.fields[0].interner
	ids := interner.intern(keys[0])
	size := interner.values.Len() + 1
	t.byRange = vec.Reserve(t.byRange, size-len(t.byRange))[:size]
	assignByPosition(t, ids, groups)
	t.keepFresh(keys, len(groups))
}

func assignByPosition[T int32 | int64](t *Table, words []T, groups []int32) {
	t.fresh = vec.Resize(t.fresh, len(words))
	byRange, least := t.byRange, T(t.least)
	fresh := t.fresh
	size := int32(t.Len())
	added := int32(0)
	for i, word := range words[:len(groups)] {
		slot := &byRange[word-least]
		isNew := int32(vec.Bit(*slot == 0))
		fresh[added] = int32(i)
		added += isNew
		*slot |= -isNew & (size + added)
		groups[i] = *slot - 1
	}
	t.fresh = fresh[:added]
}

// cover widens the range to hold words, and reports whether that is allowed.
func (t *Table) cover(words []int64) bool {
	least, greatest := vec.RangeOf(words, nil)
	if least >= t.least && greatest < t.least+int64(len(t.byRange)) {
		return true
	}

	known := vec.Words(t.Keys.Cols[0], new([]int64))
	knownLeast, knownGreatest := vec.RangeOf(known, nil)
	least, greatest = min(least, knownLeast), max(greatest, knownGreatest)
	span := uint64(greatest - least)
	allowed := uint64(min(maxRange, slotsPerKey*(t.Len()+len(words))))
	if span >= allowed || least < math.MinInt64/2 || greatest > math.MaxInt64/2 {
		return false
	}

	// Leave room to grow, most of it upwards.
	t.least = least - int64(span/4)
	t.byRange = vec.Resize[int32](nil, int(span/4+2*span+1))
	for group, word := range known {
		t.byRange[word-t.least] = int32(group + 1)
	}
	return true
}

// giveUpRange moves the groups to the slots, under the same numbers.
func (t *Table) giveUpRange() {
	keys := t.Keys
	t.ranged = false
	t.byRange = nil
	if keys.Len > 0 {
		t.Keys = vec.NewBatch([]*types.Type{keys.Cols[0].Type})
		t.assignByWords(keys.Cols, make([]int32, keys.Len))
	}
}

// maxCombinations is the most combinations of dictionary codes whose groups are kept in an array.
const maxCombinations = 1 << 12

// assignByCodes serves keys that all have small dictionaries and no NULLs, and reports whether these do.
func (t *Table) assignByCodes(keys []*vec.Vector, groups []int32) bool {
	combinations := 1
	for _, key := range keys {
		if key.Dict == nil || key.Nulls != nil || combinations*key.Dict.Len() > maxCombinations {
			return false
		}
		combinations *= key.Dict.Len()
	}

	if !slices.EqualFunc(keys, t.dictionaries, func(key, dict *vec.Vector) bool { return key.Dict == dict }) {
		t.dictionaries = t.dictionaries[:0]
		t.byCodes = slices.Repeat([]int32{-1}, combinations)
		for _, key := range keys {
			t.dictionaries = append(t.dictionaries, key.Dict)
		}
	}

	t.codes = append(t.codes[:0], vec.Values[int32](keys[0])...)
	codes := t.codes
	for _, key := range keys[1:] {
		size := int32(key.Dict.Len())
		for i, code := range vec.Values[int32](key)[:len(codes)] {
			codes[i] = codes[i]*size + code
		}
	}

	byCodes := t.byCodes
	simd.Gather(groups, byCodes, codes)
	t.fresh = simd.Between(vec.Resize(t.fresh, len(groups)), groups, -1, -1)
	if len(t.fresh) > 0 {
		t.assignByHash(keys, groups)
		for i, code := range codes {
			byCodes[code] = groups[i]
		}
	}
	return true
}
