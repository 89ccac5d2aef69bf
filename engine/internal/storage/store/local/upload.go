package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"matchbook/engine/internal/storage/store"
)

// maxLinks is how many symbolic links in a row Linux follows.
const maxLinks = 40

// upload is one file, written in a stage beside its path. A reader, a failure or a crash
// finds at the path either the old content or the new, whole.
type upload struct {
	*durableFile
	path string
	mode store.Mode
}

// Create implements store.Store.
func (Store) Create(ctx context.Context, path string, mode store.Mode) (_ store.Upload, err error) {
	if mode == store.IfAbsent && exists(path) {
		return nil, fs.ErrExist
	}
	if mode == store.Replace {
		path, err = followLinks(path)
		if err != nil {
			return nil, err
		}
	}
	s, err := newStage(ctx, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	file, err := s.createFor(path, mode)
	if err != nil {
		s.Close()
		return nil, err
	}
	return upload{file, path, mode}, nil
}

// createFor makes the file that will take a path. It is never more open to others than it will be there.
func (s *stage) createFor(path string, mode store.Mode) (*durableFile, error) {
	const name = "whole"
	old, _ := os.Stat(path) // there may be none
	switch {
	case mode == store.ReplacePrivate:
		return s.create(name, 0o600)
	case old == nil:
		return s.create(name, 0o666)
	case !old.Mode().IsRegular():
		return nil, errIrregular
	}
	file, err := s.create(name, 0o600)
	if err == nil {
		copyAccess(file.handle, old)
	}
	return file, err
}

func (u upload) Commit(ctx context.Context) error {
	if err := u.durableFile.Close(); err != nil {
		return err
	}
	whole := u.handle.Name()
	if u.mode != store.IfAbsent {
		return renameDurably(whole, u.path)
	}
	// A rename would replace what has appeared meanwhile. A link does not, but some file systems have none.
	if err := os.Link(whole, u.path); err == nil {
		return syncFolder(u.stage.parent)
	}
	release, err := Store{}.Lock(ctx, u.stage.parent)
	if err != nil {
		return err
	}
	defer release()
	if exists(u.path) {
		return fs.ErrExist
	}
	return renameDurably(whole, u.path)
}

func (u upload) Close() { u.stage.Close() }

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
