package local

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/djherbis/times"

	"matchbook/engine/internal/storage/store"
)

// Link implements store.Disk.
func (Store) Link(folder, path string) error { return os.Symlink(folder, path) }

// RealPath implements store.Disk.
func (Store) RealPath(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // empty after an error
	return resolved
}

// Subfolders implements store.Disk.
func (Store) Subfolders(folder string) (names []string, err error) {
	if lacksSubfolders(folder) {
		return nil, nil
	}
	handle, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer handle.Close()

	entries, err := handle.ReadDir(-1)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Same implements store.Disk.
func (Store) Same(a, b string) bool {
	first, _ := os.Stat(a) // what is not there is the same as nothing
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// HoldsWorkingFolder implements store.Disk.
func (s Store) HoldsWorkingFolder(folder string) bool {
	here, _ := os.Getwd() // if it is gone, nothing holds it
	path := s.RealPath(here)
	for !s.Same(path, folder) {
		if path == filepath.Dir(path) {
			return false
		}
		path = filepath.Dir(path)
	}
	return true
}

// MakePrivate implements store.Disk.
func (Store) MakePrivate(path string) {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(path, 0o600) // only its owner can
	}
}

// ID has the time of birth, since a deleted file's inode soon goes to another.
// It lacks the device's number, which would not outlast a restart.
func (Store) ID(file store.Entry) string {
	stamps, err := times.Stat(file.Path)
	if err != nil {
		return ""
	}
	now, err := os.Stat(file.Path)
	if err != nil || !isListed(file, now) {
		return ""
	}
	var born int64
	if stamps.HasBirthTime() {
		born = stamps.BirthTime().UnixNano()
	}
	return fmt.Sprintf("%d:%d", inode(now), born)
}
