package grouping

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// interner numbers the different values of a column, from one. NULL is zero.
type interner struct {
	values *vec.Vector // each value's bytes
	slots  []uint64    // the upper half of the hash, and the id

	// known remembers the ids of a dictionary's entries; zero is not looked up yet.
	dict  *vec.Vector
	known []int32

	ids, unknown []int32
	hashes       []uint64
	prefetched   uint64 // as in Table
	flat         vec.Vector
	key          []byte
}

func newInterner() *interner {
	return &interner{values: vec.New(types.Binary), slots: make([]uint64, 64)}
}

func (n *interner) bytes() int64 {
	return n.values.Bytes() + n.values.Spare() + int64(8*len(n.slots)+4*len(n.known))
}

// expect makes room in an empty interner for at most so many values, and their bytes.
func (n *interner) expect(values, bytes int) {
	const short = 8 // few texts are shorter, unless they are few
	values = min(values, bytes/short)
	n.values.Expect(values, bytes)
	n.slots = vec.Resize[uint64](nil, max(len(n.slots), 1<<bits.Len(uint(2*values))))
}

// isPlainText reports whether a type's values are equal only if their bytes are.
func isPlainText(t *types.Type) bool { return vec.IsText(t) && t.Collation == "" }

// appendTo adds some rows of the plain text that was interned last to a vector, which shares the interner's bytes.
func (n *interner) appendTo(v *vec.Vector, rows []int32) {
	first := v.Extend(len(rows))
	v.BorrowHeap(n.values)
	spans, values := vec.Values[vec.Span](v)[first:], vec.Values[vec.Span](n.values)
	for i, row := range rows {
		if id := n.ids[row]; id == 0 {
			v.SetNull(first + i)
		} else {
			spans[i] = values[id-1]
		}
	}
}

// intern returns the id of each of v's values. The result is valid until the next call.
func (n *interner) intern(v *vec.Vector) []int32 {
	n.ids = vec.Resize(n.ids, v.Len())
	plain := isPlainText(v.Type)
	switch {
	case v.Const && v.Dict == nil && plain:
		id := n.id(v.Str(0))
		for i := range n.ids {
			n.ids[i] = id
		}
	case v.Dict != nil && plain:
		n.internCodes(v)
	case plain:
		n.internAll(v, n.ids)
	default:
		encode := vec.KeyEncoder(n.flat.Flatten(v))
		for i := range n.ids {
			n.key = encode(n.key[:0], i)
			n.ids[i] = n.id(vec.Borrow(n.key))
		}
	}

	for i, null := range v.Nulls {
		n.ids[i] *= int32(vec.Bit(!null))
	}
	return n.ids
}

func (n *interner) internCodes(v *vec.Vector) {
	if n.dict != v.Dict {
		n.dict = v.Dict
		n.known = vec.Resize(n.known, v.Dict.Len())
		clear(n.known)
	}

	known := n.known
	codes := vec.Values[int32](v)
	simd.Gather(n.ids, known, codes)
	missed := simd.Between(vec.Resize(n.unknown, len(codes)), n.ids, 0, 0)
	n.unknown = missed[:0]
	if len(missed) == 0 {
		return
	}
	for _, row := range missed {
		if code := codes[row]; known[code] == 0 {
			known[code] = -1
			n.unknown = append(n.unknown, code)
		}
	}

	n.internAll(n.flat.Gather(v.Dict, n.unknown), n.ids)
	for i, code := range n.unknown {
		known[code] = n.ids[i]
	}
	simd.Gather(n.ids, known, codes)
}

// internAll reads the text, and then the slots, in loops of their own, so that cache misses overlap.
func (n *interner) internAll(v *vec.Vector, ids []int32) {
	spans := vec.Values[vec.Span](v)
	n.hashes = vec.Resize(n.hashes, len(spans))
	for _, span := range spans {
		if span.Len > 0 {
			n.prefetched += uint64(v.Heap[span.Off])
		}
	}
	for i, span := range spans {
		n.hashes[i] = xxh3.HashString(v.Text(span))
	}
	for _, hash := range n.hashes {
		n.prefetched += n.slots[hash>>32&uint64(len(n.slots)-1)]
	}
	for i, span := range spans {
		ids[i] = n.idByHash(v.Text(span), n.hashes[i])
	}
}

func (n *interner) id(value string) int32 { return n.idByHash(value, xxh3.HashString(value)) }

func (n *interner) idByHash(value string, hash uint64) int32 {
	mask := uint64(len(n.slots) - 1)
	at := hash >> 32
	for ; n.slots[at&mask] != 0; at++ {
		if slot := n.slots[at&mask]; (slot^hash)&saltMask == 0 && n.values.Str(int(uint32(slot))-1) == value {
			return int32(uint32(slot))
		}
	}

	n.values.SetStr(n.values.Extend(1), value)
	id := n.values.Len()
	n.slots[at&mask] = hash&saltMask | uint64(id)
	if 2*id > len(n.slots) {
		n.slots = grown(n.slots)
	}
	return int32(id)
}
