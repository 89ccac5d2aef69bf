package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Draft holds new files for a folder in which a log says what counts, and which other programs write to as well.
type Draft interface {
	// Create begins a file. Several goroutines may call it at once.
	Create(name string) (StagedFile, error)
	MakeFolder(name string) error
	// Publish puts the new files in place one by one, after all the new folders, and never takes any back.
	Publish(ctx context.Context) error
	// Close deletes what was not kept. No other call may be in progress.
	Close()
}

// StagedFile is a file in a Draft or a Stage. It must be closed before that is published or committed.
type StagedFile = io.WriteCloser

// CopyInto makes a new file of a draft from some content.
func CopyInto(ctx context.Context, d Draft, name string, content io.Reader) error {
	staged, err := d.Create(name)
	if err != nil {
		return err
	}
	const betweenInterrupts = 16 << 20
	for err == nil && ctx.Err() == nil {
		_, err = io.CopyN(staged, content, betweenInterrupts)
	}
	if errors.Is(err, io.EOF) {
		return staged.Close()
	}
	return cmp.Or(err, ctx.Err())
}

// BeginDraft returns a FileSystem's Stage. In any other store, the files go straight to their places.
func BeginDraft(ctx context.Context, s Store, folder string) (Draft, error) {
	if system, ok := s.(FileSystem); ok {
		return system.Stage(ctx, folder)
	}
	d := &uploads{ctx: ctx, store: s, folder: folder, unfinished: map[Upload]bool{}}
	d.commits.SetLimit(RemoteCalls)
	return d, nil
}

// uploads is a Draft whose files are seen as soon as they are whole. No log names them yet, so they count for nothing.
type uploads struct {
	ctx     context.Context
	store   Store
	folder  string
	commits errgroup.Group

	lock        sync.Mutex
	unfinished  map[Upload]bool
	finished    []string // the paths, which may hold a file even if its commit failed
	isPublished bool
}

func (d *uploads) Create(name string) (StagedFile, error) {
	path := Join(d.folder, name)
	upload, err := d.store.Create(d.ctx, path, Replace) // the name is new, so no condition is needed
	if err != nil {
		return nil, err
	}
	d.lock.Lock()
	defer d.lock.Unlock()
	d.unfinished[upload] = true
	return draftFile{upload, d, path}, nil
}

type draftFile struct {
	Upload
	draft *uploads
	path  string
}

// Close commits the file in the background. Publish says how that went.
func (f draftFile) Close() error {
	d := f.draft
	d.lock.Lock()
	delete(d.unfinished, f.Upload)
	d.finished = append(d.finished, f.path)
	d.lock.Unlock()

	d.commits.Go(func() error {
		defer f.Upload.Close()
		return f.Commit(d.ctx)
	})
	return nil
}

func (*uploads) MakeFolder(string) error { return nil }

func (d *uploads) Publish(context.Context) error {
	err := d.commits.Wait()
	d.isPublished = err == nil
	return err
}

func (d *uploads) Close() {
	_ = d.commits.Wait() // Publish has reported it, or the statement has failed for another reason
	if d.isPublished {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(d.ctx), time.Minute)
	defer cancel()
	var cleanups errgroup.Group
	cleanups.SetLimit(RemoteCalls)
	for upload := range d.unfinished {
		cleanups.Go(func() error {
			upload.Close()
			return nil
		})
	}
	for _, path := range d.finished {
		cleanups.Go(func() error { return d.store.Delete(ctx, path) })
	}
	_ = cleanups.Wait() // what stays is in no log, and so is garbage to the table's upkeep
}

// closeTimeout is how long an interrupted statement waits for its files to be deleted.
// Thousands of partitions take seconds, and the rest of them go in the background.
const closeTimeout = 300 * time.Millisecond

// Discard closes a draft or an upload, and waits only briefly for that once the context has ended.
func Discard(ctx context.Context, files interface{ Close() }) {
	closed := make(chan struct{})
	go func() {
		files.Close()
		close(closed)
	}()
	select {
	case <-closed:
		return
	case <-ctx.Done():
	}
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
}
