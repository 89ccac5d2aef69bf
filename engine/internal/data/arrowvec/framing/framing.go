// Package framing checks the metadata of Arrow IPC before the library reads it.
//
// The library allocates whatever a count in the metadata says, and running out of memory would end the
// kernel. So the counts are checked here first. Damage panics, as it does in the library.
package framing

import (
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// The positions of fields in the tables of Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches, footerProperties = 1, 2, 3, 4
	messageKind, messageHeader, messageBodySize, messageProperties    = 1, 2, 3, 4
	schemaFields, schemaProperties                                    = 1, 2
	fieldChildren, fieldProperties                                    = 5, 6
	dictionaryBatch                                                   = 1
	batchLength, batchNodes, batchBuffers, batchVariadicCounts        = 0, 1, 2, 4
)

// The kinds of message.
const (
	schemaMessage = 1 + iota
	dictionaryMessage
	batchMessage
)

const (
	maxNesting     = 64
	maxArrayLength = 1 << 28
	maxBufferBytes = 2 << 30
	maxCompression = 1 << 15 // the most that zstd achieves
)

func require(holds bool) {
	if !holds {
		panic("it is damaged, or cut short, or not Arrow IPC")
	}
}

// table is a flatbuffer's table, with the number of items that its buffer could still hold.
type table struct {
	flatbuffers.Table
	room *int
}

func root(buffer []byte) table {
	return table{flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}, new(len(buffer))}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t table) at(place flatbuffers.UOffsetT) table {
	t.Pos = t.Indirect(place)
	return t
}

func (t table) child(field int) table {
	offset := t.Offset(slot(field))
	require(offset != 0)
	return t.at(t.Pos + flatbuffers.UOffsetT(offset))
}

// items returns where each item of a vector lies.
func (t table) items(field, size int) (places []flatbuffers.UOffsetT) {
	if offset := flatbuffers.UOffsetT(t.Offset(slot(field))); offset != 0 {
		*t.room -= t.VectorLen(offset)
		require(*t.room >= 0)
		for i := range t.VectorLen(offset) {
			places = append(places, t.Vector(offset)+flatbuffers.UOffsetT(i*size))
		}
	}
	return places
}

// validateFields checks a schema or a field, and the fields in it.
func (t table) validateFields(fields, properties, depth int) {
	require(depth <= maxNesting)
	t.items(properties, flatbuffers.SizeUOffsetT)
	for _, place := range t.items(fields, flatbuffers.SizeUOffsetT) {
		t.at(place).validateFields(fieldChildren, fieldProperties, depth+1)
	}
}

func (t table) validateBatch() {
	const pairSize = 2 * flatbuffers.SizeInt64
	require(t.GetUint64Slot(slot(batchLength), 0) <= maxArrayLength)
	for _, node := range t.items(batchNodes, pairSize) {
		require(t.GetUint64(node) <= maxArrayLength)
	}
	buffers := len(t.items(batchBuffers, pairSize))
	for _, count := range t.items(batchVariadicCounts, flatbuffers.SizeInt64) {
		require(t.GetUint64(count) <= uint64(buffers))
	}
}

// content is a file's bytes.
type content struct{ *io.SectionReader }

func (c content) bytes(at, size int64) []byte {
	require(at >= 0 && size >= 0 && size <= c.Size()-at)
	buffer := make([]byte, size)
	if _, err := c.ReadAt(buffer, at); err != nil {
		panic(err)
	}
	return buffer
}

func (c content) int32(at int64) int64 {
	return int64(int32(binary.LittleEndian.Uint32(c.bytes(at, flatbuffers.SizeInt32))))
}

// validateMessage returns where the next message of a stream would start.
func (c content) validateMessage(at int64) (next int64) {
	const continuation = -1 // which older writers leave out
	if c.int32(at) == continuation {
		at += flatbuffers.SizeInt32
	}
	size := c.int32(at)
	at += flatbuffers.SizeInt32
	if size == 0 {
		return c.Size()
	}
	message := root(c.bytes(at, size))
	message.items(messageProperties, flatbuffers.SizeUOffsetT)
	header := message.child(messageHeader)
	switch message.GetByteSlot(slot(messageKind), 0) {
	case schemaMessage:
		header.validateFields(schemaFields, schemaProperties, 0)
	case dictionaryMessage:
		header.child(dictionaryBatch).validateBatch()
	default:
		require(message.GetByteSlot(slot(messageKind), 0) == batchMessage)
		header.validateBatch()
	}
	body := message.GetInt64Slot(slot(messageBodySize), 0)
	require(body >= 0 && body <= c.Size())
	return at + size + body
}

// CheckStream checks each message of a stream.
func CheckStream(stream *io.SectionReader) {
	c := content{stream}
	for at := int64(0); at < c.Size(); {
		at = c.validateMessage(at)
	}
}

// CheckFile checks a file's footer, and each message that it lists.
func CheckFile(file *io.SectionReader) {
	const blockSize = 3 * flatbuffers.SizeInt64
	c := content{file}
	end := c.Size() - int64(len(ipc.Magic)) - flatbuffers.SizeInt32
	size := c.int32(end)
	footer := root(c.bytes(end-size, size))
	footer.items(footerProperties, flatbuffers.SizeUOffsetT)
	footer.child(footerSchema).validateFields(schemaFields, schemaProperties, 0)
	blocks := append(footer.items(footerDictionaries, blockSize), footer.items(footerBatches, blockSize)...)
	for _, block := range blocks {
		c.validateMessage(footer.GetInt64(block))
	}
}

// boundedAllocator refuses the size that a damaged buffer claims to have once it is decompressed.
type boundedAllocator struct {
	memory.GoAllocator
	most int64
}

// Allocator returns the allocator with which to read so many bytes of Arrow IPC.
func Allocator(fileSize int64) memory.Allocator {
	return &boundedAllocator{most: max(fileSize, min(fileSize*maxCompression, maxBufferBytes))}
}

func (a *boundedAllocator) Allocate(size int) []byte {
	require(int64(size) <= a.most)
	return a.GoAllocator.Allocate(size)
}
