package local

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store"
)

const (
	stagePrefix = ".matchbook-draft-"
	// newFiles is the folder of a stage that mirrors the one to be changed.
	newFiles = "new"
)

// stage is a hidden folder for files that are not yet whole. Its owner keeps it
// locked, which tells it from one that a dead process left behind.
type stage struct {
	parent, name string
	held         folderLock
	made         fs.FileInfo
	open         sync.Map // of *durableFile, so that an abandoned stage can close them
}

// Stage implements store.FileSystem.
func (Store) Stage(ctx context.Context, folder string) (store.Stage, error) {
	return newStage(ctx, folder)
}

func newStage(ctx context.Context, parent string) (*stage, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	release, err := Store{}.Lock(ctx, parent)
	if err != nil {
		return nil, err
	}
	defer release()
	if err := removeAbandonedStages(parent); err != nil {
		return nil, err
	}
	s := &stage{parent: parent, name: stagePrefix + uuid.NewString()}
	if err := os.Mkdir(s.path(), 0o777); err != nil {
		return nil, err
	}
	s.made, _ = os.Stat(s.path()) // what is not there is the same as nothing
	s.held, err = lockFolder(ctx, s.path(), exclusive)
	return s, err
}

func removeAbandonedStages(folder string) error {
	names, err := Store{}.Subfolders(folder)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !isStage(name) {
			continue
		}
		path := filepath.Join(folder, name)
		if held, err := lock(path, exclusive|atOnce); err == nil {
			_ = os.RemoveAll(path) // what stays is tried again next time
			held.release()
		}
	}
	return nil
}

func isStage(name string) bool { return strings.HasPrefix(name, stagePrefix) }

func (s *stage) path(parts ...string) string {
	return filepath.Join(s.parent, s.name, filepath.Join(parts...))
}

// checkPresent reports an error if the stage has been taken away.
func (s *stage) checkPresent() error {
	found, _ := os.Stat(s.path())
	if !os.SameFile(s.made, found) {
		return store.ErrStageGone
	}
	return nil
}

func (s *stage) MakeFolder(name string) error {
	if err := s.checkPresent(); err != nil { // or this would bring back a table's folder
		return err
	}
	return os.MkdirAll(s.path(newFiles, name), 0o777)
}

func (s *stage) Create(name string) (store.StagedFile, error) {
	if err := s.MakeFolder(filepath.Dir(name)); err != nil {
		return nil, err
	}
	return s.create(filepath.Join(newFiles, name), 0o666)
}

func (s *stage) Close() {
	defer s.held.release()
	for file := range s.open.Range {
		_ = file.(*durableFile).handle.Close() // about to be deleted
	}
	// The journal of a change that could not be undone still needs the files that were moved here.
	release, err := Store{}.LockShared(context.Background(), s.parent)
	if err != nil {
		return
	}
	release()
	_ = os.RemoveAll(s.path()) // what stays is cleared by a later write
}
