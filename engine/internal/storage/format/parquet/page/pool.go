package page

import (
	"math/bits"
	"sync"

	"matchbook/engine/internal/data/vec"
)

// pool recycles the buffers into which pages are read and decompressed. Fresh ones
// would have to be zeroed and faulted in, which costs as much as decoding them.
type pool struct {
	classes [largestClass + 1]sync.Pool // by the logarithm of their capacity
}

// largestClass leaves out the pages that are too large to round up, or to keep in reserve.
const largestClass = 24

var buffers pool

func sizeClass(size int) int { return bits.Len(uint(max(size, 1) - 1)) }

// resize returns size arbitrary bytes, in old's memory if it has room.
func (p *pool) resize(old []byte, size int) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	p.put(old)

	class := sizeClass(size)
	if class > largestClass {
		return vec.Make[byte](size, size+size/16) // the next page is about as large
	}
	if buffer, ok := p.classes[class].Get().(*[]byte); ok {
		return (*buffer)[:size]
	}
	return vec.Make[byte](size, 1<<class)
}

func (p *pool) put(buffer []byte) {
	if class := sizeClass(cap(buffer)); class <= largestClass && cap(buffer) == 1<<class {
		p.classes[class].Put(&buffer)
	}
}
