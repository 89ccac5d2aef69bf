package arrowvec

import (
	"bytes"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const nanosPerMicro = 1000

// Export copies b into a record batch. Each of the schema's types must have the element of its column.
// A VARIANT may also be a plain struct of its two binaries, and a calendar interval Arrow's own.
// It panics with an error for what Arrow cannot hold.
func Export(schema *arrow.Schema, b *vec.Batch) arrow.RecordBatch { return exporter{}.batch(schema, b) }

// View is Export for a record batch that is valid only as long as b is, since it shares what memory it can.
func View(schema *arrow.Schema, b *vec.Batch) arrow.RecordBatch {
	return exporter{shares: true}.batch(schema, b)
}

type exporter struct{ shares bool }

func (e exporter) batch(schema *arrow.Schema, b *vec.Batch) arrow.RecordBatch {
	columns := make([]arrow.Array, len(b.Cols))
	for i, column := range b.Cols {
		columns[i] = array.MakeFromData(e.vector(schema.Field(i).Type, column))
	}
	return array.NewRecordBatch(schema, columns, int64(b.Len))
}

func (e exporter) vector(t arrow.DataType, v *vec.Vector) arrow.ArrayData {
	if v.Type.Kind == types.NullKind {
		return array.MakeArrayOfNull(memory.DefaultAllocator, t, v.Len()).Data()
	}
	v = new(vec.Vector).Flatten(v)
	validity, nulls := exportValidity(v)
	if nulls == 0 && v.Nulls != nil {
		v = new(vec.Vector).Slice(v, 0, v.Len())
		v.Nulls = nil
	}

	layout := t
	if extension, ok := t.(arrow.ExtensionType); ok {
		layout = extension.StorageType()
	}
	buffers := []*memory.Buffer{validity}
	var children []arrow.ArrayData
	switch layout := layout.(type) {
	case *arrow.StructType:
		children = e.fields(layout, fieldsOf(layout, v))
	case arrow.ListLikeType:
		offsets, members := e.lists(layout, v)
		buffers = append(buffers, offsets)
		children = append(children, members)
	case arrow.BinaryDataType:
		offsets, text := e.text(v)
		buffers = append(buffers, offsets, text)
	default:
		buffers = append(buffers, memory.NewBufferBytes(e.values(v)))
	}
	return array.NewData(t, v.Len(), buffers, children, nulls, 0)
}

// exportValidity returns no bitmap if no row is NULL.
func exportValidity(v *vec.Vector) (bitmap *memory.Buffer, nulls int) {
	nulls = bytes.Count(flagBytes(v.Nulls), []byte{1})
	if nulls == 0 {
		return nil, 0
	}
	return memory.NewBufferBytes(packFlags(v.Nulls, false)), nulls
}

// values returns the buffer of a type of fixed width. NULL rows get zero, since theirs may be any earlier value.
func (e exporter) values(v *vec.Vector) []byte {
	switch {
	case v.Type.Kind == types.BooleanKind:
		return packFlags(vec.Holds(v, new([]bool)), true)
	case v.Type.Kind == types.DecimalKind:
		return exportDecimals(v)
	case v.Type.Kind == types.CalendarIntervalKind:
		return exportIntervals(v)
	case v.Width() == 1:
		return exportNumbers[int8](v, e.shares)
	case v.Width() == 2:
		return exportNumbers[int16](v, e.shares)
	case v.Width() == 4:
		return exportNumbers[int32](v, e.shares)
	default:
		return exportNumbers[int64](v, e.shares)
	}
}

func exportNumbers[T int8 | int16 | int32 | int64](v *vec.Vector, shares bool) []byte {
	values := vec.Values[T](v)
	if shares && v.Nulls == nil {
		return arrow.GetBytes(values)
	}
	values = slices.Clone(values)
	for i, isNull := range v.Nulls {
		values[i] &= T(vec.Bit(isNull)) - 1
	}
	return arrow.GetBytes(values)
}

func exportDecimals(v *vec.Vector) []byte {
	decimals := vec.Make[decimal128.Num](v.Len(), v.Len())
	if v.Wide {
		for i := range decimals {
			decimals[i] = decimal128.New(v.Decimal(i).Hi, v.Decimal(i).Lo)
		}
	} else {
		for i, x := range vec.Values[int64](v) {
			decimals[i] = decimal128.New(x>>63, uint64(x))
		}
	}
	for i, isNull := range v.Nulls {
		if isNull {
			decimals[i] = decimal128.Num{}
		}
	}
	return arrow.GetBytes(decimals)
}

func exportIntervals(v *vec.Vector) []byte {
	intervals := make([]arrow.MonthDayNanoInterval, v.Len())
	for i, x := range vec.Values[datetime.Interval](v) {
		if v.IsNull(i) {
			continue
		}
		nanos, fits := checked.Mul(x.Micros, nanosPerMicro)
		if !fits {
			panic(sqlerr.New("INTERVAL_ARITHMETIC_OVERFLOW",
				"Spark Connect cannot carry an INTERVAL whose hours, minutes and seconds pass 292 years."))
		}
		intervals[i] = arrow.MonthDayNanoInterval{Months: x.Months, Days: x.Days, Nanoseconds: nanos}
	}
	return arrow.GetBytes(intervals)
}

// run is the spans of a vector's rows, laid end to end. A NULL row has nothing in it.
type run struct {
	offsets      []int32
	length       int
	start        int  // where the first row that has something begins
	isContiguous bool // whether the spans lie end to end already
}

func runOf(v *vec.Vector) run {
	spans := vec.Values[vec.Span](v)
	offsets := make([]int32, len(spans)+1)
	start := 0
	for i, s := range spans {
		if s.Len > 0 && !v.IsNull(i) {
			start = int(s.Off)
			break
		}
	}

	length, gaps := 0, 0
	for i, s := range spans {
		size := int(s.Len) * vec.Bit(!v.IsNull(i))
		gaps |= vec.Bit(size > 0) & vec.Bit(int(s.Off) != start+length)
		length += size
		offsets[i+1] = int32(length)
	}
	if length > math.MaxInt32 {
		panic(sqlerr.New("EXCEED_LIMIT_LENGTH", "One column of a batch of rows needs more than 2 GiB in Arrow."))
	}
	return run{offsets: offsets, length: length, start: start, isContiguous: gaps == 0}
}

func (r run) buffer() *memory.Buffer { return memory.NewBufferBytes(arrow.GetBytes(r.offsets)) }

func (e exporter) text(v *vec.Vector) (offsets, text *memory.Buffer) {
	r := runOf(v)
	if r.isContiguous {
		heap := v.Heap[r.start : r.start+r.length]
		if !e.shares {
			heap = slices.Clone(heap)
		}
		return r.buffer(), memory.NewBufferBytes(heap)
	}

	const short = 16 // one move of this size costs less than a call
	heap := vec.Make[byte](r.length+short, r.length+short)
	for i, s := range vec.Values[vec.Span](v) {
		from, to := r.offsets[i], r.offsets[i+1]
		if to-from <= short && int(s.Off)+short <= len(v.Heap) {
			*(*[short]byte)(heap[from:]) = [short]byte(v.Heap[s.Off:])
		} else {
			copy(heap[from:to], v.Heap[s.Off:])
		}
	}
	clear(heap[r.length:])
	return r.buffer(), memory.NewBufferBytes(heap[:r.length])
}

func (e exporter) lists(t arrow.ListLikeType, v *vec.Vector) (offsets *memory.Buffer, members arrow.ArrayData) {
	r := runOf(v)
	kids := new(vec.Batch)
	if r.isContiguous {
		kids.Slice(&vec.Batch{Cols: v.Kids}, r.start, r.start+r.length)
	} else {
		rows := vec.Make[int32](0, r.length)
		for i, s := range vec.Values[vec.Span](v) {
			for member := range r.offsets[i+1] - r.offsets[i] {
				rows = append(rows, int32(s.Off)+member)
			}
		}
		kids.Gather(&vec.Batch{Cols: v.Kids}, rows)
	}

	if v.Type.Kind == types.ArrayKind {
		return r.buffer(), e.vector(t.Elem(), kids.Cols[0])
	}
	entry := t.Elem().(*arrow.StructType)
	return r.buffer(), array.NewData(entry, r.length, []*memory.Buffer{nil}, e.fields(entry, kids.Cols), 0, 0)
}

func (e exporter) fields(t *arrow.StructType, kids []*vec.Vector) []arrow.ArrayData {
	fields := make([]arrow.ArrayData, len(kids))
	for i, kid := range kids {
		fields[i] = e.vector(t.Field(i).Type, kid)
	}
	return fields
}

// fieldsOf returns the fields of a vector that Arrow stores as a struct.
func fieldsOf(t *arrow.StructType, v *vec.Vector) []*vec.Vector {
	switch {
	case v.Type.Kind == types.VariantKind:
		return variantParts(t, v)
	case v.Type.Kind == types.CalendarIntervalKind:
		return intervalParts(v)
	case v.Nulls == nil:
		return v.Kids
	}

	// The fields of a NULL struct may hold anything, which a VARIANT cannot be read from.
	fields := make([]*vec.Vector, len(v.Kids))
	for i, kid := range v.Kids {
		fields[i] = vec.New(kid.Type).Alias(kid)
		fields[i].AddNulls(v)
	}
	return fields
}

func intervalParts(v *vec.Vector) []*vec.Vector {
	months := vec.New(types.Int).Reset(v.Len())
	days := vec.New(types.Int).Reset(v.Len())
	micros := vec.New(types.Long).Reset(v.Len())
	for i, x := range vec.Values[datetime.Interval](v) {
		if !v.IsNull(i) {
			vec.Values[int32](months)[i] = x.Months
			vec.Values[int32](days)[i] = x.Days
			vec.Values[int64](micros)[i] = x.Micros
		}
	}
	return []*vec.Vector{months, days, micros}
}
