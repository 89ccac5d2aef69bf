package bucket

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// connections are the buckets that have been used lately, each under the settings of the time.
type connections struct {
	lock   sync.Mutex
	recent *lru.Cache[connectionKey, *connection]
}

type connectionKey struct{ authority, settings string }

func newConnections() *connections {
	recent, _ := lru.New[connectionKey, *connection](256) // fails only for a size below one
	return &connections{recent: recent}
}

// connection is a bucket whose credentials have been looked up, or are being.
type connection struct {
	ready chan struct{} // closed once Bucket or err is set
	Bucket
	err error

	began time.Time
	// wasDenied has the credentials looked up again, since the user may have signed in meanwhile.
	wasDenied atomic.Bool
	// heedsConditions is set once a lookalike has been seen to refuse a second put.
	heedsConditions atomic.Bool
}

const (
	connectTimeout = time.Minute
	// shortestUse keeps a statement that is denied several times from looking up credentials each time.
	shortestUse = 5 * time.Second
)

func (c *connection) isSpent() bool {
	select {
	case <-c.ready:
		return c.err != nil || c.wasDenied.Load() && time.Since(c.began) > shortestUse
	default:
		return false
	}
}

// connect returns the connection to a bucket, which may not be ready yet.
func (s *Store) connect(ctx context.Context, authority string) *connection {
	s.connections.lock.Lock()
	defer s.connections.lock.Unlock()
	key := connectionKey{authority, s.spelled}
	if known, ok := s.connections.recent.Get(key); ok && !known.isSpent() {
		return known
	}

	c := &connection{ready: make(chan struct{}), began: time.Now()}
	s.connections.recent.Add(key, c)
	go func() { // for all statements that want it, so that an interrupt of one fails no other
		defer close(c.ready)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		c.Bucket, c.err = s.cloud.Connect(ctx, authority, s.settings)
		if c.err != nil {
			c.err = store.Failure{Reason: sqlerr.From(c.err)}
		}
	}()
	return c
}

// place is a path in a bucket that can be reached. Its methods retry their requests.
type place struct {
	*connection
	path, key string
}

func (s *Store) reach(ctx context.Context, path string) (place, error) {
	_, authority, key := split(path)
	c := s.connect(ctx, authority)
	select {
	case <-c.ready:
		return place{c, path, key}, c.err
	case <-ctx.Done():
		return place{}, ctx.Err()
	}
}

func (p place) explain(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		p.wasDenied.Store(true)
	}
	return fetch.Explain(p.path, err, p.Access().Advice)
}

// stat leaves its error to be explained.
func (p place) stat(ctx context.Context) (Object, error) {
	if p.key == "" {
		return Object{}, fs.ErrNotExist
	}
	return fetch.Retry(ctx, func() (Object, error) { return p.Stat(ctx, p.key) })
}

func (p place) file(entry store.Entry) fetch.File {
	get := func(ctx context.Context, r store.Range) (*fetch.Body, error) {
		return p.Get(ctx, p.key, fetch.Tag(entry), r)
	}
	return fetch.File{Entry: entry, Get: get, Explain: p.explain}
}

// delete removes an object of the same bucket, if it is there.
func (p place) delete(ctx context.Context, key string) error {
	err := fetch.Do(ctx, func() error { return p.Delete(ctx, key) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return p.explain(err)
}
