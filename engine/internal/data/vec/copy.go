package vec

import (
	"unsafe"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Append copies the listed rows of src, or all for nil, to the end of the built vector v.
func (v *Vector) Append(src *Vector, rows []int32) {
	if rows != nil {
		if len(rows) == 0 {
			return
		}
		src = spare(&v.own.picked).Gather(src, rows)
		defer src.release()
	}
	if src.Dict != nil {
		src = spare(&v.own.flat).Flatten(src)
		defer src.release()
	}
	if src.Wide {
		v.Widen()
	}

	first := v.len
	if v.Type.Kind == types.StructKind {
		v.len += src.len
		if v.Nulls != nil {
			v.Nulls = append(v.Nulls, make([]bool, src.len)...)
			v.own.nulls = v.Nulls
		}
		for i, kid := range v.Kids {
			kid.Append(src.Kids[i], nil)
		}
	} else {
		v.Extend(src.len)
		v.copyElements(first, src)
	}

	if src.Nulls != nil {
		copy(v.MutableNulls()[first:], src.Nulls)
	}
}

// spare returns the view in *kept, which it makes on first use.
func spare(kept **Vector) *Vector {
	if *kept == nil {
		*kept = new(Vector)
	}
	return *kept
}

// release has a view let go of what it views, and of buffers too large to keep.
func (v *Vector) release() {
	if v.len > 2*BatchSize {
		*v = Vector{}
		return
	}
	for _, kid := range v.own.kids {
		kid.release()
	}
	v.begin(v.Type)
	v.data = nil
}

// AppendRange copies src's rows [from, to) to the end of the built vector v.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	var run Vector
	v.Append(run.Slice(src, from, to), nil)
}

// Clone returns a flat copy of v that shares nothing with it.
func (v *Vector) Clone() *Vector {
	clone := New(v.Type)
	clone.Append(v, nil)
	clone.own.flat = nil
	return clone
}

func (v *Vector) copyElements(first int, src *Vector) {
	switch {
	case IsText(v.Type):
		v.copyText(Values[Span](v)[first:], src)
	case hasSpans(v.Type):
		v.copyLists(Values[Span](v)[first:], src)
	case v.Wide && !src.Wide:
		for i := range src.len {
			v.SetDecimal(first+i, src.Decimal(i))
		}
	default:
		copy(v.bytes()[first*v.Width():], src.bytes())
	}
}

// shortText is the length up to which a string is copied by one fixed move, which costs less than a call.
const shortText = 16

func (v *Vector) copyText(dst []Span, src *Vector) {
	spans := Values[Span](src)
	size := 0
	for _, s := range spans {
		size += int(s.Len)
	}

	at := int(span(len(v.Heap), size).Off)
	heap := Reserve(v.Heap, size+shortText)[:at+size+shortText]
	from := src.Heap
	for i, s := range spans {
		if off := int(s.Off); s.Len <= shortText && off+shortText <= len(from) {
			*(*[shortText]byte)(heap[at:]) = [shortText]byte(from[off:])
		} else {
			copy(heap[at:], from[off:off+int(s.Len)])
		}
		dst[i] = Span{Off: uint32(at), Len: s.Len}
		at += int(s.Len)
	}
	v.Heap = heap[:at]
}

// maxCopiedElements stops a large array that many rows share from being copied for each.
const maxCopiedElements = 1 << 28

func (v *Vector) copyLists(dst []Span, src *Vector) {
	first := v.Kids[0].len
	spans := Values[Span](src)
	total, isContiguous := 0, true
	for i, s := range spans {
		length := int(s.Len) * Bit(!src.IsNull(i))
		isContiguous = isContiguous && (length == 0 || s.Off == spans[0].Off+uint32(total))
		dst[i] = Span{Off: uint32(first + total), Len: uint32(length)}
		total += length
	}
	if total > maxCopiedElements {
		panic(sqlerr.New("COLLECTION_SIZE_LIMIT_EXCEEDED.INITIALIZE",
			"The arrays or maps in one batch of rows have more than %d elements in all.", maxCopiedElements))
	}
	if span(first, total).Len == 0 {
		return
	}

	if isContiguous {
		for i, kid := range v.Kids {
			kid.AppendRange(src.Kids[i], int(spans[0].Off), int(spans[0].Off)+total)
		}
		return
	}
	elements := Make[int32](0, total)
	for i, s := range spans {
		for e := range dst[i].Len {
			elements = append(elements, int32(s.Off+e))
		}
	}
	for i, kid := range v.Kids {
		kid.Append(src.Kids[i], elements)
	}
}

// Scatter copies row i of src to row rows[i] of the built vector v, for every i.
func (v *Vector) Scatter(src *Vector, rows []int32) {
	src = new(Vector).Flatten(src)
	switch {
	case v.Type.Kind == types.StructKind:
		for i, kid := range v.Kids {
			kid.Scatter(src.Kids[i], rows)
		}
	case IsText(v.Type):
		v.scatterText(src, rows)
	case hasSpans(v.Type):
		spans := make([]Span, src.len)
		v.copyLists(spans, src)
		scatter(Values[Span](v), spans, rows)
	case v.Wide || src.Wide:
		for i, row := range rows {
			v.SetDecimal(int(row), src.Decimal(i))
		}
	case v.Width() == 1:
		scatter(Values[uint8](v), Values[uint8](src), rows)
	case v.Width() == 2:
		scatter(Values[uint16](v), Values[uint16](src), rows)
	case v.Width() == 4:
		scatter(Values[uint32](v), Values[uint32](src), rows)
	case v.Width() == 8:
		scatter(Values[uint64](v), Values[uint64](src), rows)
	default:
		scatter(Values[[2]uint64](v), Values[[2]uint64](src), rows)
	}
	if src.Nulls != nil {
		scatter(v.MutableNulls(), src.Nulls, rows)
	} else if v.Nulls != nil {
		for _, row := range rows {
			v.Nulls[row] = false
		}
	}
}

// scatterText copies once a string that neighbouring rows share.
func (v *Vector) scatterText(src *Vector, rows []int32) {
	from, to := Values[Span](src), Values[Span](v)
	for i, row := range rows {
		if i > 0 && from[i] == from[i-1] {
			to[row] = to[rows[i-1]]
		} else {
			v.SetStr(int(row), src.Text(from[i]))
		}
	}
}

// Interleave copies row i of the column in position p to row i*stride+p of the built vector v.
func (v *Vector) Interleave(columns []*Vector, stride int) {
	for p, column := range columns {
		rows := v.scratchRows(column.len)
		for i := range rows {
			rows[i] = int32(i*stride + p)
		}
		v.Scatter(column, rows)
	}
}

func scatter[T any](dst, src []T, rows []int32) {
	for i, row := range rows {
		dst[row] = src[i]
	}
}

// Element returns the bytes in which row i is stored. They share v's memory.
func (v *Vector) Element(i int) []byte { return v.bytes()[i*v.width:][:v.width] }

func (v *Vector) bytes() []byte { return unsafe.Slice((*byte)(v.data), v.len*v.Width()) }
