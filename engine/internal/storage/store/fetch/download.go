package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// File is one version of a remote file, and the way to its bytes.
type File struct {
	store.Entry
	// Get makes one request. Where it can, it has the server refuse any other version with status 412.
	Get func(ctx context.Context, r store.Range) (*Body, error)
	// Explain is the function of that name, for this file.
	Explain func(error) error
}

// Tag returns what a store keeps in Entry.Native: the server's name for the version, or "" if that is not known.
func Tag(entry store.Entry) string {
	tag, _ := entry.Native.(string)
	return tag
}

// Body is the answer to a Get, with the headers that say which bytes it has.
type Body struct {
	io.ReadCloser
	Tag             string
	ContentRange    string
	ContentLength   int64
	ContentEncoding string
}

// BodyOf returns that of a response.
func BodyOf(response *http.Response, tag string) *Body {
	return &Body{
		ReadCloser:      response.Body,
		Tag:             tag,
		ContentRange:    response.Header.Get("Content-Range"),
		ContentLength:   response.ContentLength,
		ContentEncoding: response.Header.Get("Content-Encoding"),
	}
}

// RangeHeader returns the value of the header that asks for some bytes.
func RangeHeader(r store.Range) string { return fmt.Sprintf("bytes=%d-%d", r.Start, r.End-1) }

// Extent returns where in its file a body starts, and the size of that file, or -1 if it does not say.
func (b *Body) Extent() (start, size int64) {
	if b.ContentRange == "" {
		return 0, b.ContentLength
	}
	var last int64
	if _, err := fmt.Sscanf(b.ContentRange, "bytes %d-%d/%d", &start, &last, &size); err != nil {
		return 0, -1
	}
	return start, size
}

// CheckEncoding refuses a body that is compressed, unless its file's name says so too.
func (b *Body) CheckEncoding(path string) error {
	if b.ContentEncoding != "gzip" || strings.HasSuffix(path, ".gz") {
		return nil
	}
	return sqlerr.NotImplemented("reading %s, which is served with Content-Encoding gzip", path).
		WithHint("Give it a name that ends in .gz.")
}

const (
	// lanes is how many requests may be ahead of their readers at once.
	lanes = 64
	// joinedGap is the most that is fetched, and not wanted, to make one request of two.
	joinedGap = 512 << 10
	// requestBytes keeps one slow connection from holding up much.
	requestBytes = 4 << 20
)

// Prefetch is as in store.Remote.
func (c *Cache) Prefetch(ctx context.Context, f File, ranges []store.Range) {
	for _, r := range join(ranges) {
		c.lock.Lock()
		_, missing := c.claim(f, r.Start, r.End)
		c.lock.Unlock()
		c.downloadAhead(ctx, f, missing)
	}
}

// join returns ranges in order, with those that lie close together made one.
func join(ranges []store.Range) (joined []store.Range) {
	byStart := func(a, b store.Range) int { return cmp.Compare(a.Start, b.Start) }
	for _, r := range slices.SortedFunc(slices.Values(ranges), byStart) {
		last := len(joined) - 1
		switch {
		case r.Start < 0 || r.End <= r.Start: // as a damaged footer may have it
		case last >= 0 && r.Start-joined[last].End <= joinedGap:
			joined[last].End = max(joined[last].End, r.End)
		default:
			joined = append(joined, r)
		}
	}
	return joined
}

// requestsFor divides blocks, which are in order, into runs that one request each can fetch.
func requestsFor(blocks []*block) (runs [][]*block) {
	first := 0
	for i, b := range blocks {
		isLast := i+1 == len(blocks) || blocks[i+1].start != b.start+blockBytes
		if isLast || b.start+blockBytes-blocks[first].start >= requestBytes {
			runs = append(runs, blocks[first:i+1])
			first = i + 1
		}
	}
	return runs
}

// downloadAhead fetches blocks in the background, as lanes come free.
func (c *Cache) downloadAhead(ctx context.Context, f File, blocks []*block) {
	for _, run := range requestsFor(blocks) {
		go func() {
			select {
			case c.lanes <- struct{}{}:
				c.download(ctx, f, run)
				<-c.lanes
			case <-ctx.Done():
				c.fail(run, ctx.Err())
			}
		}()
	}
}

// download fetches a run of blocks. After a break, it goes on from the first that is not whole.
func (c *Cache) download(ctx context.Context, f File, run []*block) {
	err := Do(ctx, func() error {
		body, err := c.get(ctx, f, run)
		if err != nil {
			return err
		}
		defer body.Close()
		for ; len(run) > 0; run = run[1:] {
			content := make([]byte, run[0].size())
			n, err := io.ReadFull(body, content)
			store.TrafficOf(ctx).Bytes.Add(int64(n))
			if err != nil {
				return Broken(err)
			}
			run[0].content = content
			close(run[0].ready)
		}
		return nil
	})
	switch {
	case err == nil:
	case errors.Is(err, fs.ErrNotExist):
		c.fail(run, store.ErrGone)
	case HasStatus(err, http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable):
		c.fail(run, store.ErrChanged)
	default:
		c.fail(run, f.Explain(err))
	}
}

// get returns the bytes of a run, once it has seen that they are of the right version and place.
func (c *Cache) get(ctx context.Context, f File, run []*block) (io.ReadCloser, error) {
	first, last := run[0], run[len(run)-1]
	body, err := f.Get(ctx, store.Range{Start: first.start, End: last.start + last.size()})
	if err != nil {
		return nil, err
	}
	if err := c.check(f, body, first); err != nil {
		_ = body.Close() // it was not read
		return nil, err
	}
	return body, nil
}

// check does not count on the server to have heeded the request's conditions.
func (c *Cache) check(f File, body *Body, first *block) error {
	start, size := body.Extent()
	isAsListed := Tag(f.Entry) == "" || body.Tag == "" || body.Tag == Tag(f.Entry)
	switch {
	case !isAsListed || size >= 0 && size != f.Size || !c.agrees(first.of, body.Tag):
		return store.ErrChanged
	case start != first.start:
		return errors.New("its server sent other bytes than were asked for")
	default:
		return body.CheckEncoding(f.Path)
	}
}
