package fetch

import (
	"container/list"
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/data/mem"
)

const (
	blockBytes = 64 << 10
	// The cache has an eighth of the memory limit, within these bounds.
	leastCapacity, mostCapacity = 4 << 20, 1 << 30
)

// Cache keeps the blocks of remote files that were read lately, or will be soon, by the version of their file.
// Whether a version is still the current one is for the store to find out.
type Cache struct {
	pool    *mem.Pool
	account *mem.Account
	lanes   chan struct{} // holds a token for each request that is ahead of its reader
	streams atomic.Int64  // how many readers are going through their files in order

	lock     sync.Mutex
	versions map[versionKey]*version
	recent   list.List // of *block, the latest first
}

// NewCache returns an empty one, which is charged to no pool.
func NewCache() *Cache {
	c := &Cache{lanes: make(chan struct{}, lanes), versions: map[versionKey]*version{}}
	c.ChargeTo(nil)
	return c
}

// ChargeTo has the cache take its memory from a pool. It must not be in use yet.
func (c *Cache) ChargeTo(pool *mem.Pool) {
	c.pool = pool
	c.account = pool.Open()
}

// Account returns the cache's own, for the temporary files of downloads.
func (c *Cache) Account() *mem.Account { return c.account }

func (c *Cache) capacity() int64 { return min(max(c.pool.Limit()/8, leastCapacity), mostCapacity) }

// PrefetchLimit is as in store.Remote. What is fetched ahead must not be evicted before it is read.
func (c *Cache) PrefetchLimit() int64 { return c.capacity() / 4 }

type versionKey struct {
	path, version string
	size          int64
}

// version is what the cache has of one version of a file.
type version struct {
	versionKey
	tag    string           // that the server sent with the first block
	blocks map[int64]*block // by their starts
}

// block is blockBytes of a file, or its end.
type block struct {
	of    *version
	start int64

	ready chan struct{} // closed once content or err is set
	// The content stays valid after the block has been evicted.
	content []byte
	err     error

	place     *list.Element // nil once it has been evicted
	isGuessed bool          // it was fetched for a reader that seemed to go in order, and has not been read yet
}

func (b *block) size() int64 { return min(blockBytes, b.of.size-b.start) }

// claim returns the blocks that hold the bytes from start to end, and those of them that the caller must fetch.
// The caller holds the lock.
func (c *Cache) claim(f File, start, end int64) (all, missing []*block) {
	key := versionKey{f.Path, f.Version, f.Size}
	v := c.versions[key]
	if v == nil {
		v = &version{versionKey: key, blocks: map[int64]*block{}}
	}
	for at := start - start%blockBytes; at < min(end, f.Size); at += blockBytes {
		b := v.blocks[at]
		if b == nil {
			b = &block{of: v, start: at, ready: make(chan struct{})}
			b.place = c.recent.PushFront(b)
			v.blocks[at] = b
			c.versions[key] = v
			c.account.Charge(b.size())
			missing = append(missing, b)
		}
		c.recent.MoveToFront(b.place)
		all = append(all, b)
	}

	for capacity := c.capacity(); c.account.Held() > capacity; {
		c.evict(c.recent.Back().Value.(*block))
	}
	return all, missing
}

// evict forgets a block. Whoever is waiting for it still gets it. The caller holds the lock.
func (c *Cache) evict(b *block) {
	if b.place == nil {
		return
	}
	c.recent.Remove(b.place)
	b.place = nil
	c.account.Charge(-b.size())
	delete(b.of.blocks, b.start)
	if len(b.of.blocks) == 0 {
		delete(c.versions, b.of.versionKey)
	}
}

// fail passes an error to those who wait for some blocks, and lets the next reader try again.
func (c *Cache) fail(blocks []*block, err error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	for _, b := range blocks {
		c.evict(b)
		b.err = err
		close(b.ready)
	}
}

// agrees reports whether the server's tag for a file is the one that it has sent all along.
// If not, nothing that was kept of the file can be trusted.
func (c *Cache) agrees(v *version, tag string) bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	if v.tag == "" {
		v.tag = tag
	}
	if tag == v.tag || tag == "" {
		return true
	}
	for _, b := range v.blocks {
		c.evict(b)
	}
	return false
}
