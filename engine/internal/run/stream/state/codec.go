package state

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// A lookup may want a few rows of every block, so blocks are not compressed whole. A column has these parts:
//
//	a varint      its length times 8, plus its flags
//	a byte a row  whether the row is NULL, if it has NULLs
//	lanes         its elements; a span is two lanes, as is an element of 16 bytes
//	text          for a string or binary, the length as a varint and the bytes compressed by S2
//	columns       its members or fields
//
// A column of records has, after the varint, a byte for the words in a record, and a lane for each word.
const (
	hasNulls = 1 << iota
	isWide   // its decimals
	isRecords
	lengthUnit
)

// codec is the memory that encoding and decoding need.
type codec struct {
	lanes [2][]int64
	text  []byte
}

// encode appends a vector that was built by appending.
func (c *codec) encode(out []byte, v *vec.Vector) []byte {
	if words := recordWords(v); words > 0 {
		return c.encodeRecords(out, v, words)
	}
	header := v.Len()*lengthUnit | vec.Bit(v.Wide)*isWide | vec.Bit(v.Nulls != nil)*hasNulls
	out = binary.AppendUvarint(out, uint64(header))
	for _, isNull := range v.Nulls {
		out = append(out, byte(vec.Bit(isNull)))
	}

	lanes := c.lanesFor(v)
	moveLanes(v, lanes, toLanes)
	for _, lane := range lanes {
		for row, isNull := range v.Nulls {
			if isNull {
				lane[row] = 0 // it may hold any earlier value
			}
		}
		out = appendLane(out, lane)
	}

	if vec.IsText(v.Type) {
		c.text = s2.Encode(c.text[:cap(c.text)], v.Heap)
		out = append(binary.AppendUvarint(out, uint64(len(c.text))), c.text...)
	}
	for _, kid := range v.Kids {
		out = c.encode(out, kid)
	}
	return out
}

// decode sets v to the listed rows, or all for nil, of the column that data starts with. It returns what follows that.
func (c *codec) decode(data []byte, rows []int32, v *vec.Vector) (_ []byte, err error) {
	header, size := binary.Uvarint(data)
	length, data := int(header/lengthUnit), data[size:]
	wanted := rows
	if rows == nil {
		wanted = vec.Identity(length)
	}
	v.Reset(len(wanted))
	if header&isRecords != 0 {
		return c.decodeRecords(data, length, rows, v), nil
	}
	if header&isWide != 0 {
		v.ResetWide(v.Len())
	}
	if header&hasNulls != 0 {
		nulls := v.MutableNulls()
		for i, row := range wanted {
			nulls[i] = data[row] != 0
		}
		data = data[length:]
	}

	data = c.decodeElements(data, length, rows, v)
	if vec.IsText(v.Type) {
		textBytes, size := binary.Uvarint(data)
		v.Heap, err = s2.Decode(v.Heap[:cap(v.Heap)], data[size:][:textBytes])
		data = data[size:][textBytes:]
	}
	if hasSpans(v) {
		rows = nil
	}
	for i := 0; i < len(v.Kids) && err == nil; i++ {
		data, err = c.decode(data, rows, v.Kids[i])
	}
	return data, err
}

func (c *codec) decodeElements(data []byte, length int, rows []int32, v *vec.Vector) []byte {
	if v.Width() == wordBytes && !hasSpans(v) {
		return readLane(data, length, rows, vec.Values[int64](v))
	}
	lanes := c.lanesFor(v)
	for _, lane := range lanes {
		data = readLane(data, length, rows, lane)
	}
	moveLanes(v, lanes, fromLanes)
	return data
}

// recordWords returns how many words each value has, if all are records of a few numbers, and otherwise 0.
// Most aggregates' states are such records.
func recordWords(v *vec.Vector) int {
	const most = 16
	if v.Type.Kind != types.BinaryKind || v.Len() == 0 {
		return 0
	}
	size := len(v.Str(0))
	if size%wordBytes != 0 || size > most*wordBytes {
		return 0
	}
	for row, span := range vec.Values[vec.Span](v) {
		if int(span.Len) != size || v.IsNull(row) {
			return 0
		}
	}
	return size / wordBytes
}

func (c *codec) encodeRecords(out []byte, v *vec.Vector, words int) []byte {
	out = binary.AppendUvarint(out, uint64(v.Len()*lengthUnit|isRecords))
	out = append(out, byte(words))
	lane := c.lanesFor(v)[0]
	for word := range words {
		for row, span := range vec.Values[vec.Span](v) {
			lane[row] = int64(binary.LittleEndian.Uint64(v.Heap[int(span.Off)+word*wordBytes:]))
		}
		out = appendLane(out, lane)
	}
	return out
}

func (c *codec) decodeRecords(data []byte, length int, rows []int32, v *vec.Vector) []byte {
	size, data := int(data[0])*wordBytes, data[1:]
	spans := vec.Values[vec.Span](v)
	for row := range spans {
		spans[row] = vec.Span{Off: uint32(row * size), Len: uint32(size)}
	}
	v.Heap = vec.Resize(v.Heap, len(spans)*size)

	lane := c.lanesFor(v)[0]
	for offset := 0; offset < size; offset += wordBytes {
		data = readLane(data, length, rows, lane)
		for row, x := range lane {
			binary.LittleEndian.PutUint64(v.Heap[row*size+offset:], uint64(x))
		}
	}
	return data
}

func hasSpans(v *vec.Vector) bool {
	return vec.IsText(v.Type) || v.Type.Kind == types.ArrayKind || v.Type.Kind == types.MapKind
}

// lanesFor returns room for the lanes of v.
func (c *codec) lanesFor(v *vec.Vector) [][]int64 {
	count := min(v.Width(), 1)
	if v.Width() == 16 || hasSpans(v) {
		count = 2
	}
	for i := range count {
		c.lanes[i] = vec.Resize(c.lanes[i], v.Len())
	}
	return c.lanes[:count]
}

type direction bool

const (
	toLanes   direction = true
	fromLanes direction = false
)

// moveLanes copies between the elements of v and its lanes.
func moveLanes(v *vec.Vector, lanes [][]int64, d direction) {
	switch {
	case hasSpans(v):
		movePairs(vec.Values[[2]uint32](v), lanes[0], lanes[1], d)
	case v.Width() == 16:
		movePairs(vec.Values[[2]int64](v), lanes[0], lanes[1], d)
	case v.Width() == 8:
		move(vec.Values[int64](v), lanes[0], d)
	case v.Width() == 4:
		move(vec.Values[int32](v), lanes[0], d)
	case v.Width() == 2:
		move(vec.Values[int16](v), lanes[0], d)
	case v.Width() == 1:
		move(vec.Values[int8](v), lanes[0], d)
	}
}

func move[T vec.Integer](elements []T, lane []int64, d direction) {
	if d == toLanes {
		for i, x := range elements {
			lane[i] = int64(x)
		}
		return
	}
	for i, x := range lane {
		elements[i] = T(x)
	}
}

func movePairs[T uint32 | int64](elements [][2]T, first, second []int64, d direction) {
	if d == toLanes {
		for i, x := range elements {
			first[i], second[i] = int64(x[0]), int64(x[1])
		}
		return
	}
	for i := range elements {
		elements[i] = [2]T{T(first[i]), T(second[i])}
	}
}
