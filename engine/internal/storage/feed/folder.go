package feed

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	foldertable "matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// folder reads the files that arrive at a path, and the lines that are added to them.
type folder struct {
	host        table.Host
	definition  table.Definition
	detected    *foldertable.Table // set if the files are read as their contents suggest
	fileColumns []source.FileColumn
	layout      layout
	limit       batchLimit
	mode        lines.Mode
	corrupt     string // the column that is given malformed records, if the format has one
	spoolDir    string

	start    Start
	log      *fileLog
	unread   []*entry // of the latest listing, oldest first
	isBehind bool     // the default limit has cut a backlog short
	held     []io.Closer
	tails    *os.File // where the batch has the lines that were added to files, or nil

	pace  pace
	stamp string // of the folder itself, when it was last listed
}

// folderPosition is what a checkpoint has of a folder, apart from a record for each file.
type folderPosition struct {
	MostFiles int  `json:"mostFiles"`
	IsBehind  bool `json:"behind,omitempty"`
}

var _ Recorder = (*folder)(nil)

func (f *folder) schema() []types.Field { return f.definition.Schema }
func (f *folder) origin() string        { return f.definition.Format + " files" }
func (f *folder) Position() any         { return folderPosition{f.log.mostFiles, f.isBehind} }
func (f *folder) Changes() []Record     { return f.log.changes() }

// files returns the table whose files the stream reads.
func (f *folder) files() (*foldertable.Table, error) {
	if f.detected != nil {
		return f.detected, nil
	}
	return foldertable.New(f.host, f.definition)
}

func (f *folder) open(ctx context.Context, start Start) (Feed, error) {
	f.start = start
	f.host.Warn = func(string) {} // its options were remarked on when they were checked

	listed, err := f.list(ctx)
	// A migration would forget the files that it cannot see.
	isMigrating := start.Version == 1 && string(start.Position) != "{}"
	if errors.Is(err, listing.ErrNotFound) && !start.Once && !isMigrating {
		err = nil // it may yet be made
	}
	if err != nil {
		return nil, err
	}

	if err := f.resume(ctx, listed); err != nil {
		return nil, err
	}
	if start.Once {
		return f, f.enqueue(ctx, listed)
	}
	return f, nil
}

func (f *folder) resume(ctx context.Context, listed []listing.File) error {
	switch f.start.Version {
	case 1:
		return f.log.resumeFormat1(ctx, f.start, listed, f.layout)
	case 2:
		return f.log.resumeFormat2(f.start)
	}
	var at folderPosition
	if err := f.start.resume(&at); err != nil {
		return err
	}
	f.log.mostFiles, f.isBehind = at.MostFiles, at.IsBehind
	return f.log.resume(f.start.Records)
}

// list tries again after a failure, since a file that is renamed while its folder is listed causes one.
func (f *folder) list(ctx context.Context) (listed []listing.File, err error) {
	files, err := f.files()
	if err != nil {
		return nil, err
	}
	for range 3 {
		listed, err = files.List(ctx)
		if err == nil {
			break
		}
	}
	if errors.Is(err, listing.ErrNotFound) && !store.IsFailure(err) && f.definition.InCatalog {
		return nil, nil // the table has never been written
	}
	return listed, err
}

// enqueue finds the listed files that have more than has been read.
func (f *folder) enqueue(ctx context.Context, listed []listing.File) (err error) {
	f.unread, err = f.log.match(ctx, listed, f.start)
	slices.SortStableFunc(f.unread, func(a, b *entry) int { return a.Modified.Compare(b.Modified) })
	return err
}

func (f *folder) Close() {
	for _, file := range f.held {
		_ = file.Close() // it was only read
	}
	f.held, f.tails = nil, nil
}

// Next lists the folder only when it has worked through the listing before.
func (f *folder) Next(ctx context.Context) (Batch, error) {
	f.Close()
	if f.start.Once || len(f.unread) > 0 {
		return f.nextBatch(ctx, true)
	}

	began, stamp := f.start.Now(), f.folderStamp(ctx)
	if !f.pace.isDue(began) && stamp == f.stamp {
		return Batch{}, nil
	}
	f.pace, f.stamp = pace{}, stamp
	listed, err := f.list(ctx)
	if err != nil {
		return Batch{Outage: err.Error(), Skewed: f.isBehind}, ctx.Err()
	}
	if err := f.enqueue(ctx, listed); err != nil {
		return Batch{}, err
	}
	batch, err := f.nextBatch(ctx, false)
	if batch.Table == nil {
		f.pace.rest(began, f.start.Now())
	}
	return batch, err
}

// folderStamp changes when a file comes to lie directly in a folder on disk, which is cheaper to see than to list it.
func (f *folder) folderStamp(ctx context.Context) string {
	s, _ := f.host.Stores.Of(f.definition.Location) // a listing reports these errors
	if _, isDisk := s.(store.Disk); !isDisk {
		return ""
	}
	entry, _ := s.Stat(ctx, f.definition.Location)
	return entry.Version
}

// nextBatch takes the oldest of the unread files. Their listing is stale if it was made before this trigger.
func (f *folder) nextBatch(ctx context.Context, isStale bool) (Batch, error) {
	chosen := f.dequeue()
	if err := f.download(ctx, chosen); err != nil {
		return Batch{}, err
	}

	var taken []listing.File
	lag := len(f.unread)
	for i, e := range chosen {
		part, err := f.take(ctx, e, len(chosen)-i+len(f.unread) <= maxHeldFiles)
		if err == nil {
			if part != nil {
				taken = append(taken, listing.File{File: part.Remembering(), Partition: e.partition})
			}
			continue
		}
		if !f.excuses(ctx, e, err) {
			return Batch{}, e.Unreadable(err)
		}
		// The next listing will tell what became of the file. Those after it wait, so as to keep their order.
		if isStale && !f.start.Once {
			lag += len(chosen) - i
			f.unread = nil
			break
		}
	}

	// Had the backlog been one batch, the watermark would have made none of its rows late.
	f.isBehind = lag > 0 && !f.limit.isGiven
	batch := Batch{Moved: f.log.moved, Lag: int64(lag), Skewed: f.isBehind, Ended: f.start.Once && lag == 0}
	f.log.moved = false
	if taken == nil {
		return batch, nil
	}
	return f.withRows(ctx, batch, taken)
}

// dequeue returns as many of the unread files as a batch may have.
func (f *folder) dequeue() []*entry {
	n, bytes := 0, int64(0)
	for _, e := range f.unread {
		bytes += e.Size - e.offset.Read
		if n > 0 && !f.limit.admits(int64(n+1), bytes) {
			break
		}
		n++
	}
	chosen := f.unread[:n]
	f.unread = f.unread[n:]
	return chosen
}

// excuses reports whether a failure to read a file leaves it for the next listing, and does not end the query.
func (f *folder) excuses(ctx context.Context, e *entry, err error) bool {
	switch {
	case ctx.Err() != nil:
		return false
	case store.IsFailure(err):
		return !f.start.Once && e.hasChanged(ctx)
	default:
		return errors.Is(err, errOverwritten) || e.hasChanged(ctx)
	}
}
