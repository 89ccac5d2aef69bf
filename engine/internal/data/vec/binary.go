package vec

import (
	"encoding/binary"
	"unsafe"

	"matchbook/engine/types"
)

// AppendBinary appends the memory of a built vector, for this process alone to read back.
func (v *Vector) AppendBinary(out []byte) []byte {
	out = binary.AppendUvarint(out, uint64(v.len<<2|Bit(v.Wide)<<1|Bit(v.Nulls != nil)))
	out = binary.AppendUvarint(out, uint64(len(v.Heap)))
	out = append(append(append(out, v.bytes()...), flagBytes(v.Nulls)...), v.Heap...)
	for _, kid := range v.Kids {
		out = kid.AppendBinary(out)
	}
	return out
}

// ReadBinary makes v a copy of the vector that AppendBinary wrote, and returns what follows it.
func (v *Vector) ReadBinary(t *types.Type, data []byte) []byte {
	header, headerSize := binary.Uvarint(data)
	heap, heapSize := binary.Uvarint(data[headerSize:])
	isWide, hasNulls := header&2 != 0, header&1 != 0
	v.ResetAs(t, int(header>>2))
	if isWide {
		v.ResetWide(v.len)
	}

	data = data[headerSize+heapSize:]
	data = data[copy(v.bytes(), data):]
	if hasNulls {
		data = data[copy(flagBytes(v.MutableNulls()), data):]
	}
	v.Heap = append(v.Heap, data[:heap]...)
	data = data[heap:]

	for _, kid := range v.Kids {
		data = kid.ReadBinary(kid.Type, data)
	}
	return data
}

func flagBytes(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}
