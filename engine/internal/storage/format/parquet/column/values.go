package column

import (
	"encoding/binary"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/types"
)

// plainDecoder decodes values that are stored one after another. They stay in the page.
type plainDecoder struct {
	physical pq.Type
	size     int         // of a fixed-length value
	rawType  *types.Type // whose element is the physical value
	t        *types.Type
	convert  converter // nil if the physical value is already t's element
	// ifTruncated, if set, is the error for nanoseconds that are not whole microseconds.
	ifTruncated error

	data []byte
	at   int // in bytes, or in bits for booleans

	raw, picked, converted vec.Vector
}

func (d *plainDecoder) prepare(leaf *schema.Column, t *types.Type) {
	d.physical = leaf.PhysicalType()
	d.size = valueSize(leaf)
	d.t = t
	d.rawType = physicalTypes[d.physical]
	d.convert = converterFor(leaf, t)
	if d.physical == pq.Types.Int96 {
		d.rawType = types.Binary
	}
	if d.convert == nil {
		d.rawType = t
	}
}

// valueSize returns the bytes that each of a leaf's values takes, or 0 if they differ or take less.
func valueSize(leaf *schema.Column) int {
	switch physical := leaf.PhysicalType(); physical {
	case pq.Types.Boolean, pq.Types.ByteArray:
		return 0
	case pq.Types.FixedLenByteArray:
		return leaf.TypeLength()
	default:
		return physical.ByteSize()
	}
}

func (d *plainDecoder) begin(data []byte) { d.data, d.at = data[:len(data):len(data)], 0 }

func (d *plainDecoder) decode(n int, picks []int32) (*vec.Vector, error) {
	if n > 8*len(d.data) {
		return nil, page.ErrCorrupt
	}
	var v *vec.Vector
	switch d.physical {
	case pq.Types.Int32, pq.Types.Float, pq.Types.Int64, pq.Types.Double:
		v = d.decodeNumbers(n)
	case pq.Types.Boolean:
		v = d.decodeBits(n)
	case pq.Types.ByteArray:
		v = d.decodeByteArrays(n)
	default:
		v = d.decodeFixedArrays(n)
	}
	if picks != nil {
		v = d.picked.Gather(v, picks)
	}
	if d.convert == nil {
		return v, nil
	}
	if d.ifTruncated != nil && slices.ContainsFunc(vec.Values[int64](v), datetime.HasNanoseconds) {
		return nil, d.ifTruncated
	}
	d.convert(d.converted.ResetAs(d.t, v.Len()), v)
	return &d.converted, nil
}

// decodeNumbers reads the page in place: Parquet is little-endian, like every machine that Matchbook runs on.
func (d *plainDecoder) decodeNumbers(n int) *vec.Vector {
	bytes := d.data[d.at : d.at+n*d.size]
	d.at += len(bytes)
	return d.raw.ViewBytes(d.rawType, bytes)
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
	spooled spooled // in the place of entries that do not fit in memory
	codes   page.Runs

	all, picked, valid []int32
	numbers, out       vec.Vector
}

func (d *dictionaryDecoder) isRead() bool { return d.entries != nil || d.spooled.file != nil }

func (d *dictionaryDecoder) decode(n int, picks []int32) (*vec.Vector, error) {
	isText := d.entries != nil && vec.IsText(d.entries.Type)
	if isText && picks == nil {
		codes := d.out.ResetDict(d.entries, n)
		if err := d.codes.Read(codes); err != nil {
			return nil, err
		}
		return &d.out, d.check(codes)
	}
	codes, err := d.pickCodes(n, picks)
	if err != nil {
		return nil, err
	}
	return d.lookUp(codes)
}

// decodeSpread returns n rows, of which those that are defined have values in the page. The others are arbitrary.
func (d *dictionaryDecoder) decodeSpread(n int, defined *page.Defined) (*vec.Vector, error) {
	d.all = vec.Resize(d.all, defined.Count()+simd.Slack)[:defined.Count()]
	if err := d.codes.Read(d.all); err != nil {
		return nil, err
	}
	d.picked = vec.Resize(d.picked, n)
	defined.Spread(d.picked, d.all)
	return d.lookUp(d.picked)
}

func (d *dictionaryDecoder) lookUp(codes []int32) (*vec.Vector, error) {
	if d.entries == nil {
		return d.spooled.read(codes)
	}
	if !vec.IsText(d.entries.Type) {
		return d.out.Gather(d.entries, codes), nil
	}
	copy(d.out.ResetDict(d.entries, len(codes)), codes)
	return &d.out, d.check(codes)
}

// sparse is the number of rows for each one wanted from which it pays to unpack only the wanted codes.
const sparse = 12

func (d *dictionaryDecoder) pickCodes(n int, picks []int32) ([]int32, error) {
	if picks != nil && len(picks)*sparse <= n {
		d.picked = vec.Resize(d.picked, len(picks))
		return d.picked, d.codes.Pick(d.picked, n, picks)
	}
	d.all = vec.Resize(d.all, n)
	if err := d.codes.Read(d.all); err != nil || picks == nil {
		return d.all, err
	}
	d.picked = vec.Resize(d.picked, len(picks))
	simd.Gather(d.picked, d.all, picks)
	return d.picked, nil
}

// check makes sure that a corrupt code is blamed on the file, rather than on whoever looks it up.
func (d *dictionaryDecoder) check(codes []int32) error {
	d.valid = simd.Between(vec.Resize(d.valid, len(codes)), codes, 0, int32(d.entries.Len()-1))
	if len(d.valid) < len(codes) {
		return page.ErrCorrupt
	}
	return nil
}

// booleanDecoder decodes booleans that are stored as runs.
type booleanDecoder struct {
	bits        page.Runs
	buffer      []int32
	all, picked vec.Vector
}

func (d *booleanDecoder) decode(n int, picks []int32) (*vec.Vector, error) {
	d.buffer = vec.Resize(d.buffer, n)
	if err := d.bits.Read(d.buffer); err != nil {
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

// DecodeBound returns the least or the greatest value that a footer records, as a t, or nil if it is malformed.
func DecodeBound(encoded []byte, leaf *schema.Column, t *types.Type) any {
	if leaf.PhysicalType() == pq.Types.ByteArray {
		encoded = append(binary.LittleEndian.AppendUint32(nil, uint32(len(encoded))), encoded...)
	}
	var decoder plainDecoder
	decoder.prepare(leaf, t)
	decoder.begin(encoded)
	v, err := decoder.decode(1, nil)
	if err != nil {
		return nil
	}
	return v.Get(0)
}
