package heap

import (
	"math"
	"syscall"
)

// addressSpace returns what ulimit lets the process map.
func addressSpace() uint64 {
	space := uint64(math.MaxUint64)
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			space = min(space, limit.Cur)
		}
	}
	return space
}
