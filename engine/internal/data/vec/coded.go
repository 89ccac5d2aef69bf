package vec

import "matchbook/engine/internal/data/simd"

// Kids are always flat, so text that a reader found in a dictionary is spelled out there. It may keep its codes
// beside its spans, and so go back to that form once it is taken out of its struct or list.

// origin is where the rows of a flat view of text lie in a dictionary.
type origin struct {
	dict  *Vector
	codes []int32
}

// FlattenKeepingCodes is Flatten for a result that Coded can undo, also after Slice, Gather and Alias.
func (v *Vector) FlattenKeepingCodes(src *Vector) *Vector {
	if src.Dict == nil {
		return src
	}
	v.Flatten(src).origin = origin{src.Dict, Values[int32](src)}
	return v
}

// Coded returns v as a dictionary view of src if that has kept its codes, and otherwise src.
func (v *Vector) Coded(src *Vector) *Vector {
	if src.origin.dict == nil || !src.origin.dict.Type.Equal(src.Type) {
		return src
	}
	copy(v.ResetDict(src.origin.dict, src.len), src.origin.codes)
	v.Nulls = src.Nulls
	return v
}

func (v *Vector) gatherOrigin(src *Vector, rows []int32) {
	v.own.codes = Resize(v.own.codes, len(rows))
	simd.Gather(v.own.codes, src.origin.codes, rows)
	v.origin = origin{src.origin.dict, v.own.codes}
}
