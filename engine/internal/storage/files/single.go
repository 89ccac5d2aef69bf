package files

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"matchbook/engine/sqlerr"
)

// maxLinks is how many symbolic links in a row Linux follows.
const maxLinks = 40

// ErrExists is the class of the error for a path that is taken.
var ErrExists = &sqlerr.Error{Class: "PATH_ALREADY_EXISTS"}

// Create makes a file of what write gives. It appears only once it is whole, and only if nothing has the name by then.
func Create(path string, write func(io.Writer) error) error {
	taken := sqlerr.New(ErrExists.Class, "%s already exists.", path)
	if exists(path) {
		return taken
	}
	s, err := newStage(filepath.Dir(path))
	if err != nil {
		return Unwritable(path, err)
	}
	defer s.remove()
	whole, err := s.write(nil, write)
	if err != nil {
		return Unwritable(path, err)
	}
	// A rename would replace what has appeared meanwhile. A link does not, but some file systems have none.
	switch {
	case os.Link(whole, path) == nil:
		return Unwritable(path, syncFolder(s.parent))
	case exists(path):
		return taken
	default:
		return Unwritable(path, renameDurably(whole, path))
	}
}

// Replace makes what write gives the content of a file in one step, so that a reader, a failure or a crash
// finds either the old content or the new, whole. The file keeps its permissions, and a link leads to it still.
func Replace(path string, write func(io.Writer) error) error {
	target, err := followLinks(path)
	if err != nil {
		return Unwritable(path, err)
	}
	s, err := newStage(filepath.Dir(target))
	if err != nil {
		return Unwritable(path, err)
	}
	defer s.remove()
	return Unwritable(path, s.replace(target, write))
}

// ReplacePrivately is Replace for content that the file's owner alone may read.
func ReplacePrivately(path string, write func(io.Writer) error) error {
	s, err := newStage(filepath.Dir(path))
	if err != nil {
		return Unwritable(path, err)
	}
	defer s.remove()
	if err := os.Chmod(s.path(), 0o700); err != nil { // so that nobody opens the file before it is private
		return Unwritable(path, err)
	}
	whole, err := s.write(nil, write)
	if err != nil {
		return Unwritable(path, err)
	}
	if err := os.Chmod(whole, 0o600); err != nil {
		return Unwritable(path, err)
	}
	return Unwritable(path, renameDurably(whole, path))
}

// followLinks returns the path that a link leads to, even if nothing is there.
func followLinks(path string) (string, error) {
	for range maxLinks {
		if info, _ := os.Lstat(path); info == nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			folder, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return "", errors.New("its links go round in a circle")
}

func (s *stage) replace(path string, write func(io.Writer) error) error {
	old, _ := os.Stat(path) // there may be none
	if old != nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	whole, err := s.write(old, write)
	if err != nil {
		return err
	}
	return renameDurably(whole, path)
}

// write makes a file in the stage, which is no more open to others than its model, if it has one.
func (s *stage) write(model fs.FileInfo, write func(io.Writer) error) (path string, err error) {
	mode := fs.FileMode(0o666)
	if model != nil {
		mode = 0o600
	}
	handle, err := os.OpenFile(s.path("whole"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return "", err
	}
	if model != nil {
		copyAccess(handle, model)
	}
	buffer := bufio.NewWriterSize(handle, 1<<16)
	if err := write(buffer); err != nil {
		_ = handle.Close() // about to be deleted
		return "", err
	}
	return handle.Name(), finishFile(handle, buffer)
}

// finishFile has what was written outlast a loss of power, and closes the file in any case.
func finishFile(handle *os.File, buffer *bufio.Writer) error {
	err := buffer.Flush()
	if err == nil {
		err = handle.Sync()
	}
	return errors.Join(err, handle.Close())
}
