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
	// rewriteGrace is how long a file that has shrunk is given to get back the bytes that were read,
	// as when an editor saves it.
	rewriteGrace = time.Second
	// clockTick is how long a file may go on changing without a change to its times.
	clockTick = 20 * time.Millisecond
)

// fileLog has a fileOffset for each file that a stream has met, whether or not it is still there.
type fileLog struct {
	root    string
	offsets []*fileOffset
	moved   bool // an offset has gone to another name or file
}

// entry is a listed file.
type entry struct {
	format.File
	partition listing.Partition
	stat      fileStat
	offset    *fileOffset
	deferred  bool // it is changing, and waits for the next listing
}

func (e *entry) isUnmatched() bool { return e.offset == nil && !e.deferred }

// matchKeys pick what a file may share with its offset, the most telling first. So when
// a log is rotated, its offset follows it and does not stay with the name.
var matchKeys = []func(fileStat) fileStat{
	func(s fileStat) fileStat { return fileStat{Name: s.Name, ID: s.ID} }, // it has grown
	func(s fileStat) fileStat { return fileStat{ID: s.ID} },               // it was renamed
	func(s fileStat) fileStat { return fileStat{Name: s.Name} },           // a copy has taken its place
}

// match gives each listed file its offset, which is a new one if none fits. It leaves out those that are deferred.
func (l *fileLog) match(ctx context.Context, listed []listing.File, start Start) ([]*entry, error) {
	named := map[string]*fileOffset{}
	free := map[*fileOffset]bool{}
	for _, o := range l.offsets {
		named[o.Name] = o
		free[o] = true
	}

	var entries, changed []*entry
	for _, found := range listed {
		f := found.File
		e := &entry{File: f.Head(f.Size), partition: found.Partition, stat: l.stat(f, start.Now())}
		entries = append(entries, e)
		o := named[e.stat.Name]
		if o != nil && o.Stamp != "" && o.Stamp == e.stat.Stamp {
			e.offset = o
			e.stat.ID = o.ID
			o.file = f
			delete(free, o)
			continue
		}
		e.stat.ID = idOf(f)
		isShrunk := o != nil && o.ID == e.stat.ID && f.Size < o.Read
		e.deferred = e.stat.ID == "" || isShrunk && !start.Once && start.Now().Sub(f.Modified).Abs() < rewriteGrace
		changed = append(changed, e)
	}
	if changed == nil {
		return entries, nil
	}

	for _, key := range matchKeys {
		if err := l.matchBy(ctx, key, changed, free); err != nil {
			return nil, err
		}
	}
	l.record(changed, named, free)
	return slices.DeleteFunc(entries, func(e *entry) bool { return e.deferred }), nil
}

func (l *fileLog) stat(f format.File, now time.Time) fileStat {
	stat := fileStat{Name: cmp.Or(strings.TrimPrefix(f.Path, l.root), ".")} // the path may be that of the one file
	if now.Sub(f.Modified).Abs() > clockTick {
		stat.Stamp = f.Version
	}
	return stat
}

// matchBy gives files the free offsets that share a key with them, and fit.
func (l *fileLog) matchBy(
	ctx context.Context, key func(fileStat) fileStat, entries []*entry, free map[*fileOffset]bool,
) error {
	candidates := map[fileStat][]*fileOffset{}
	for _, o := range l.offsets {
		if free[o] {
			candidates[key(o.fileStat)] = append(candidates[key(o.fileStat)], o)
		}
	}

	for _, e := range entries {
		for _, o := range candidates[key(e.stat)] {
			if !e.isUnmatched() || !free[o] {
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
				o.file = e.File
				delete(free, o)
			}
		}
	}
	return nil
}

// hasChanged reports whether the file is no longer as it was listed, which excuses a failure to read it.
func (e *entry) hasChanged(ctx context.Context) bool {
	now, err := e.Store.Stat(ctx, e.Path)
	return err != nil || now.Size < e.Size || idOf(format.File{Entry: now, Store: e.Store}) != e.stat.ID
}

// idOf returns what a file keeps when it is renamed or written to, or "" if its path no longer leads to it.
// Off the disk, a file has only its path.
func idOf(f format.File) string {
	if disk, ok := f.Store.(store.Disk); ok {
		return disk.ID(f.Entry)
	}
	return f.Path
}

// record brings the offsets up to date with the files that are new or have changed.
func (l *fileLog) record(changed []*entry, named map[string]*fileOffset, free map[*fileOffset]bool) {
	taken := map[string]*fileOffset{} // by id
	for _, o := range l.offsets {
		if !free[o] {
			taken[o.ID] = o
		}
	}

	present := map[string]bool{} // ids
	for _, e := range changed {
		// A listing can have a file under both its names while it is renamed. A link is a file of its own.
		if twin := taken[e.stat.ID]; e.isUnmatched() && twin != nil && idOf(twin.file) == "" {
			e.deferred = true
		}
		if e.deferred {
			continue
		}
		if e.offset == nil {
			e.offset = &fileOffset{fileStat: e.stat}
			l.offsets = append(l.offsets, e.offset)
		}
		if former := named[e.stat.Name]; former != nil && former.Name == e.stat.Name && former != e.offset {
			former.Name = ""
		}
		o := e.offset
		l.moved = l.moved || o.Name != e.stat.Name || o.ID != e.stat.ID
		o.fileStat = e.stat
		o.file = e.File
		present[o.ID] = true
	}

	// What was written over cannot come back. Another file that has lost its name may, under a new one.
	isOverwritten := func(o *fileOffset) bool { return free[o] && o.Name == "" && present[o.ID] }
	l.offsets = slices.DeleteFunc(l.offsets, isOverwritten)
}

// migrate takes up format 1, which has only how many bytes were read under each name. The file
// that has a name is taken for the one that was read, unless no record of it ends there.
func (l *fileLog) migrate(
	ctx context.Context, read map[string]int64, listed []listing.File, layout layout, now time.Time,
) error {
	for _, found := range listed {
		f := found.Head(found.Size)
		readTo, known := read[strings.TrimPrefix(f.Path, l.root)]
		if !known {
			continue
		}
		fits, err := layout.endsRecord(ctx, f, readTo)
		if err != nil {
			return f.Unreadable(err)
		}
		if !fits {
			continue
		}
		o := &fileOffset{fileStat: l.stat(f, now), file: f}
		o.ID = idOf(f)
		if err := o.advance(ctx, f, readTo); err != nil {
			return f.Unreadable(err)
		}
		l.offsets = append(l.offsets, o)
	}
	return nil
}
