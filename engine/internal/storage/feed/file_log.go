package feed

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/listing"
)

const (
	// rewriteGrace is how long a file that has shrunk is given to get back the bytes that were read,
	// as when an editor saves it.
	rewriteGrace = time.Second
	// clockTick is how long a file may go on changing without a change to its times.
	clockTick = 20 * time.Millisecond

	// A file that is gone may come back, so it is remembered for at least goneGrace. After that the log keeps the
	// last to go: as many as were ever listed at once, for a folder that is unmounted, and spareGoneFiles more.
	goneGrace      = time.Minute
	spareGoneFiles = 1000
)

// fileLog has a fileOffset for each file of a stream that is still there, and for some that are gone.
type fileLog struct {
	root      string
	offsets   []*fileOffset
	named     map[string]*fileOffset
	listings  int
	mostFiles int  // in one listing
	moved     bool // an offset has gone to another name or file

	changed    map[int64]*fileOffset // since the last checkpoint, by number; nil for one that is forgotten
	nextNumber int64
}

func newFileLog(root string) *fileLog {
	return &fileLog{root: root, named: map[string]*fileOffset{}, changed: map[int64]*fileOffset{}}
}

func (l *fileLog) add(o *fileOffset) {
	o.number = l.nextNumber
	l.nextNumber++
	l.offsets = append(l.offsets, o)
	if o.Name != "" {
		l.named[o.Name] = o
	}
}

// rename gives an offset a name, or none, which any other then loses.
func (l *fileLog) rename(o *fileOffset, name string) {
	if former := l.named[name]; former != nil && former != o {
		former.Name = ""
		l.touch(former)
	}
	delete(l.named, o.Name)
	o.Name = name
	if name != "" {
		l.named[name] = o
	}
}

func (l *fileLog) remove(isRemoved func(*fileOffset) bool) {
	l.offsets = slices.DeleteFunc(l.offsets, func(o *fileOffset) bool {
		if !isRemoved(o) {
			return false
		}
		l.rename(o, "")
		l.forget(o)
		return true
	})
}

// advance notes that a file has been read up to an offset.
func (l *fileLog) advance(ctx context.Context, o *fileOffset, f format.File, to int64) error {
	err := o.advance(ctx, f, to)
	l.touch(o)
	return err
}

// isFree reports whether no file of the current listing has an offset yet.
func (l *fileLog) isFree(o *fileOffset) bool { return o.listedIn != l.listings }

// claim gives an offset to a file of the current listing.
func (l *fileLog) claim(o *fileOffset, f format.File) {
	o.listedIn = l.listings
	o.file = f
	if o.Gone != 0 {
		o.Gone = 0
		l.touch(o)
	}
}

// entry is a listed file.
type entry struct {
	format.File
	partition listing.Partition
	stat      fileStat
	offset    *fileOffset
	deferred  bool // it is changing, and waits for the next listing

	downloaded io.ReaderAt // a copy of an object, for its batch
	failure    error       // to download it
}

func isObject(f format.File) bool {
	_, isRemote := f.Store.(store.Remote)
	return isRemote
}

func (e *entry) isUnmatched() bool { return e.offset == nil && !e.deferred }

// matchKeys pick what a file may share with its offset, the most telling first. So when
// a log is rotated, its offset follows it and does not stay with the name.
var matchKeys = []func(fileStat) fileStat{
	func(s fileStat) fileStat { return fileStat{Name: s.Name, ID: s.ID} }, // it has grown
	func(s fileStat) fileStat { return fileStat{ID: s.ID} },               // it was renamed
	func(s fileStat) fileStat { return fileStat{Name: s.Name} },           // a copy has taken its place
}

// match gives each listed file its offset, which is a new one if none fits.
// It returns those that have more than was read, and are not deferred.
func (l *fileLog) match(ctx context.Context, listed []listing.File, start Start) ([]*entry, error) {
	l.listings++
	l.mostFiles = max(l.mostFiles, len(listed))
	now := start.Now()

	var entries, changed []*entry
	for _, f := range listed {
		stat := l.stat(f.File, now)
		o := l.named[stat.Name]
		isSame := o != nil && o.Stamp != 0 && o.Stamp == stat.Stamp
		if isSame {
			l.claim(o, f.File)
		}
		if isSame && f.Size <= o.Read {
			continue
		}

		e := &entry{File: f.Head(f.Size), partition: f.Partition, stat: stat}
		entries = append(entries, e)
		if isSame {
			e.offset, e.stat.ID = o, o.ID
			continue
		}
		e.stat.ID = idOf(f.File)
		isShrunk := o != nil && o.ID == e.stat.ID && f.Size < o.Read
		e.deferred = e.stat.ID == 0 || isShrunk && !start.Once && now.Sub(f.Modified).Abs() < rewriteGrace
		changed = append(changed, e)
	}

	known := l.nextNumber
	if err := l.matchChanged(ctx, changed); err != nil {
		return nil, err
	}
	gone := l.markGone(now)
	if l.nextNumber > known { // the log grows only now, and a folder that is merely away forgets nothing
		l.forgetOldest(gone, now)
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.deferred || e.Size <= e.offset.Read }), nil
}

