package bucket

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

const (
	// firstPartBytes doubles after each so many parts, so that terabytes fit in the 10,000 that S3 allows.
	firstPartBytes, partsOfOneSize = 8 << 20, 1000
	abortTimeout                   = 30 * time.Second
	// commitGrace is how long an interrupt waits to learn whether a commit that is under way has happened.
	commitGrace = 500 * time.Millisecond
)

// Create sends a file of up to one part in a single request, when it is committed.
func (s *Store) Create(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	at, err := s.reach(ctx, path)
	if err != nil {
		return nil, err
	}
	u := &upload{store: s, at: at, ifAbsent: mode == store.IfAbsent, next: Part{Number: 1}, digest: xxh3.New()}
	if u.ifAbsent {
		if err := at.checkConditions(ctx); err != nil {
			return nil, err
		}
	}
	ctx, u.cancel = context.WithCancel(ctx)
	u.sends, u.ctx = errgroup.WithContext(ctx)
	return u, nil
}

// checkConditions tries, once, whether a lookalike refuses to put a new object over another.
// Where it does not, two writers would both believe that they had committed.
func (p place) checkConditions(ctx context.Context) error {
	if !p.Access().IsLookalike || p.heedsConditions.Load() {
		return nil
	}
	_, _, probe := split(store.Join(store.Dir(p.path), ".matchbook-probe-"+uuid.NewString()))
	if err := fetch.Do(ctx, func() error { return p.Put(ctx, probe, []byte("1"), false) }); err != nil {
		return p.explain(err)
	}
	err := fetch.Do(ctx, func() error { return p.Put(ctx, probe, []byte("2"), true) })
	_ = p.delete(ctx, probe) // a writer need not have that right, and the name is a hidden one
	switch {
	case fetch.HasStatus(err, http.StatusPreconditionFailed):
		p.heedsConditions.Store(true)
		return nil
	case err == nil || fetch.HasStatus(err, http.StatusNotImplemented):
		return sqlerr.NotImplemented("creating %s on a server that has no conditional puts", p.path).
			WithHint("It could overwrite another writer's file. Upgrade the server, or write with %%export --force.")
	default:
		return p.explain(err)
	}
}

type upload struct {
	store    *Store
	at       place
	ifAbsent bool
	ctx      context.Context // of the parts; it ends when one fails
	cancel   context.CancelFunc
	sends    *errgroup.Group

	lock      sync.Mutex // an interrupted statement may close the upload while a worker still writes to it
	next      Part
	digest    *xxh3.Hasher
	multipart Multipart // nil until a part is sent, and once there is nothing to abort
}

func (u *upload) Write(content []byte) (int, error) {
	u.lock.Lock()
	defer u.lock.Unlock()
	_, _ = u.digest.Write(content) // which cannot fail
	for rest := content; len(rest) > 0; {
		if u.ctx.Err() != nil {
			return 0, u.at.explain(context.Cause(u.ctx))
		}
		room := firstPartBytes<<(u.next.Number/partsOfOneSize) - len(u.next.Content)
		if room == 0 { // a full part waits until more comes, so that the last is never empty
			if err := u.sendPart(); err != nil {
				return 0, u.at.explain(err)
			}
			continue
		}
		n := min(room, len(rest))
		u.next.Content = append(u.next.Content, rest[:n]...)
		rest = rest[n:]
	}
	return len(content), nil
}

func (u *upload) sendPart() error {
	if u.multipart == nil {
		if err := u.begin(); err != nil {
			return err
		}
	}
	part, multipart := u.next, u.multipart
	u.sends.Go(func() error {
		return fetch.Do(u.ctx, func() error { return multipart.Put(u.ctx, part) })
	})
	size := len(part.Content)
	u.next = Part{Number: part.Number + 1, Offset: part.Offset + int64(size), Content: make([]byte, 0, size)}
	return nil
}

func (u *upload) begin() (err error) {
	if u.ifAbsent { // which the commit checks again, after much more work
		if _, err := u.at.stat(u.ctx); err == nil {
			return fs.ErrExist
		}
	}
	u.multipart, err = fetch.Retry(u.ctx, func() (Multipart, error) { return u.at.Begin(u.ctx, u.at.key, u.ifAbsent) })
	if fetch.HasStatus(err, http.StatusPreconditionFailed) {
		return fs.ErrExist
	}
	if err == nil {
		u.sends.SetLimit(u.multipart.Lanes())
	}
	return err
}

func (u *upload) Commit(ctx context.Context) error {
	u.lock.Lock()
	defer u.lock.Unlock()
	stop := context.AfterFunc(ctx, u.cancel)
	defer stop()
	if err := u.sends.Wait(); err != nil {
		return u.at.explain(err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	graceful, cancel := withGrace(ctx)
	defer cancel()
	err := u.conclude(graceful)
	if err == nil {
		u.multipart, u.next = nil, Part{}
	}
	return err
}

// withGrace returns a context that ends a little after another.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(commitGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}

// conclude makes the object. If an answer was lost, the object that is in the way of the next try may be our own.
// Taking that for a rival's would have the caller commit the same rows again.
func (u *upload) conclude(ctx context.Context) error {
	mayHaveLanded := false
	err := fetch.Do(ctx, func() error {
		err := u.sendLast(ctx)
		mayHaveLanded = mayHaveLanded || !fetch.IsClientsFault(err)
		return err
	})
	if err != nil && mayHaveLanded {
		hasLanded, unknown := u.hasLanded(ctx)
		if hasLanded {
			return nil
		}
		if unknown != nil {
			return u.outcomeUnknown(unknown)
		}
	}
	if fetch.HasStatus(err, http.StatusPreconditionFailed) {
		return fs.ErrExist
	}
	return u.at.explain(err)
}

func (u *upload) sendLast(ctx context.Context) error {
	if u.multipart == nil {
		return u.at.Put(ctx, u.at.key, u.next.Content, u.ifAbsent)
	}
	return u.multipart.Complete(ctx, u.next)
}

// hasLanded reports whether the object at the upload's key has the upload's content.
func (u *upload) hasLanded(ctx context.Context) (bool, error) {
	object, err := u.at.stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, u.at.explain(err)
	case object.Size != u.next.Offset+int64(len(u.next.Content)):
		return false, nil
	}
	reader := u.store.cache.Open(ctx, u.at.file(fileEntry(u.at.path, object)))
	defer reader.Close()
	stored := xxh3.New()
	_, err = io.Copy(stored, io.NewSectionReader(reader, 0, object.Size))
	return err == nil && stored.Sum128() == u.digest.Sum128(), err
}

func (u *upload) outcomeUnknown(cause error) error {
	reason := sqlerr.From(store.Unwritable(u.at.path, cause)).
		WithHint("%s may or may not have been written. Look before you run the statement again.", u.at.path)
	return store.Failure{Reason: reason}
}

func (u *upload) Close() {
	u.cancel()
	u.lock.Lock()
	defer u.lock.Unlock()
	_ = u.sends.Wait() // a part that arrived after the abort would stay
	if u.multipart == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTimeout)
	defer cancel()
	_ = fetch.Do(ctx, func() error { return u.multipart.Abort(ctx) }) // the parts are out of sight in any case
	u.multipart = nil
}
