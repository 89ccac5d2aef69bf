package fetch

import (
	"context"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

const (
	// smallFileBytes is the size up to which a file is fetched whole, since a second request would cost more.
	smallFileBytes = 256 << 10
	// A reader that goes in order has a window fetched ahead of it, which grows from the first size to the second.
	firstWindow, widestWindow = 1 << 20, 64 << 20
)

// Open returns a file that is read through the cache. It makes no request.
func (c *Cache) Open(ctx context.Context, f File) store.Reader {
	return &reader{ctx: ctx, cache: c, file: f, next: -1}
}

type reader struct {
	ctx   context.Context
	cache *Cache
	file  File

	// failure ends all later reads, since a format that passes over an error counts on meeting it again.
	failure atomic.Pointer[error]

	lock    sync.Mutex
	next    int64 // where the last read ended
	window  int64 // 0 until the reader is seen to go in order
	aheadTo int64 // where what has been fetched ahead ends
}

func (r *reader) ReadAt(into []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	if err := r.failure.Load(); err != nil {
		return 0, *err
	}
	end := min(offset+int64(len(into)), r.file.Size)
	at := offset
	for at < end {
		var err error
		at, err = r.copyBlocks(into[at-offset:end-offset], at)
		// If the statement that asked for a block first has been interrupted, this one asks again.
		if err != nil && (r.ctx.Err() != nil || !sqlerr.IsCancellation(err)) {
			r.failure.Store(&err)
			return int(at - offset), err
		}
	}
	if n := int(at - offset); n < len(into) {
		return n, io.EOF
	}
	return len(into), nil
}

// copyBlocks fills a buffer with the bytes from an offset on, and returns where it stopped.
func (r *reader) copyBlocks(into []byte, at int64) (int64, error) {
	for _, b := range r.request(store.Range{Start: at, End: at + int64(len(into))}) {
		if len(into) == 0 || b.start+b.size() <= at {
			continue
		}
		select {
		case <-b.ready:
		case <-r.ctx.Done():
			return at, r.ctx.Err()
		}
		if b.err != nil {
			return at, b.err
		}
		n := copy(into, b.content[at-b.start:])
		into = into[n:]
		at += int64(n)
	}
	return at, nil
}

// request returns the blocks of a read, and perhaps some around them, which are all there or on their way.
func (r *reader) request(read store.Range) []*block {
	c, size := r.cache, r.file.Size
	wanted := read
	switch {
	case size <= smallFileBytes:
		wanted = store.Range{End: size}
	case read.End > size-blockBytes: // a footer's length comes last, and then the footer is wanted
		wanted = store.Range{Start: min(read.Start, size-blockBytes), End: size}
	}

	c.lock.Lock()
	blocks, missing := c.claim(r.file, wanted.Start, wanted.End)
	isUnforeseen := len(missing) > 0
	for _, b := range blocks {
		isUnforeseen = isUnforeseen || b.isGuessed
		b.isGuessed = false
	}
	c.lock.Unlock()

	for _, run := range requestsFor(missing) {
		go c.download(r.ctx, r.file, run)
	}
	r.readAhead(read, isUnforeseen)
	return blocks
}

// readAhead guesses what a reader that goes in order will want next. Bytes that it had prefetched prompt no guess.
func (r *reader) readAhead(read store.Range, isUnforeseen bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	isInOrder := read.Start == r.next
	r.next = read.End
	if !isInOrder || !isUnforeseen || r.aheadTo-read.End > r.window/2 {
		return
	}

	c := r.cache
	if r.window == 0 {
		c.streams.Add(1)
	}
	share := c.PrefetchLimit() / c.streams.Load()
	r.window = max(min(max(4*r.window, firstWindow), widestWindow, share), smallFileBytes)
	r.aheadTo = read.End + r.window
	c.lock.Lock()
	_, missing := c.claim(r.file, read.End, r.aheadTo)
	for _, b := range missing {
		b.isGuessed = true
	}
	c.lock.Unlock()
	c.downloadAhead(r.ctx, r.file, missing)
}

func (r *reader) Close() error {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.window > 0 {
		r.cache.streams.Add(-1)
		r.window = 0
	}
	return nil
}