func (l *fileLog) matchChanged(ctx context.Context, changed []*entry) error {
	if changed == nil {
		return nil
	}
	for _, key := range matchKeys {
		if err := l.matchBy(ctx, key, changed); err != nil {
			return err
		}
	}
	l.record(changed)
	return nil
}

// markGone returns the offsets that the current listing has no file for.
func (l *fileLog) markGone(now time.Time) []*fileOffset {
	l.remove(func(o *fileOffset) bool { return l.isFree(o) && o.Read == 0 })
	gone := slice.Keep(l.offsets, l.isFree)
	for _, o := range gone {
		if o.Gone == 0 {
			o.Gone = now.Unix()
			l.touch(o)
		}
	}
	return gone
}

func (l *fileLog) forgetOldest(gone []*fileOffset, now time.Time) {
	excess := len(gone) - l.mostFiles - spareGoneFiles
	if excess <= 0 {
		return
	}
	slices.SortStableFunc(gone, func(a, b *fileOffset) int { return cmp.Compare(a.Gone, b.Gone) })
	expired := map[*fileOffset]bool{}
	for _, o := range gone[:excess] {
		expired[o] = now.Sub(time.Unix(o.Gone+1, 0)) >= goneGrace
	}
	l.remove(func(o *fileOffset) bool { return expired[o] })
}

func (l *fileLog) stat(f format.File, now time.Time) fileStat {
	stat := fileStat{Name: cmp.Or(strings.TrimPrefix(f.Path, l.root), ".")} // the path may be that of the one file
	if isObject(f) || now.Sub(f.Modified).Abs() > clockTick {
		stat.Stamp = digestOf(f.Version)
	}
	return stat
}

// matchBy gives files the free offsets that share a key with them, and fit.
func (l *fileLog) matchBy(ctx context.Context, key func(fileStat) fileStat, entries []*entry) error {
	candidates := map[fileStat][]*fileOffset{}
	for _, o := range l.offsets {
		if l.isFree(o) {
			candidates[key(o.fileStat)] = append(candidates[key(o.fileStat)], o)
		}
	}

	for _, e := range entries {
		for _, o := range candidates[key(e.stat)] {
			if !e.isUnmatched() || !l.isFree(o) {
				continue
			}
			fits, err := o.fits(ctx, e.File, e.stat)
			switch {
			case err != nil && e.hasChanged(ctx):
				e.deferred = true
			case err != nil:
				return e.Unreadable(err)
			case fits:
				e.offset = o
				l.claim(o, e.File)
			}
		}
	}
	return nil
}

// hasChanged reports whether the file is no longer as it was listed, which excuses a failure to read it.
func (e *entry) hasChanged(ctx context.Context) bool {
	now, err := e.Store.Stat(ctx, e.Path)
	if isObject(e.File) {
		return err != nil || now.Version != e.Version
	}
	return err != nil || now.Size < e.Size || idOf(format.File{Entry: now, Store: e.Store}) != e.stat.ID
}

// idOf returns what a file keeps when it is renamed or written to, or zero if its path no longer leads to it.
// Off the disk, a file has only its path.
func idOf(f format.File) digest {
	if disk, ok := f.Store.(store.Disk); ok {
		return digestOf(disk.ID(f.Entry))
	}
	return digestOf(f.Path)
}

// record brings the offsets up to date with the files that are new or have changed.
func (l *fileLog) record(changed []*entry) {
	taken := map[digest]*fileOffset{} // by id
	for _, o := range l.offsets {
		if !l.isFree(o) {
			taken[o.ID] = o
		}
	}

	present := map[digest]bool{} // ids
	for _, e := range changed {
		// A listing can have a file under both its names while it is renamed. A link is a file of its own.
		if twin := taken[e.stat.ID]; e.isUnmatched() && twin != nil && idOf(twin.file) == 0 {
			e.deferred = true
		}
		if e.deferred {
			continue
		}
		if e.offset == nil {
			e.offset = &fileOffset{}
			l.add(e.offset)
		}
		o := e.offset
		l.moved = l.moved || o.Read > 0 && (o.Name != e.stat.Name || o.ID != e.stat.ID)
		l.rename(o, e.stat.Name)
		o.fileStat = e.stat
		l.claim(o, e.File)
		l.touch(o)
		present[o.ID] = true
	}

	// What was written over cannot come back. Another file that has lost its name may, under a new one.
	l.remove(func(o *fileOffset) bool { return l.isFree(o) && o.Name == "" && present[o.ID] })
}
