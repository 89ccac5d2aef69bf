package vec

import (
	"slices"

	"matchbook/engine/types"
)

// Weight returns the bytes that a flat copy of the rows [from, to) would take. Rows that share text or elements
// count them each, unlike in Bytes. Once past limit it may stop counting.
func (v *Vector) Weight(from, to, limit int) int {
	if v.Const && to-from > 1 {
		return (to - from) * v.Weight(from, from+1, limit)
	}

	weight := (to - from) * max(v.width, Width(v.Type))
	switch {
	case v.Dict != nil:
		entries := Values[Span](v.Dict)
		for _, code := range Values[int32](v)[from:to] {
			weight += int(entries[code].Len)
		}
	case IsText(v.Type):
		for _, s := range Values[Span](v)[from:to] {
			weight += int(s.Len)
		}
	case v.Type.Kind == types.StructKind:
		weight += weightOf(v.Kids, from, to, limit)
	case hasSpans(v.Type):
		weight += v.weightOfMembers(from, to, limit)
	}
	return weight
}

// weightOfMembers weighs together the lists that lie end to end.
func (v *Vector) weightOfMembers(from, to, limit int) (weight int) {
	var start, end uint32
	for _, s := range Values[Span](v)[from:to] {
		if s.Off != end && s.Len > 0 {
			weight += weightOf(v.Kids, int(start), int(end), limit)
			start, end = s.Off, s.Off
		}
		if weight > limit {
			return weight
		}
		end += s.Len
	}
	return weight + weightOf(v.Kids, int(start), int(end), limit)
}

func weightOf(columns []*Vector, from, to, limit int) (weight int) {
	for _, column := range columns {
		weight += column.Weight(from, to, limit)
	}
	return weight
}

// Weight is the sum of that of b's columns.
func (b *Batch) Weight(from, to, limit int) int { return weightOf(b.Cols, from, to, limit) }

// Fitting returns how many of the rows [from, to) weigh at most limit: all, or else at least half of the most that do.
// It is never less than one.
func (b *Batch) Fitting(from, to, limit int) int {
	n := to - from
	if !slices.ContainsFunc(b.Cols, func(v *Vector) bool { return !v.isLight(n, limit/len(b.Cols)) }) {
		return n
	}
	for n > 1 && b.Weight(from, from+n, limit) > limit {
		n /= 2
	}
	return n
}

// isLight reports that n rows weigh at most limit, where that can be told without reading them.
func (v *Vector) isLight(n, limit int) bool {
	most := max(v.width, Width(v.Type)) + len(v.Heap)
	if v.Dict != nil {
		most += len(v.Dict.Heap)
	}
	return !v.Type.IsNested() && n*most <= limit
}
