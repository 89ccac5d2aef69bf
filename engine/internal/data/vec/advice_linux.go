package vec

import (
	"syscall"
	"unsafe"
)

const pageSize = 4 << 10

// adviseHugePages asks for pages that are faster to fault in, and make reading a table at random several times cheaper.
func adviseHugePages(bytes []byte) {
	skipped := -uintptr(unsafe.Pointer(&bytes[0])) % pageSize
	_ = syscall.Madvise(bytes[skipped:], syscall.MADV_HUGEPAGE) // only advice
}
