package parquet

import (
	"math/bits"
	"sync"
)

// pagePool recycles the buffers into which pages are read and decompressed. Fresh ones
// would have to be zeroed and faulted in, which costs as much as decoding them.
// It does not clear a buffer, so it serves the page reader alone, which overwrites all that it takes.
type pagePool struct {
	classes [bits.UintSize]sync.Pool // by the logarithm of their capacity
}

var pageBuffers pagePool

func sizeClass(size int) int { return bits.Len(uint(max(size, 1) - 1)) }

func (p *pagePool) Allocate(size int) []byte {
	if buffer, ok := p.classes[sizeClass(size)].Get().(*[]byte); ok {
		return (*buffer)[:size]
	}
	return make([]byte, size, 1<<sizeClass(size))
}

func (p *pagePool) Reallocate(size int, buffer []byte) []byte {
	if size <= cap(buffer) {
		return buffer[:size]
	}
	larger := p.Allocate(size)
	copy(larger, buffer)
	p.Free(buffer)
	return larger
}

func (p *pagePool) Free(buffer []byte) {
	if class := sizeClass(cap(buffer)); cap(buffer) == 1<<class {
		p.classes[class].Put(&buffer)
	}
}
