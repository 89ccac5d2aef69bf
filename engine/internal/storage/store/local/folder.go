package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"matchbook/engine/internal/storage/store"
)

// MakeFolder implements store.FileSystem.
func (Store) MakeFolder(_ context.Context, path string) error { return os.MkdirAll(path, 0o777) }

// DeleteIfEmpty implements store.FileSystem.
func (Store) DeleteIfEmpty(_ context.Context, path string) error { return os.Remove(path) }

// Rename implements store.FileSystem.
func (s Store) Rename(ctx context.Context, from, to string) error {
	release, err := s.Lock(ctx, from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer release()
	if isEmpty, _ := store.IsEmpty(ctx, s, to); isEmpty && isFolder(to) { // but for stages
		_ = os.RemoveAll(to) // if it stays, the rename says so
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// Lock first undoes the change, if any, that a process was making to the folder when it died.
func (Store) Lock(ctx context.Context, folder string) (release func(), err error) {
	held, err := lockFolder(ctx, folder, exclusive)
	if err != nil {
		return nil, err
	}
	if err := rollBack(folder); err != nil {
		held.release()
		return nil, err
	}
	return held.release, nil
}

// LockShared also undoes such a change.
func (s Store) LockShared(ctx context.Context, folder string) (release func(), err error) {
	held, err := lockFolder(ctx, folder, shared)
	if err != nil && ctx.Err() != nil { // otherwise, a folder that cannot be locked has no writer either
		return nil, ctx.Err()
	}
	if !exists(filepath.Join(folder, journalName)) {
		return held.release, nil
	}
	held.release()
	return s.Lock(ctx, folder)
}
