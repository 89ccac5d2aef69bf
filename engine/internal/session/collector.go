package session

import (
	"os"
	"runtime/debug"
	"sync"
)

// Headroom is what the process needs beside the memory that operators account for. Under a small limit it gets less.
const (
	runtimeHeadroom = 128 << 20
	leastHeadroom   = 48 << 20
)

// ballast is never touched, so it takes no memory. It counts as live, which keeps the collector
// from running every few megabytes while the real heap is small.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })

// garbageBudget is about how much garbage may pile up between collections. More would mean
// faulting in fresh pages, which costs more than collecting, since rows hold no pointers.
const garbageBudget = 256 << 20

// collector is what an engine has told Go's garbage collector.
type collector struct {
	mutex   sync.Mutex
	limit   int64
	percent int
}

// tune tells it of the memory limit and of what is held, unless the environment has tuned it.
func (c *collector) tune(limit, held int64) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if percent := int(max(25, 100*garbageBudget/(runtimeHeadroom+held))); percent != c.percent {
		c.percent = percent
		debug.SetGCPercent(percent)
	}
	if limit != c.limit {
		c.limit = limit
		headroom := min(runtimeHeadroom, leastHeadroom+limit/4)
		debug.SetMemoryLimit(max(limit, limit+headroom+int64(len(ballast()))))
	}
}
