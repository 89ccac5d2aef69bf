// Package vec holds columns of values, a batch of rows at a time.
//
// Each type has one element, stored without Go pointers:
//
//	BOOLEAN, NULL's type                    bool
//	TINYINT, SMALLINT, INT, BIGINT          int8, int16, int32, int64
//	FLOAT, DOUBLE                           float32, float64
//	DECIMAL                                 int64, or decimal.Int128 when the vector is Wide
//	DATE, year-month interval               int32 days, months
//	timestamps, day-time interval           int64 microseconds
//	calendar interval                       datetime.Interval
//	STRING, BINARY, VARIANT                 a Span of Heap
//	ARRAY, MAP                              a Span of the rows of Kids: elements, or keys and values
//	STRUCT                                  none: Kids are the fields, row for row
//
// A NULL row holds an arbitrary number, but always a valid Span.
package vec

import (
	"math"
	"unsafe"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// BatchSize is the usual number of rows in a batch.
const BatchSize = 2048

// BatchBytes is the size at which a batch of large rows ends early. One row may be larger.
const BatchBytes = 4 << 20

// Span is a run of a vector's Heap or of its Kids' rows.
type Span struct{ Off, Len uint32 }

// Vector is a column in one of three forms. A flat vector stores a value a row.
// A constant one is flat with every row alike, so a loop may take a short cut
// but need not know of it. A dictionary vector stores int32 codes into Dict.
//
// A vector is either built, by Reset and then Set or Append, or is a view of
// another, by Gather, Slice or Flatten. A view is read-only, and valid as long
// as what it views. Both reuse the vector's buffers from batch to batch.
type Vector struct {
	Type  *types.Type
	Nulls []bool // nil when no row is NULL
	Heap  []byte
	Kids  []*Vector // always flat
	// Dict is flat, has no NULLs and never changes, so work done on it may be kept while the
	// pointer stays the same. The codes of NULL rows are valid too, but their entries may be empty.
	Dict  *Vector
	Const bool
	Wide  bool

	len    int
	width  int
	data   unsafe.Pointer
	origin origin
	own    buffers
}

// buffers is the memory that a vector keeps for reuse while it views another's.
type buffers struct {
	words        []uint64
	picked, flat *Vector // views of what is being appended
	rows, codes  []int32
	nulls        []bool
	heap         []byte
	kids         []*Vector
	heapUsed     bool // whether Heap is own.heap, and may have grown
}

// New returns an empty flat vector.
func New(t *types.Type) *Vector { return new(Vector).ResetAs(t, 0) }

// Len returns the number of rows.
func (v *Vector) Len() int { return v.len }

// Values returns v's elements, or its codes if it has a Dict. T must be the element of v's type.
func Values[T any](v *Vector) []T {
	var element T
	if int(unsafe.Sizeof(element)) != v.width {
		panic("vec: read as the wrong element")
	}
	if v.len == 0 {
		return []T{} // the buffer may be smaller than one T
	}
	return unsafe.Slice((*T)(v.data), v.len)
}

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return v.Nulls != nil && v.Nulls[i] }

// Reset makes v a flat vector of n rows, none NULL, that wait to be set. Decimals start narrow.
func (v *Vector) Reset(n int) *Vector { return v.ResetAs(v.Type, n) }

// ResetAs is Reset with a change of type.
func (v *Vector) ResetAs(t *types.Type, n int) *Vector {
	v.begin(t)
	v.Heap = v.own.heap[:0]
	v.own.heapUsed = true
	v.allocate(n)
	if hasSpans(t) {
		clear(Values[Span](v))
	}

	switch t.Kind {
	case types.ArrayKind:
		v.ownKids(1)[0].ResetAs(t.Elem, 0)
	case types.MapKind:
		kids := v.ownKids(2)
		kids[0].ResetAs(t.Key, 0)
		kids[1].ResetAs(t.Elem, 0)
	case types.StructKind:
		for i, kid := range v.ownKids(len(t.Fields)) {
			kid.ResetAs(t.Fields[i].Type, n)
		}
	}
	return v
}

