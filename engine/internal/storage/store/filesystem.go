package store

import (
	"cmp"
	"context"

	"matchbook/engine/sqlerr"
)

// FileSystem is a Store whose folders exist in their own right, and can be locked and changed all at once.
// A plain folder can be written as a table only on one of these, since no log says which of its files count.
type FileSystem interface {
	Store
	// MakeFolder makes a folder and those above it, unless they exist.
	MakeFolder(ctx context.Context, path string) error
	// DeleteIfEmpty removes an empty folder or a link, and fails for any other folder.
	DeleteIfEmpty(ctx context.Context, path string) error
	// Rename moves a folder, if it exists, to a path that is free or an empty folder.
	Rename(ctx context.Context, from, to string) error
	// Lock waits until nothing else, in any process, holds a folder. If the context has ended, it only tries.
	Lock(ctx context.Context, folder string) (release func(), err error)
	// LockShared keeps a folder as it is between two changes. The folder need not exist.
	LockShared(ctx context.Context, folder string) (release func(), err error)
	// Stage begins a change to a folder, which it makes if need be.
	Stage(ctx context.Context, folder string) (Stage, error)
}

// Stage holds new files out of sight until they enter its folder together.
type Stage interface {
	Draft
	// Commit moves in the new files and folders, and takes out those that replaced names, all or none.
	// It calls replaced, unless that is nil, while it holds the folder's lock.
	Commit(ctx context.Context, replaced func() ([]string, error)) error
}

// Disk is a FileSystem of this machine's, which has links, permissions, and files that keep their identity.
type Disk interface {
	FileSystem
	Aliased
	// Link makes path lead to a folder.
	Link(folder, path string) error
	// Subfolders returns the names of the folders in one, in any order. It costs far less than List.
	Subfolders(folder string) ([]string, error)
	// Same reports whether two paths lead to one file or folder.
	Same(a, b string) bool
	// HoldsWorkingFolder reports whether this process runs in a folder, or below it.
	HoldsWorkingFolder(folder string) bool
	// MakePrivate takes from others the right to read a file, if that is allowed.
	MakePrivate(path string)
	// ID returns what a file keeps when it is renamed or written to, or "" if its path no longer leads to it.
	ID(file Entry) string
}

// FileSystemOf returns the store of a path as a FileSystem, for a purpose that needs one.
func FileSystemOf(s Store, path, purpose string) (FileSystem, error) {
	if system, ok := s.(FileSystem); ok {
		return system, nil
	}
	return nil, sqlerr.NotImplemented("%s at %s, where several files cannot change at once", purpose, path)
}

// LockShared is FileSystem.LockShared for any store. One without locks has no changes in progress either.
func LockShared(ctx context.Context, s Store, folder string) (release func(), err error) {
	if system, ok := s.(FileSystem); ok {
		return system.LockShared(ctx, folder)
	}
	return func() {}, nil
}

// IsEmpty reports whether a folder is absent, or holds nothing. Its error is a Failure.
func IsEmpty(ctx context.Context, s Store, folder string) (bool, error) {
	if release, err := LockShared(ctx, s, folder); err == nil {
		defer release()
	}
	entries, err := s.List(ctx, folder)
	if IsFailure(err) {
		return false, err
	}
	return len(entries) == 0, ctx.Err() // writing there reports whatever else is wrong
}

// Aliased is a Store in which a file may have several paths, as by links, or by s3:// and s3a://.
type Aliased interface {
	// RealPath returns the one that stands for them all, or "" if it cannot tell.
	RealPath(path string) string
}

// RealPath is Aliased.RealPath for any store and path.
func RealPath(s Store, path string) string {
	if aliased, ok := s.(Aliased); ok {
		return cmp.Or(aliased.RealPath(path), path)
	}
	return path
}

// RealPath is that of the path's own store.
func (r Router) RealPath(path string) string {
	s, _ := r.Of(path) // a path that has no store has no links
	return RealPath(s, path)
}
