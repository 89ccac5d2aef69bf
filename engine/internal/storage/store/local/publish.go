package local

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

func (s *stage) Publish(ctx context.Context) error {
	if err := s.MakeFolder("."); err != nil {
		return err
	}
	release, err := Store{}.LockShared(ctx, s.parent) // so that it is not dropped or renamed meanwhile
	if err != nil {
		return err
	}
	defer release()
	if err := s.checkPresent(); err != nil {
		return err
	}

	var folders []string
	var moves []move
	err = fs.WalkDir(os.DirFS(s.path(newFiles)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			moves = append(moves, move{filepath.Join(s.name, newFiles, name), name})
			return nil
		}
		folders = append(folders, filepath.Join(s.parent, name))
		return os.MkdirAll(filepath.Join(s.parent, name), 0o777)
	})
	if err != nil {
		return err
	}
	if err := s.renameAll(moves); err != nil {
		return err
	}
	return syncParents(folders[1:])
}

// syncParents makes new folders outlast a loss of power.
func syncParents(folders []string) error {
	synced := map[string]bool{}
	for _, folder := range folders {
		parent := filepath.Dir(folder)
		if synced[parent] {
			continue
		}
		synced[parent] = true
		if err := syncFolder(parent); err != nil {
			return err
		}
	}
	return nil
}