// ResetWide is Reset for decimals that need 128 bits.
func (v *Vector) ResetWide(n int) *Vector {
	v.begin(v.Type)
	v.Wide = true
	v.allocate(n)
	return v
}

// ResetDict makes v a dictionary vector of n rows and returns its codes, which wait to be set.
func (v *Vector) ResetDict(dict *Vector, n int) []int32 {
	v.begin(dict.Type)
	v.Dict = dict
	v.allocate(n)
	return Values[int32](v)
}

// ResetNull makes v a constant vector of n NULLs.
func (v *Vector) ResetNull(t *types.Type, n int) *Vector {
	v.begin(t)
	v.allocate(n)
	clear(v.bytes())
	if t.IsNested() {
		children := t.Children()
		for i, kid := range v.ownKids(len(children)) {
			kid.ResetNull(children[i], n*Bit(t.Kind == types.StructKind))
		}
	}

	nulls := v.MutableNulls()
	for i := range nulls {
		nulls[i] = true
	}
	v.Const = true
	return v
}

// ResetLists makes v a vector of n arrays or maps whose members are the rows of kids. Its spans wait to be set.
func (v *Vector) ResetLists(t *types.Type, kids []*Vector, n int) *Vector {
	v.begin(t)
	v.Kids = kids
	v.allocate(n)
	return v
}

// MutableNulls returns Nulls, first allocating it, all false, if it is nil.
func (v *Vector) MutableNulls() []bool {
	if v.Nulls == nil {
		v.own.nulls = Resize(v.own.nulls, v.len)
		clear(v.own.nulls)
		v.Nulls = v.own.nulls
	}
	return v.Nulls
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) { v.MutableNulls()[i] = true }

// AddNulls makes v NULL wherever one of the others is.
func (v *Vector) AddNulls(others ...*Vector) {
	for _, other := range others {
		if other.Nulls == nil {
			continue
		}
		Or(v.MutableNulls(), other.Nulls)
	}
}

// Str returns row i of a flat vector of strings. It shares v's memory: clone it to keep it.
func (v *Vector) Str(i int) string { return v.Text(Values[Span](v)[i]) }

// Text returns a span of the Heap as a string that shares its memory.
func (v *Vector) Text(s Span) string { return Borrow(v.Heap[s.Off : s.Off+s.Len]) }

// Borrow returns bytes as a string that shares their memory.
func Borrow(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Reinterpret returns words as as many values of T, which has no pointers, as they hold.
func Reinterpret[T any](words []uint64) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words)/int(unsafe.Sizeof(element)))
}

// SetStr copies s into row i.
func (v *Vector) SetStr(i int, s string) {
	Values[Span](v)[i] = span(len(v.Heap), len(s))
	v.Heap = append(Reserve(v.Heap, len(s)), s...)
}

// Decimal returns row i of a flat vector of decimals of either width.
func (v *Vector) Decimal(i int) decimal.Int128 {
	if v.Wide {
		return Values[decimal.Int128](v)[i]
	}
	return decimal.FromInt64(Values[int64](v)[i])
}

// SetDecimal sets row i, and widens v if x needs it.
func (v *Vector) SetDecimal(i int, x decimal.Int128) {
	if !v.Wide && x.IsInt64() {
		Values[int64](v)[i] = int64(x.Lo)
		return
	}
	v.Widen()
	Values[decimal.Int128](v)[i] = x
}

// Widen stores the decimals of a built vector in 128 bits.
func (v *Vector) Widen() {
	if v.Wide {
		return
	}
	narrow := Values[int64](v)
	v.Wide = true
	v.reallocate(v.len)
	wide := Values[decimal.Int128](v)
	for i := v.len - 1; i >= 0; i-- {
		wide[i] = decimal.FromInt64(narrow[i])
	}
}

