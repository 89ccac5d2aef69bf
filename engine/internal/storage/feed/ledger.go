package feed

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/listing"
)

const (
	// rewriting is how long a file that has shrunk is given to get back the bytes that were read, as when an editor saves it.
	rewriting = time.Second
	// clockTick is how long a file may go on changing without a change to its times.
	clockTick = 20 * time.Millisecond
)

// ledger has a bookmark for each file that a stream has met, whether or not it is still there.
type ledger struct {
	root      string
	bookmarks []*bookmark
	moved     bool // a bookmark has gone to another name or file
}

// entry is a listed file.
type entry struct {
	format.File
	partition listing.Partition
	seen      sighting
	bookmark  *bookmark
	deferred  bool // it is changing, and waits for the next listing
}

func (e *entry) isOpen() bool { return e.bookmark == nil && !e.deferred }

// clues pick what a file may share with its bookmark, the most telling first. So when
// a log is rotated, its bookmark follows it and does not stay with the name.
var clues = []func(sighting) sighting{
	func(s sighting) sighting { return sighting{Name: s.Name, ID: s.ID} }, // it has grown
	func(s sighting) sighting { return sighting{ID: s.ID} },               // it was renamed
	func(s sighting) sighting { return sighting{Name: s.Name} },           // a copy has taken its place
}

// match gives each listed file its bookmark, which is a new one if none fits. It leaves out those that are deferred.
func (l *ledger) match(ctx context.Context, listed []listing.File, start Start) ([]*entry, error) {
	named := map[string]*bookmark{}
	free := map[*bookmark]bool{}
	for _, b := range l.bookmarks {
		named[b.Name], free[b] = b, true
	}
	var entries, changed []*entry
	for _, found := range listed {
		f := found.File
		e := &entry{File: f.Head(f.Size), partition: found.Partition, seen: l.sight(f, start.Now())}
		entries = append(entries, e)
		b := named[e.seen.Name]
		if b != nil && b.Stamp != "" && b.Stamp == e.seen.Stamp {
			e.bookmark, e.seen.ID, b.file = b, b.ID, f
			delete(free, b)
			continue
		}
		e.seen.ID = idOf(f)
		isShrunk := b != nil && b.ID == e.seen.ID && f.Size < b.Read
		e.deferred = e.seen.ID == "" || isShrunk && !start.Once && start.Now().Sub(f.Modified).Abs() < rewriting
		changed = append(changed, e)
	}
	if changed == nil {
		return entries, nil
	}
	for _, clue := range clues {
		if err := l.matchBy(ctx, clue, changed, free); err != nil {
			return nil, err
		}
	}
	l.record(changed, named, free)
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.deferred }), nil
}

func (l *ledger) sight(f format.File, now time.Time) sighting {
	seen := sighting{Name: cmp.Or(strings.TrimPrefix(f.Path, l.root), ".")} // the path may be that of the one file
	if now.Sub(f.Modified).Abs() > clockTick {
		seen.Stamp = f.Version
	}
	return seen
}

// matchBy gives files the free bookmarks that share a clue with them, and fit.
func (l *ledger) matchBy(ctx context.Context, clue func(sighting) sighting, entries []*entry, free map[*bookmark]bool) error {
	candidates := map[sighting][]*bookmark{}
	for _, b := range l.bookmarks {
		if free[b] {
			candidates[clue(b.sighting)] = append(candidates[clue(b.sighting)], b)
		}
	}
	for _, e := range entries {
		for _, b := range candidates[clue(e.seen)] {
			if !e.isOpen() || !free[b] {
				continue
			}
			fits, err := b.fits(ctx, e.File, e.seen)
			switch {
			case err != nil && e.hasChanged(ctx):
				e.deferred = true
			case err != nil:
				return e.Unreadable(err)
			case fits:
				e.bookmark, b.file = b, e.File
				delete(free, b)
			}
		}
	}
	return nil
}

// hasChanged reports whether the file is no longer as it was listed, which excuses a failure to read it.
func (e *entry) hasChanged(ctx context.Context) bool {
	now, err := e.Store.Stat(ctx, e.Path)
	return err != nil || now.Size < e.Size || idOf(format.File{Entry: now, Store: e.Store}) != e.seen.ID
}

// idOf returns what a file keeps when it is renamed or written to, or "" if its path no longer leads to it.
// Off the disk, a file has only its path.
func idOf(f format.File) string {
	if disk, ok := f.Store.(store.Disk); ok {
		return disk.ID(f.Entry)
	}
	return f.Path
}

// record brings the bookmarks up to date with the files that are new or have changed.
func (l *ledger) record(changed []*entry, named map[string]*bookmark, free map[*bookmark]bool) {
	taken := map[string]*bookmark{} // by id
	for _, b := range l.bookmarks {
		if !free[b] {
			taken[b.ID] = b
		}
	}
	present := map[string]bool{} // ids
	for _, e := range changed {
		// A listing can have a file under both its names while it is renamed. A link is a file of its own.
		if twin := taken[e.seen.ID]; e.isOpen() && twin != nil && idOf(twin.file) == "" {
			e.deferred = true
		}
		if e.deferred {
			continue
		}
		if e.bookmark == nil {
			e.bookmark = &bookmark{sighting: e.seen}
			l.bookmarks = append(l.bookmarks, e.bookmark)
		}
		if former := named[e.seen.Name]; former != nil && former.Name == e.seen.Name && former != e.bookmark {
			former.Name = ""
		}
		b := e.bookmark
		l.moved = l.moved || b.Name != e.seen.Name || b.ID != e.seen.ID
		b.sighting, b.file = e.seen, e.File
		present[b.ID] = true
	}
	// What was written over cannot come back. Another file that has lost its name may, under a new one.
	l.bookmarks = slices.DeleteFunc(l.bookmarks, func(b *bookmark) bool { return free[b] && b.Name == "" && present[b.ID] })
}

// migrate takes up format 1, which has only how many bytes were read under each name. The file
// that has a name is taken for the one that was read, unless no record of it ends there.
func (l *ledger) migrate(ctx context.Context, read map[string]int64, listed []listing.File, layout layout, now time.Time) error {
	for _, found := range listed {
		f := found.Head(found.Size)
		offset, known := read[strings.TrimPrefix(f.Path, l.root)]
		if !known {
			continue
		}
		fits, err := layout.endsRecord(ctx, f, offset)
		if err != nil {
			return f.Unreadable(err)
		}
		if !fits {
			continue
		}
		b := &bookmark{sighting: l.sight(f, now), file: f}
		b.ID = idOf(f)
		if err := b.advance(ctx, f, offset); err != nil {
			return f.Unreadable(err)
		}
		l.bookmarks = append(l.bookmarks, b)
	}
	return nil
}
