// Package memory is a store that keeps its files in this process, at paths such as memory://bucket/a.csv.
// Tests register it, to show that nothing outside the local store counts on a disk.
package memory

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"matchbook/engine/internal/storage/store"
)

// Scheme begins the store's paths.
const Scheme = "memory"

// Store implements store.FileSystem.
type Store struct {
	mutex sync.Mutex // guards the children of every folder
	root  *node
}

var _ store.FileSystem = (*Store)(nil)

// New returns an empty store.
func New() *Store { return &Store{root: newFolder()} }

// node is a file, which never changes, or a folder.
type node struct {
	content  []byte
	modified time.Time
	version  int64

	children map[string]*node // nil for a file
	lock     sync.RWMutex
}

var versions atomic.Int64

func newFile(content []byte) *node {
	return &node{content: content, modified: time.Now(), version: versions.Add(1)}
}

func newFolder() *node { return &node{children: map[string]*node{}} }

func (n *node) isFolder() bool { return n != nil && n.children != nil }

func (n *node) entry(path string) store.Entry {
	return store.Entry{
		Path: path, Size: int64(len(n.content)), Modified: n.modified, Version: strconv.FormatInt(n.version, 10),
		IsFolder: n.isFolder(), Native: n,
	}
}

// split returns the parts of a path or a name.
func split(path string) []string {
	parts := strings.Split(strings.TrimPrefix(path, Scheme+"://"), "/")
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "." })
}

// find returns what lies at a name below n, or nil.
func (n *node) find(name string) *node {
	for _, part := range split(name) {
		if n == nil {
			break
		}
		n = n.children[part]
	}
	return n
}

var errNotFolder = errors.New("a file stands where a folder should")

func (n *node) makeFolders(parts []string) (*node, error) {
	for _, part := range parts {
		if n.children[part] == nil {
			n.children[part] = newFolder()
		}
		n = n.children[part]
		if !n.isFolder() {
			return nil, errNotFolder
		}
	}
	return n, nil
}

// put gives a node a name below n, in the place of whatever has it.
func (n *node) put(name string, child *node) error {
	parts := split(name)
	if len(parts) == 0 {
		return fs.ErrInvalid
	}
	parent, err := n.makeFolders(parts[:len(parts)-1])
	if err != nil {
		return err
	}
	parent.children[parts[len(parts)-1]] = child
	return nil
}

func (n *node) remove(name string) {
	if parent := n.find(store.Dir(name)); parent != nil {
		delete(parent.children, store.Base(name))
	}
}

func (s *Store) find(path string) *node {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.root.find(path)
}

// Resolve implements store.Store.
func (*Store) Resolve(written string) (string, error) { return store.Join(written), nil }

// Stat implements store.Store.
func (s *Store) Stat(_ context.Context, path string) (store.Entry, error) {
	n := s.find(path)
	if n == nil {
		return store.Entry{Path: path}, fs.ErrNotExist
	}
	return n.entry(path), nil
}

// List implements store.Store.
func (s *Store) List(_ context.Context, folder string) (entries []store.Entry, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	n := s.root.find(folder)
	if !n.isFolder() {
		return nil, fs.ErrNotExist
	}
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, n.children[name].entry(store.Join(folder, name)))
	}
	return entries, nil
}

// Open implements store.Store.
func (s *Store) Open(_ context.Context, file store.Entry) (store.Reader, error) {
	switch n := s.find(file.Path); {
	case n == nil:
		return nil, fs.ErrNotExist
	case n != file.Native:
		return nil, store.ErrChanged
	default:
		return reader{bytes.NewReader(n.content)}, nil
	}
}

type reader struct{ *bytes.Reader }

func (reader) Close() error { return nil }

// Create implements store.Store.
func (s *Store) Create(_ context.Context, path string, mode store.Mode) (store.Upload, error) {
	return &upload{store: s, path: path, mode: mode}, nil
}

type upload struct {
	bytes.Buffer
	store *Store
	path  string
	mode  store.Mode
}

func (u *upload) Commit(context.Context) error {
	u.store.mutex.Lock()
	defer u.store.mutex.Unlock()
	old := u.store.root.find(u.path)
	if old.isFolder() || old != nil && u.mode == store.IfAbsent {
		return fs.ErrExist
	}
	return u.store.root.put(u.path, newFile(u.Bytes()))
}

func (*upload) Close() {}

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, path string) error {
	if release, err := s.Lock(ctx, path); err == nil {
		defer release()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.root.remove(path)
	return nil
}
