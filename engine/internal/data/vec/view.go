package vec

import (
	"unsafe"

	"matchbook/engine/types"
)

// Slice makes v a view of src's rows [from, to), and returns v.
func (v *Vector) Slice(src *Vector, from, to int) *Vector {
	v.view(src)
	v.len = to - from
	v.width = src.width
	v.data = src.data
	if to > from {
		v.data = unsafe.Add(src.data, from*src.Width())
	}
	if src.Nulls != nil {
		v.Nulls = src.Nulls[from:to]
	}
	if src.isStruct() {
		for i, kid := range v.ownKids(len(src.Kids)) {
			kid.Slice(src.Kids[i], from, to)
		}
	}
	return v
}

// Alias makes v a view of the whole of src that keeps v's type, which must have the same
// element. Unlike other views it may be given more NULLs.
func (v *Vector) Alias(src *Vector) *Vector {
	t := v.Type
	v.Slice(src, 0, src.len)
	v.Type = t
	v.Const = false
	v.Nulls = nil
	v.AddNulls(src)
	return v
}

// Gather makes v a view of the listed rows of src, in src's form, and returns v.
func (v *Vector) Gather(src *Vector, rows []int32) *Vector {
	v.view(src)
	v.allocate(len(rows))
	switch src.Width() {
	case 1:
		gather(Values[uint8](v), Values[uint8](src), rows)
	case 2:
		gather(Values[uint16](v), Values[uint16](src), rows)
	case 4:
		gather(Values[uint32](v), Values[uint32](src), rows)
	case 8:
		gather(Values[uint64](v), Values[uint64](src), rows)
	case 16:
		gather(Values[[2]uint64](v), Values[[2]uint64](src), rows)
	}

	if src.Nulls != nil {
		v.own.nulls = Resize(v.own.nulls, len(rows))
		v.Nulls = v.own.nulls
		gather(v.Nulls, src.Nulls, rows)
	}
	if src.isStruct() {
		for i, kid := range v.ownKids(len(src.Kids)) {
			kid.Gather(src.Kids[i], rows)
		}
	}
	return v
}

// GatherOrNull is Gather where a negative row stands for NULL.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) *Vector {
	if src.len == 0 {
		return v.ResetAs(src.Type, 0).Fill(nil, len(rows))
	}
	present := make([]int32, len(rows))
	for i, row := range rows {
		present[i] = max(row, 0)
	}
	v.Gather(src, present).Const = false
	for i, row := range rows {
		if row < 0 {
			v.SetNull(i)
		}
	}
	return v
}

// Flatten returns src if it has no dictionary, and otherwise v as a flat view of it.
func (v *Vector) Flatten(src *Vector) *Vector {
	if src.Dict == nil {
		return src
	}
	v.Gather(src.Dict, Values[int32](src))
	v.Type = src.Type
	v.Nulls = src.Nulls
	return v
}

// Repeat makes v a constant view of n copies of src's row, and returns v.
func (v *Vector) Repeat(src *Vector, row, n int) *Vector {
	rows := make([]int32, n)
	if src.Dict != nil {
		if src.IsNull(row) {
			return v.ResetAs(src.Type, 0).Fill(nil, n)
		}
		row = int(Values[int32](src)[row])
		src = src.Dict
	}
	for i := range rows {
		rows[i] = int32(row)
	}
	v.Gather(src, rows).Const = true
	return v
}

func (v *Vector) view(src *Vector) {
	v.begin(src.Type)
	v.Heap = src.Heap
	v.Kids = src.Kids
	v.Dict = src.Dict
	v.Const = src.Const
	v.Wide = src.Wide
}

func (v *Vector) isStruct() bool { return v.Type.Kind == types.StructKind && v.Dict == nil }

func gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

var identity = count(1 << 16)

// Identity returns the rows 0 to n-1, which must not be changed.
func Identity(n int) []int32 {
	if n <= len(identity) {
		return identity[:n:n]
	}
	return count(n)
}

func count(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
