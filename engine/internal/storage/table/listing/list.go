// Package listing finds the data files at a path, and the partitions that their folders name, by Spark's rules.
package listing

import (
	"context"
	"errors"
	"io/fs"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
)

// File is a data file of a table.
type File struct {
	format.File
	// Partition is the column=value folders between the table's path and the file.
	Partition Partition
}

// Lister says which files count.
type Lister struct {
	Store  store.Store
	Admits func(format.File) bool
	// Recursive takes the files of all folders, whose names then make no columns.
	Recursive bool
	// InCatalog is set for a stored table, which is its folder's own files and partitions and nothing else there.
	InCatalog bool
	// IsAlone is set for a partition that a catalog names. The folders above it are not searched for a log.
	IsAlone bool
	// Base, if set, is the folder below which others name partitions, in the place of the path.
	Base string
	// Detecting is set for FROM 'path', where ** matches any number of folders and no file is left out unremarked.
	Detecting bool
}

// Listing is what a Lister found.
type Listing struct {
	Files []File
	// PassedOver is one of the files or folders, if any, that lie beside the table's and are not read.
	PassedOver string
}

// List returns the data files at some paths, each of which may be a file, a folder or a glob, in order.
func (l Lister) List(ctx context.Context, paths ...string) (Listing, error) {
	w := l.newWalk(ctx, paths[0])
	for number, path := range paths {
		w.path, w.number = path, number
		if err := w.gather(); err != nil {
			return Listing{}, err
		}
	}
	if err := w.remote.outage(); err != nil {
		return Listing{}, err
	}
	return w.discover()
}

// gather finds the files at the current path.
func (w *walk) gather() error {
	roots, err := w.roots()
	if err != nil {
		return store.Unreadable(w.path, err)
	}
	for _, root := range roots {
		if err := w.root(root); err != nil {
			return store.Unreadable(root.Path, err)
		}
	}
	return nil
}

// roots returns the files and folders that the path names or matches.
func (w *walk) roots() ([]store.Entry, error) {
	named, err := w.stat(w.path)
	switch {
	case err == nil:
		return []store.Entry{named}, nil
	case errors.Is(err, fs.ErrPermission), store.IsFailure(err), w.ctx.Err() != nil:
		return nil, err
	case !w.isGlob(w.path):
		return nil, w.notFound(w.path)
	}
	matches, err := w.expand(w.path)
	if err == nil && len(matches) == 0 {
		return nil, w.notFound(w.path)
	}
	return matches, err
}

// DataFiles returns the names of the files in some partitions of the table at path. It takes no lock.
func (l Lister) DataFiles(ctx context.Context, path string, partitions []Partition) ([]string, error) {
	w := l.newWalk(ctx, path)
	for _, p := range partitions {
		folder := store.Join(path, p.String())
		if entry, _ := w.stat(folder); !entry.IsFolder {
			continue // it was never written
		}
		if err := w.folder(folder, position{root: path, partition: p}); err != nil {
			return nil, store.Unreadable(folder, err)
		}
	}
	names := make([]string, len(w.found))
	for i, f := range w.found {
		names[i], _ = store.Rel(path, f.Path) // it was found there
	}
	if err := w.remote.outage(); err != nil {
		return nil, err
	}
	return names, ctx.Err()
}
