package plan

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// outputCache remembers the columns of an operator that works them out from its inputs or its expressions.
// Without it, asking each operator of a chain would go through the whole chain each time.
type outputCache struct {
	// latest is a *cachedOutput. Operators are copied, which an atomic.Pointer does not allow.
	latest unsafe.Pointer
}

type cachedOutput struct {
	owner   *outputCache // tells an edited copy of the operator that these are not its columns
	columns []*Attribute
}

func (c *outputCache) get(derive func() []*Attribute) []*Attribute {
	cached := (*cachedOutput)(atomic.LoadPointer(&c.latest))
	if cached == nil || cached.owner != c {
		cached = &cachedOutput{owner: c, columns: slices.Clip(derive())}
		atomic.StorePointer(&c.latest, unsafe.Pointer(cached))
	}
	return cached.columns
}
