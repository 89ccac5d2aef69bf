package tree

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
)

// cacheBytes is about the most that decoded metadata may take. What was used longest ago goes first.
const cacheBytes = 64 << 20

// About how much memory each of these takes.
const manifestBytes, entryBytes, columnBytes = 512, 640, 160

func bytesOf(entries []manifest.Entry) (total int) {
	for _, e := range entries {
		total += entryBytes + columnBytes*max(len(e.Sizes), len(e.Values), len(e.Lower))
	}
	return total
}

// cache is shared by all sessions.
var cache struct {
	sync.Mutex
	entries *simplelru.LRU[string, cached]
	bytes   int
}

type cached struct {
	value any
	bytes int
}

// remember returns the value of a key, which learn gives, with its size, if it is not in the cache.
func remember[T any](key string, learn func() (T, int, error)) (T, error) {
	if known, ok := recall(key).(T); ok {
		return known, nil
	}
	learned, bytes, err := learn()
	if err == nil {
		keep(key, cached{learned, bytes + len(key)})
	}
	return learned, err
}

func recall(key string) any {
	cache.Lock()
	defer cache.Unlock()
	if cache.entries == nil {
		// This fails only for a size below one.
		cache.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone cached) { cache.bytes -= gone.bytes })
	}
	known, _ := cache.entries.Get(key)
	return known.value
}

func keep(key string, c cached) {
	cache.Lock()
	defer cache.Unlock()
	if c.bytes > cacheBytes || cache.entries.Contains(key) {
		return
	}
	cache.entries.Add(key, c)
	cache.bytes += c.bytes
	for cache.bytes > cacheBytes {
		cache.entries.RemoveOldest()
	}
}

// parser decodes a file, and says about how much memory the result takes.
type parser[T any] func(content []byte) (parsed T, bytes int, err error)

func parseFile[T any](ctx context.Context, f format.File, parse parser[T]) (parsed T, bytes int, err error) {
	defer f.Recover(&err)
	opened, err := f.Open(ctx)
	if err != nil {
		return parsed, 0, err
	}
	defer opened.Close()
	if f.Size < 0 || f.Size > maxFileBytes {
		return parsed, 0, errTooLarge(f.Path)
	}
	content := make([]byte, f.Size)
	if _, err := io.ReadFull(opened, content); err != nil {
		return parsed, 0, f.Unreadable(err)
	}
	parsed, bytes, err = parse(content)
	if err != nil {
		return parsed, 0, f.Unreadable(err)
	}
	return parsed, bytes, nil
}
