package parquet

import (
	"encoding/binary"
	"unsafe"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// plainDecoder decodes values that are stored one after another. Text stays in the page.
type plainDecoder struct {
	physical pq.Type
	size     int         // of a fixed-length value
	rawType  *types.Type // whose element is the physical value
	t        *types.Type
	convert  converter // nil if the physical value is already t's element

	data []byte
	at   int // in bytes, or in bits for booleans

	raw, picked, converted vec.Vector
}

func (d *plainDecoder) prepare(leaf *schema.Column, t *types.Type) {
	d.physical = leaf.PhysicalType()
	d.size = leaf.TypeLength()
	d.t = t
	d.rawType = physicalTypes[d.physical]
	d.convert = converterFor(leaf, t)
	if d.physical == pq.Types.Int96 {
		d.rawType = types.Binary
		d.size = pq.Int96SizeBytes
	}
	if d.convert == nil {
		d.rawType = t
	}
}

func (d *plainDecoder) begin(data []byte) { d.data, d.at = data[:len(data):len(data)], 0 }

func (d *plainDecoder) decode(n int, picks []int32) (*vec.Vector, error) {
	if n > 8*len(d.data) {
		return nil, errCorruptPage
	}
	var v *vec.Vector
	switch d.physical {
	case pq.Types.Int32, pq.Types.Float:
		v = decodeNumbers[uint32](d, n, picks)
	case pq.Types.Int64, pq.Types.Double:
		v = decodeNumbers[uint64](d, n, picks)
	case pq.Types.Boolean:
		v = d.pick(d.decodeBits(n), picks)
	case pq.Types.ByteArray:
		v = d.pick(d.decodeByteArrays(n), picks)
	default:
		v = d.pick(d.decodeFixedArrays(n), picks)
	}
	if d.convert == nil {
		return v, nil
	}
	d.convert(d.converted.ResetAs(d.t, v.Len()), v)
	return &d.converted, nil
}

func (d *plainDecoder) pick(v *vec.Vector, picks []int32) *vec.Vector {
	if picks == nil {
		return v
	}
	return d.picked.Gather(v, picks)
}

// decodeNumbers reads the page in place: Parquet is little-endian, like every machine that Matchbook runs on.
func decodeNumbers[T uint32 | uint64](d *plainDecoder, n int, picks []int32) *vec.Vector {
	bytes := d.data[d.at : d.at+n*int(unsafe.Sizeof(T(0)))]
	d.at += len(bytes)
	stored := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), n)
	if picks == nil {
		copy(vec.Values[T](d.raw.ResetAs(d.rawType, n)), stored)
		return &d.raw
	}
	values := vec.Values[T](d.raw.ResetAs(d.rawType, len(picks)))
	for i, pick := range picks[:len(values)] {
		values[i] = stored[pick]
	}
	return &d.raw
}

func (d *plainDecoder) decodeBits(n int) *vec.Vector {
	values := vec.Values[bool](d.raw.ResetAs(d.rawType, n))
	for i := range values {
		values[i] = d.data[(d.at+i)/8]>>((d.at+i)%8)&1 != 0
	}
	d.at += n
	return &d.raw
}

func (d *plainDecoder) decodeByteArrays(n int) *vec.Vector {
	spans := vec.Values[vec.Span](d.raw.ResetAs(d.rawType, n))
	data, at := d.data, d.at
	for i := range spans {
		length := binary.LittleEndian.Uint32(data[at:])
		spans[i] = vec.Span{Off: uint32(at + 4), Len: length}
		at += 4 + int(length)
	}
	d.at = at
	d.raw.Heap = data[:at]
	return &d.raw
}

func (d *plainDecoder) decodeFixedArrays(n int) *vec.Vector {
	spans := vec.Values[vec.Span](d.raw.ResetAs(d.rawType, n))
	for i := range spans {
		spans[i] = vec.Span{Off: uint32(d.at), Len: uint32(d.size)}
		d.at += d.size
	}
	d.raw.Heap = d.data[:d.at]
	return &d.raw
}

// dictionaryDecoder decodes codes. Text stays encoded; numbers are looked up, which costs no more than their codes.
type dictionaryDecoder struct {
	entries *vec.Vector
	codes   hybrid

	all, picked  []int32
	numbers, out vec.Vector
}

func (d *dictionaryDecoder) decode(n int, picks []int32) (*vec.Vector, error) {
	isText := vec.IsText(d.entries.Type)
	if isText && picks == nil {
		codes := d.out.ResetDict(d.entries, n)
		if err := d.codes.read(codes); err != nil {
			return nil, err
		}
		return &d.out, d.check(codes)
	}
	codes, err := d.pickCodes(n, picks)
	if err != nil {
		return nil, err
	}
	if !isText {
		return d.out.Gather(d.entries, codes), nil
	}
	copy(d.out.ResetDict(d.entries, len(codes)), codes)
	return &d.out, d.check(codes)
}

// sparse is the number of rows for each one wanted from which it pays to unpack only the wanted codes.
const sparse = 4

func (d *dictionaryDecoder) pickCodes(n int, picks []int32) ([]int32, error) {
	if picks != nil && len(picks)*sparse <= n {
		d.picked = vec.Resize(d.picked, len(picks))
		return d.picked, d.codes.pick(d.picked, n, picks)
	}
	d.all = vec.Resize(d.all, n)
	if err := d.codes.read(d.all); err != nil || picks == nil {
		return d.all, err
	}
	d.picked = vec.Resize(d.picked, len(picks))
	for i, pick := range picks {
		d.picked[i] = d.all[pick]
	}
	return d.picked, nil
}

// check makes sure that a corrupt code is blamed on the file, rather than on whoever looks it up.
func (d *dictionaryDecoder) check(codes []int32) error {
	last, outside := int32(d.entries.Len()-1), int32(0)
	for _, code := range codes {
		outside |= code | (last - code)
	}
	if outside < 0 {
		return errCorruptPage
	}
	return nil
}

// booleanDecoder decodes booleans that are stored as runs.
type booleanDecoder struct {
	bits        hybrid
	buffer      []int32
	all, picked vec.Vector
}

func (d *booleanDecoder) decode(n int, picks []int32) (*vec.Vector, error) {
	d.buffer = vec.Resize(d.buffer, n)
	if err := d.bits.read(d.buffer); err != nil {
		return nil, err
	}
	values := vec.Values[bool](d.all.ResetAs(types.Boolean, n))
	for i, bit := range d.buffer {
		values[i] = bit != 0
	}
	if picks == nil {
		return &d.all, nil
	}
	return d.picked.Gather(&d.all, picks), nil
}
