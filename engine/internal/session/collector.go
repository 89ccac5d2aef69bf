package session

import (
	"os"
	"runtime/debug"
	"sync"
)

// runtimeHeadroom is what the process needs beside the memory that operators account for.
const runtimeHeadroom = 128 << 20

// ballast is never touched, so it takes no memory. It counts as live, which keeps the collector
// from running every few megabytes while the real heap is small.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })

// garbageBudget is about how much garbage may pile up between collections. More would mean
// faulting in fresh pages, which costs more than collecting, since rows hold no pointers.
const garbageBudget = 256 << 20

// tuneCollector tells Go's garbage collector about the memory limit and what is pinned, unless
// the environment has tuned it.
func tuneCollector(limit, pinned int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(int(max(25, 100*garbageBudget/(runtimeHeadroom+pinned))))
		debug.SetMemoryLimit(max(limit, limit+runtimeHeadroom+int64(len(ballast()))))
	}
}
