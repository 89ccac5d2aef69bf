// Package heap knows how much memory the process may have. It is the last guard, behind the accounts
// of package mem, for what nothing accounts for: the values that expressions build within one batch.
package heap

import (
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"

	"matchbook/engine/sqlerr"
)

const assumedMemory = 8 << 30 // where the system does not say

// Available returns the memory of the machine, or less if a container or ulimit says so.
var Available = sync.OnceValue(func() int64 {
	total := memory.TotalMemory()
	if total == 0 {
		total = assumedMemory
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	// Address space goes half as far as memory, since Go reuses it only in pieces that fit, and never returns it.
	return int64(min(total, addressSpace()/2))
})

// Ceiling is the size past which the heap must not grow.
func Ceiling() int64 { return Available() / 100 * 85 }

// Admit returns an error if the heap has no room for bytes more.
// Go collects only after an allocation has passed its memory limit, so before a large one that would, Admit does.
func Admit(bytes int64) error {
	const large = 16 << 20
	room := Ceiling()
	if bytes >= large {
		room = min(room, metric("/gc/gomemlimit:bytes"))
	}
	if used()+bytes <= room {
		return nil
	}
	runtime.GC()
	if used()+bytes <= Ceiling() {
		return nil
	}
	return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY",
		"The query needs more than the %d MiB of memory that this process can have.", Available()>>20).
		WithHint("Build smaller strings or arrays, or release a %%cache.")
}

func used() int64 { return metric("/memory/classes/heap/objects:bytes") }

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
