// Package local is the store of this machine's files.
//
// What it writes outlasts a loss of power, and several processes may write to one folder.
package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/djherbis/times"

	"matchbook/engine/internal/storage/store"
)

// Store implements store.Disk.
type Store struct{}

var _ store.Disk = Store{}

// Resolve takes file: before a path, and ~ for the home folder. Any other relative path is from the working folder.
func (Store) Resolve(written string) (string, error) {
	path := strings.TrimPrefix(written, "file:")
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(path)
}

// Stat follows links.
func (Store) Stat(_ context.Context, path string) (store.Entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return store.Entry{Path: path}, err
	}
	if info.Mode()&fs.ModeSymlink == 0 {
		return entryOf(path, info), nil
	}
	target, err := os.Stat(path)
	if err != nil {
		return store.Entry{Path: path, IsLink: true}, err
	}
	entry := entryOf(path, target)
	entry.IsLink = true
	return entry, nil
}

var errIrregular = errors.New("it is not a regular file")

func entryOf(path string, info fs.FileInfo) store.Entry {
	entry := store.Entry{
		Path: path, Size: info.Size(), Modified: info.ModTime(), Version: versionOf(info),
		IsFolder: info.IsDir(), Native: info,
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		entry.Err = errIrregular
	}
	return entry
}

// versionOf spells a file's inode, size and times. Checkpoints and statistics store it, so the spelling must stay.
func versionOf(info fs.FileInfo) string {
	// Copying tools keep the time of modification, but cannot set that of the last change to the inode.
	changed := info.ModTime()
	if stamps := times.Get(info); stamps.HasChangeTime() {
		changed = stamps.ChangeTime()
	}
	return fmt.Sprintf("%d:%d:%d:%d", inode(info), info.Size(), info.ModTime().UnixNano(), changed.UnixNano())
}

// List leaves out stages.
func (s Store) List(ctx context.Context, folder string) ([]store.Entry, error) {
	found, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	entries := make([]store.Entry, 0, len(found))
	for _, f := range found {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if isStage(f.Name()) {
			continue
		}
		entry, err := s.Stat(ctx, filepath.Join(folder, f.Name()))
		if err != nil {
			entry.Err = err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// Open implements store.Store.
func (Store) Open(_ context.Context, file store.Entry) (store.Reader, error) {
	if file.Err != nil {
		return nil, file.Err
	}
	handle, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	r := reader{handle, file}
	if err := r.checkVersion(); err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return r, nil
}

// reader looks at its file after each read, since a program may write over it in place.
type reader struct {
	handle *os.File
	listed store.Entry
}

func (r reader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.handle.ReadAt(into, offset)
	if changed := r.checkVersion(); changed != nil {
		return 0, changed
	}
	return n, err
}

func (r reader) Close() error { return r.handle.Close() }

func (r reader) checkVersion() error {
	now, err := r.handle.Stat()
	if err != nil {
		return err
	}
	hasSameBytes := now.Size() == r.listed.Size && now.ModTime().Equal(r.listed.Modified)
	if r.listed.Growing {
		hasSameBytes = now.Size() >= r.listed.Size
	}
	if !hasSameBytes || !isListed(r.listed, now) {
		return store.ErrChanged
	}
	return nil
}

func isListed(listed store.Entry, now fs.FileInfo) bool {
	then, _ := listed.Native.(fs.FileInfo)
	return os.SameFile(then, now)
}

// Delete removes a folder between one listing of it and the next. Of a link, it removes only the link.
func (Store) Delete(ctx context.Context, path string) error {
	if isFolder(path) {
		held, _ := lockFolder(ctx, path, exclusive) // one that cannot be locked has no other user either
		defer held.release()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return os.RemoveAll(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isFolder does not follow links.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
