package listing

import (
	"context"
	"slices"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
)

// walk gathers files from the folders that a path names or matches, which are its roots.
type walk struct {
	Lister
	explorer
	path       string
	number     int // of that path, among those that are listed together
	found      []located
	passedOver string
	logs       map[string]*sinkLog // by the folders that were looked up
}

type located struct {
	format.File
	position
}

// position is where a folder or a file lies.
type position struct {
	root      string
	number    int // of the path that led to the root
	partition Partition
	base      string // the folder above the first that names a partition
	nested    bool   // a folder that names no partition lies between the root and here
	split     bool   // one lies between two that do
}

func (l Lister) newWalk(ctx context.Context, path string) *walk {
	return &walk{Lister: l, explorer: newExplorer(ctx, l.Store), path: path, logs: map[string]*sinkLog{}}
}

// root lists a root as it is between two changes.
func (w *walk) root(root store.Entry) error {
	at := position{root: root.Path, number: w.number}
	if root.Path == w.path && !root.IsFolder { // a file that is named is read, whatever table it belongs to
		return w.file(root, at)
	}
	if root.IsFolder {
		release, err := store.LockShared(w.ctx, w.Store, root.Path)
		if err != nil {
			return err
		}
		defer release()
		if w.remote == nil {
			delete(w.listed, root.Path) // a glob looks without a lock
		}
	}
	if w.IsAlone && root.IsFolder {
		return w.folder(root.Path, at)
	}
	log, err := w.logFor(root)
	if err != nil {
		return err
	}
	first := len(w.found)
	if root.IsFolder {
		err = w.folder(root.Path, at)
	} else {
		err = w.file(root, at)
	}
	if err != nil || log == nil {
		return err
	}
	w.found = append(w.found[:first], log.committed(w.found[first:])...)
	if root.Path == log.folder {
		return w.checkWhole(log)
	}
	return nil
}

func (w *walk) file(entry store.Entry, at position) error {
	f := format.File{Entry: entry, Store: w.Store}
	if entry.Err != nil {
		return f.Unreadable(entry.Err)
	}
	if w.Admits(f) {
		w.found = append(w.found, located{f, at})
	}
	return nil
}

func (w *walk) folder(path string, at position) error {
	entries, err := w.list(path)
	if err != nil {
		return err
	}
	if err := w.refuseLakeTable(path, entries); err != nil {
		return err
	}
	isFollowed := func(name string) bool {
		_, namesPartition := parseFolder(name)
		return !IsHidden(name) && (w.Recursive || namesPartition || path != at.root)
	}
	if err := w.listAhead(path, entries, isFollowed); err != nil {
		return err
	}

	first := len(w.found)
	isPartitioned := false
	var deferred []string
	for _, entry := range entries {
		if IsHidden(entry.Name()) {
			continue
		}
		value, namesPartition := parseFolder(entry.Name())
		switch {
		case !entry.IsFolder:
			err = w.file(entry, at)
		case w.Recursive:
			err = w.folder(entry.Path, at)
		case namesPartition:
			isPartitioned = true
			err = w.folder(entry.Path, at.inPartition(path, value))
		case path == at.root:
			deferred = append(deferred, entry.Path)
		default:
			err = w.folder(entry.Path, at.inPlainFolder())
		}
		if err != nil {
			return err
		}
	}
	// The plain folders of a root matter only if they may hold its partitions, or conflict with them.
	if len(deferred) > 0 && (w.InCatalog || !isPartitioned && len(w.found) > first) {
		w.passedOver = deferred[0]
		return nil
	}
	if err := w.listAhead(path, entries, func(name string) bool { return !IsHidden(name) }); err != nil {
		return err
	}
	for _, inner := range deferred {
		if err := w.folder(inner, at.inPlainFolder()); err != nil {
			return err
		}
	}
	return nil
}

func (p position) inPlainFolder() position {
	p.nested = true
	return p
}

func (p position) inPartition(parent string, value PartitionValue) position {
	if p.partition == nil {
		p.base = parent
	} else if _, continues := parseFolder(store.Base(parent)); !continues {
		p.split = true
	}
	p.partition = append(slices.Clip(p.partition), value)
	return p
}
