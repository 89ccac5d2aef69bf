package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Lister finds the data files at a path, by Spark's rules.
type Lister struct {
	Context context.Context
	// Admits picks the files that count.
	Admits func(File) bool
	// Recursive takes the files of all folders, whose names then make no columns.
	Recursive bool
	// InCatalog is set for a stored table, which is its folder's own files and partitions and nothing else there.
	InCatalog bool
	// Base, if set, is the folder below which others name partitions, in the place of the path.
	Base string
	// Guessing is set for FROM 'path', where ** matches any number of folders and no file is left out unremarked.
	Guessing bool
}

// Listing is what a Lister found.
type Listing struct {
	Files []File
	// PassedOver is one of the files or folders, if any, that lie beside the table's and are not read.
	PassedOver string
}

// List returns the data files at an absolute path, which may be a file, a folder or a glob, in order.
func (l Lister) List(path string) (Listing, error) {
	roots, err := l.roots(path)
	if err != nil {
		return Listing{}, File{Path: path}.Unreadable(err)
	}
	w := l.newWalk(path)
	for _, root := range roots {
		if err := w.snapshot(root); err != nil {
			return Listing{}, File{Path: root}.Unreadable(err)
		}
	}
	return w.discover()
}

func (l Lister) roots(path string) ([]string, error) {
	_, err := os.Stat(path)
	switch {
	case err == nil:
		return []string{path}, nil
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case !IsGlob(path):
		return nil, notFound(path)
	}
	matches, err := l.expand(path)
	if err == nil && len(matches) == 0 {
		return nil, notFound(path)
	}
	return matches, err
}

// DataFiles returns the files in some partitions of the table at path, relative to it. It takes no lock.
func (l Lister) DataFiles(path string, partitions []Partition) ([]string, error) {
	w := l.newWalk(path)
	for _, p := range partitions {
		folder := filepath.Join(path, p.String())
		if info, _ := os.Stat(folder); info == nil || !info.IsDir() {
			continue // it was never written
		}
		if err := w.folder(folder, position{root: path, partition: p}); err != nil {
			return nil, File{Path: folder}.Unreadable(err)
		}
	}
	names := make([]string, len(w.found))
	for i, f := range w.found {
		names[i], _ = filepath.Rel(path, f.Path) // it was found there
	}
	return names, nil
}

// walk gathers files from the folders that a path names or matches, which are its roots.
type walk struct {
	Lister
	path       string
	found      []located
	passedOver string
	logs       map[string]*sinkLog // by the folders that were looked up
}

type located struct {
	File
	position
}

// position is where a folder or a file lies.
type position struct {
	root      string
	partition Partition
	base      string // the folder above the first that names a partition
	nested    bool   // a folder that names no partition lies between the root and here
	split     bool   // one lies between two that do
}

func (l Lister) newWalk(path string) *walk {
	return &walk{Lister: l, path: path, logs: map[string]*sinkLog{}}
}

// snapshot lists a root as it is between two changes.
func (w *walk) snapshot(root string) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	at := position{root: root}
	if root == w.path && !info.IsDir() { // a file that is named is read, whatever table it belongs to
		return w.file(root, info, at)
	}
	log, err := w.logFor(root, info)
	if err != nil {
		return err
	}
	first := len(w.found)
	if info.IsDir() {
		err = w.lockedFolder(root)
	} else {
		err = w.file(root, info, at)
	}
	if err != nil || log == nil {
		return err
	}
	w.found = append(w.found[:first], log.committed(w.found[first:])...)
	if root == log.folder {
		return log.checkWhole()
	}
	return nil
}

func (w *walk) lockedFolder(root string) error {
	held, err := lockToRead(root)
	if err != nil {
		return err
	}
	defer held.Release()
	return w.folder(root, position{root: root})
}

func (w *walk) file(path string, info fs.FileInfo, at position) error {
	f := fileOf(path, info)
	if !info.Mode().IsRegular() {
		return f.Unreadable("it is not a regular file")
	}
	if w.Admits(f) {
		w.found = append(w.found, located{f, at})
	}
	return nil
}

func (w *walk) folder(path string, at position) error {
	if err := w.Context.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	if err := refuseLakeTable(path, entries); err != nil {
		return err
	}
	first, partitioned := len(w.found), false
	var deferred []string
	for _, entry := range entries {
		if IsHidden(entry.Name()) {
			continue
		}
		inner := filepath.Join(path, entry.Name())
		info, err := os.Stat(inner)
		if err != nil {
			return err
		}
		value, namesPartition := parseFolder(entry.Name())
		switch {
		case !info.IsDir():
			err = w.file(inner, info, at)
		case w.Recursive:
			err = w.folder(inner, at)
		case namesPartition:
			partitioned = true
			err = w.folder(inner, at.inPartition(path, value))
		case path == at.root:
			deferred = append(deferred, inner)
		default:
			err = w.folder(inner, at.inPlainFolder())
		}
		if err != nil {
			return err
		}
	}
	// The plain folders of a root matter only if they may hold its partitions, or conflict with them.
	if len(deferred) > 0 && (w.InCatalog || !partitioned && len(w.found) > first) {
		w.passedOver = deferred[0]
		return nil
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
	} else if _, continues := parseFolder(filepath.Base(parent)); !continues {
		p.split = true
	}
	p.partition = append(slices.Clip(p.partition), value)
	return p
}

// Settle undoes the change, if any, that a kernel was making to a table when it died.
func Settle(path string) error {
	held, err := lockToRead(path)
	held.Release()
	return Unwritable(path, err)
}
