package memory

import (
	"bytes"
	"context"
	"errors"
	"io/fs"

	"matchbook/engine/internal/storage/store"
)

var errNotEmpty = errors.New("the folder is not empty")

// MakeFolder implements store.FileSystem.
func (s *Store) MakeFolder(_ context.Context, path string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, err := s.root.makeFolders(split(path))
	return err
}

// DeleteIfEmpty implements store.FileSystem.
func (s *Store) DeleteIfEmpty(_ context.Context, path string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !isVacant(s.root.find(path)) {
		return errNotEmpty
	}
	s.root.remove(path)
	return nil
}

func isVacant(n *node) bool { return n == nil || n.isFolder() && len(n.children) == 0 }

// Rename implements store.FileSystem.
func (s *Store) Rename(_ context.Context, from, to string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	moved := s.root.find(from)
	if moved == nil {
		return nil
	}
	if !isVacant(s.root.find(to)) {
		return errNotEmpty
	}
	if err := s.root.put(to, moved); err != nil {
		return err
	}
	s.root.remove(from)
	return nil
}

// Lock implements store.FileSystem.
func (s *Store) Lock(ctx context.Context, folder string) (release func(), err error) {
	n := s.find(folder)
	if n == nil {
		return nil, fs.ErrNotExist
	}
	if n.lock.TryLock() {
		return n.lock.Unlock, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	n.lock.Lock()
	return n.lock.Unlock, nil
}

// LockShared implements store.FileSystem.
func (s *Store) LockShared(_ context.Context, folder string) (release func(), err error) {
	n := s.find(folder)
	if n == nil {
		return func() {}, nil
	}
	n.lock.RLock()
	return n.lock.RUnlock, nil
}

// Stage implements store.FileSystem.
func (s *Store) Stage(_ context.Context, folder string) (store.Stage, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	target, err := s.root.makeFolders(split(folder))
	return &stage{store: s, path: folder, target: target, added: newFolder()}, err
}

type stage struct {
	store         *Store
	path          string
	target, added *node
}

func (s *stage) MakeFolder(name string) error {
	s.store.mutex.Lock()
	defer s.store.mutex.Unlock()
	_, err := s.added.makeFolders(split(name))
	return err
}

func (s *stage) Create(name string) (store.StagedFile, error) {
	return &stagedFile{stage: s, name: name}, nil
}

type stagedFile struct {
	bytes.Buffer
	stage *stage
	name  string
}

func (f *stagedFile) Close() error {
	f.stage.store.mutex.Lock()
	defer f.stage.store.mutex.Unlock()
	return f.stage.added.put(f.name, newFile(f.Bytes()))
}

func (s *stage) Commit(_ context.Context, replaced func() ([]string, error)) (err error) {
	s.target.lock.Lock()
	defer s.target.lock.Unlock()
	if s.store.find(s.path) != s.target {
		return store.ErrStageGone
	}
	var names []string
	if replaced != nil {
		names, err = replaced()
		if err != nil {
			return err
		}
	}
	s.store.mutex.Lock()
	defer s.store.mutex.Unlock()
	for _, name := range names {
		s.target.remove(name)
	}
	merge(s.target, s.added)
	return nil
}

func (s *stage) Publish(ctx context.Context) error { return s.Commit(ctx, nil) }

func merge(into, added *node) {
	for name, child := range added.children {
		if old := into.children[name]; old.isFolder() && child.isFolder() {
			merge(old, child)
		} else {
			into.children[name] = child
		}
	}
}

func (*stage) Close() {}