// Extend adds n rows that wait to be set to a built vector, and returns the first one's position.
func (v *Vector) Extend(n int) int {
	first := v.len
	v.reallocate(first + n)
	if v.Nulls != nil {
		v.own.nulls = append(Reserve(v.Nulls, n), make([]bool, n)...)
		v.Nulls = v.own.nulls
	}
	if hasSpans(v.Type) {
		clear(Values[Span](v)[first:])
	}
	if v.Type.Kind == types.StructKind {
		for _, kid := range v.Kids {
			kid.Extend(n)
		}
	}
	return first
}

// Expect makes room in an empty built vector for rows and bytes of text that are about to be appended.
func (v *Vector) Expect(rows, heap int) {
	v.own.words = Reserve(v.own.words, (rows*v.Width()+7)/8)
	v.Heap = Reserve(v.Heap, heap+shortText)
}

// Bytes returns the size of v's contents.
func (v *Vector) Bytes() int64 {
	size := int64(v.len*v.Width() + len(v.Nulls) + len(v.Heap))
	for _, kid := range v.Kids {
		size += kid.Bytes()
	}
	return size
}

// Spare returns the room that a built vector has made for text still to come.
func (v *Vector) Spare() int64 {
	size := int64(cap(v.Heap) - len(v.Heap))
	for _, kid := range v.Kids {
		size += kid.Spare()
	}
	return size
}

// Width returns the size in bytes of one of v's elements.
func (v *Vector) Width() int { return v.width }

func (v *Vector) measure() int {
	switch {
	case v.Dict != nil:
		return 4
	case v.Wide:
		return 16
	default:
		return Width(v.Type)
	}
}

// Width returns the size in bytes of t's element, taking decimals as narrow.
func Width(t *types.Type) int {
	switch t.Kind {
	case types.StructKind:
		return 0
	case types.NullKind, types.BooleanKind, types.ByteKind:
		return 1
	case types.ShortKind:
		return 2
	case types.IntKind, types.FloatKind, types.DateKind, types.YearMonthKind:
		return 4
	case types.CalendarIntervalKind:
		return 16
	default:
		return 8
	}
}

// IsText reports whether t's values are bytes in the Heap.
func IsText(t *types.Type) bool {
	return t.Kind == types.StringKind || t.Kind == types.BinaryKind || t.Kind == types.VariantKind
}

func hasSpans(t *types.Type) bool {
	return IsText(t) || t.Kind == types.ArrayKind || t.Kind == types.MapKind
}

// span panics past 4 GiB, as an allocation does when memory runs out: the statement recovers it.
func span(off, length int) Span {
	if off+length > math.MaxUint32 {
		panic(sqlerr.New("EXCEED_LIMIT_LENGTH", "One column of an intermediate result needs more than 4 GiB."))
	}
	return Span{Off: uint32(off), Len: uint32(length)}
}

// begin drops v's contents and keeps its buffers.
func (v *Vector) begin(t *types.Type) {
	if v.own.heapUsed {
		v.own.heap = v.Heap
		v.own.heapUsed = false
	}
	v.Type = t
	v.Nulls = nil
	v.Heap = nil
	v.Kids = nil
	v.Dict = nil
	v.Const = false
	v.Wide = false
	v.origin = origin{}
}

func (v *Vector) allocate(n int) {
	v.width = v.measure()
	v.own.words = Resize(v.own.words, (n*v.Width()+7)/8)
	v.len = n
	v.data = unsafe.Pointer(unsafe.SliceData(v.own.words))
}

// reallocate is allocate that keeps the elements.
func (v *Vector) reallocate(n int) {
	v.width = v.measure()
	words := (n*v.Width() + 7) / 8
	v.own.words = Reserve(v.own.words, max(0, words-len(v.own.words)))[:words]
	v.len = n
	v.data = unsafe.Pointer(unsafe.SliceData(v.own.words))
}

func (v *Vector) ownKids(n int) []*Vector {
	for len(v.own.kids) < n {
		v.own.kids = append(v.own.kids, new(Vector))
	}
	v.Kids = v.own.kids[:n]
	return v.Kids
}
