package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const stagePrefix = ".matchbook-draft-"

// stage is a hidden folder for files that are not yet whole. Its owner keeps it
// locked, which tells it from one that a dead process left behind.
type stage struct {
	parent, name string
	held         Lock
	made         fs.FileInfo
}

// newStage makes a stage in a folder, and clears away those that were abandoned there.
func newStage(parent string) (*stage, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	outer, err := lockToChange(parent)
	if err != nil {
		return nil, err
	}
	defer outer.Release()
	entries, err := os.ReadDir(parent)
	if err != nil {
		return nil, err
	}
	for _, entry := range slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !isStage(e) }) {
		if held, err := lockIfFree(filepath.Join(parent, entry.Name())); err == nil {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // what stays is tried again next time
			held.Release()
		}
	}
	s := &stage{parent: parent, name: stagePrefix + uuid.NewString()}
	if err := os.Mkdir(s.path(), 0o777); err != nil {
		return nil, err
	}
	s.made, _ = os.Stat(s.path()) // what is not there is the same as nothing
	s.held, err = LockFolder(s.path())
	return s, err
}

func isStage(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), stagePrefix) }

func (s *stage) path(parts ...string) string {
	return filepath.Join(s.parent, s.name, filepath.Join(parts...))
}

var errStageGone = errors.New("it was dropped, renamed or deleted meanwhile")

// check reports an error if the stage has been taken away.
func (s *stage) check() error {
	if found, _ := os.Stat(s.path()); !os.SameFile(s.made, found) {
		return errStageGone
	}
	return nil
}

func (s *stage) remove() {
	defer s.held.Release()
	// The journal of a change that could not be undone still needs the files that were moved here.
	if held, err := lockToRead(s.parent); err == nil {
		held.Release()
		_ = os.RemoveAll(s.path()) // what stays is cleared by a later write
	}
}

// IsEmpty reports whether a folder is absent, or holds nothing but drafts.
func IsEmpty(folder string) bool {
	if held, err := lockToRead(folder); err == nil {
		defer held.Release()
	}
	entries, _ := os.ReadDir(folder)
	return len(slices.DeleteFunc(entries, isStage)) == 0
}

// Delete removes a folder with all that it holds, between one listing of it and the next.
func Delete(folder string) error {
	held, _ := LockFolder(folder) // it need not exist
	defer held.Release()
	return Unwritable(folder, os.RemoveAll(folder))
}

// Move renames a folder, if it exists, to a path at which there is nothing but drafts.
func Move(from, to string) error {
	held, err := lockToChange(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return Unwritable(from, err)
	}
	defer held.Release()
	if info, err := os.Lstat(to); err == nil && info.IsDir() && IsEmpty(to) {
		_ = os.RemoveAll(to) // if it stays, the rename says so
	}
	return Unwritable(to, os.Rename(from, to))
}
