package vec

import (
	"unsafe"

	"matchbook/engine/internal/data/simd"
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
	if src.origin.dict != nil {
		v.origin = origin{src.origin.dict, src.origin.codes[from:to]}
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

// ViewBytes makes v a view of the elements of t that lie in bytes, and returns v.
func (v *Vector) ViewBytes(t *types.Type, bytes []byte) *Vector {
	v.begin(t)
	v.width = Width(t)
	v.len = len(bytes) / v.width
	v.data = unsafe.Pointer(unsafe.SliceData(bytes))
	return v
}

// ViewFields makes v a view of n structs with the given fields, and returns v. It may be given NULLs.
func (v *Vector) ViewFields(t *types.Type, fields []*Vector, n int) *Vector {
	v.begin(t)
	v.Kids = fields
	v.allocate(n)
	return v
}

// Gather makes v a view of the listed rows of src, in src's form, and returns v.
func (v *Vector) Gather(src *Vector, rows []int32) *Vector {
	v.view(src)
	v.allocate(len(rows))
	switch src.Width() {
	case 1:
		simd.Gather(Values[uint8](v), Values[uint8](src), rows)
	case 2:
		simd.Gather(Values[uint16](v), Values[uint16](src), rows)
	case 4:
		simd.Gather(Values[uint32](v), Values[uint32](src), rows)
	case 8:
		simd.Gather(Values[uint64](v), Values[uint64](src), rows)
	case 16:
		simd.Gather(Values[[2]uint64](v), Values[[2]uint64](src), rows)
	}

	if src.Nulls != nil {
		v.own.nulls = Resize(v.own.nulls, len(rows))
		v.Nulls = v.own.nulls
		simd.Gather(v.Nulls, src.Nulls, rows)
	}
	if src.origin.dict != nil {
		v.gatherOrigin(src, rows)
	}
	if src.isStruct() {
		for i, kid := range v.ownKids(len(src.Kids)) {
			if field := src.Kids[i]; field.Const && len(rows) <= field.len { // as a field that was not read is
				kid.Slice(field, 0, len(rows))
			} else {
				kid.Gather(field, rows)
			}
		}
	}
	return v
}

// GatherOrNull is Gather where a negative row stands for NULL.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) *Vector {
	if src.len == 0 {
		return v.ResetNull(src.Type, len(rows))
	}
	present := v.scratchRows(len(rows))
	var signs int32
	for i, row := range rows {
		present[i] = max(row, 0)
		signs |= row
	}
	v.Gather(src, present).Const = false
	if signs >= 0 {
		return v
	}

	nulls := v.MutableNulls()
	for i, row := range rows {
		nulls[i] = Bit(nulls[i])|Bit(row < 0) != 0
	}
	return v
}

// Flatten returns src if it has no codes, and otherwise v as a flat view of it.
func (v *Vector) Flatten(src *Vector) *Vector {
	if src.origin.dict != nil { // a loop may derive its spans from these
		v.Slice(src, 0, src.len).origin = origin{}
		return v
	}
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
	rows := v.scratchRows(n)
	if src.Dict != nil {
		if src.IsNull(row) {
			return v.ResetNull(src.Type, n)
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

// scratchRows returns n arbitrary rows, in memory that v keeps.
func (v *Vector) scratchRows(n int) []int32 {
	v.own.rows = Resize(v.own.rows, n)
	return v.own.rows
}

func (v *Vector) isStruct() bool { return v.Type.Kind == types.StructKind && v.Dict == nil }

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
