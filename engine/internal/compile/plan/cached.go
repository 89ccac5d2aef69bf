package plan

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// cached is a field in which a node remembers what it has worked out from the plan below it.
// Without it, asking each operator of a chain would go through the whole chain each time.
type cached[T any] struct {
	// latest is a *cacheEntry. Nodes are copied, which an atomic.Pointer does not allow.
	latest unsafe.Pointer
}

type cacheEntry[T any] struct {
	owner *cached[T] // tells an edited copy of the node that the value is not its own
	value T
}

func (c *cached[T]) get(derive func() T) T {
	entry := (*cacheEntry[T])(atomic.LoadPointer(&c.latest))
	if entry == nil || entry.owner != c {
		entry = &cacheEntry[T]{owner: c, value: derive()}
		atomic.StorePointer(&c.latest, unsafe.Pointer(entry))
	}
	return entry.value
}

// outputCache remembers an operator's columns.
type outputCache struct{ columns cached[[]*Attribute] }

// get leaves the slice no room, so that callers who append to it each get their own.
func (c *outputCache) get(derive func() []*Attribute) []*Attribute {
	return slices.Clip(c.columns.get(derive))
}
