// Package stdio is a store of two files: a program's standard input and its standard output.
package stdio

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// Store implements store.Store. Input is copied to a temporary file at its first use, as readers go over it twice.
type Store struct {
	in        io.Reader // nil if it holds no data
	out       io.Writer
	extension string // of output that names none
	spillDir  string

	start   sync.Once
	copied  chan struct{} // closed once the rest is set
	copy    spill.Scratch
	size    int64
	version string
	err     error
}

// New returns a store that reads nothing until a statement names its input.
func New(in io.Reader, out io.Writer, extension, spillDir string) *Store {
	return &Store{
		in: in, out: out, extension: extension, spillDir: spillDir,
		copied: make(chan struct{}), version: uuid.NewString(),
	}
}

// Resolve implements store.Store.
func (s *Store) Resolve(written string) (string, error) {
	if s.in == nil && strings.HasPrefix(written, store.StandardInput) {
		return "", sqlerr.New("PATH_NOT_FOUND", "Standard input holds the statements, and so no data.").
			WithHint("Pipe the data in, and give the statements with -e or -f.")
	}
	if written == store.StandardOutput {
		return written + s.extension, nil
	}
	return written, nil
}

// Stat waits for the end of the input. If the path has no extension, it gets the one that the content suggests.
func (s *Store) Stat(ctx context.Context, path string) (store.Entry, error) {
	extension, isInput := strings.CutPrefix(path, store.StandardInput)
	if !isInput || s.in == nil || strings.Contains(extension, "/") {
		return store.Entry{Path: path}, fs.ErrNotExist
	}
	s.start.Do(func() { go s.copyInput() })
	select {
	case <-ctx.Done():
		return store.Entry{Path: path}, ctx.Err()
	case <-s.copied:
	}
	if s.err == nil && extension == "" {
		path += extensionOf(io.NewSectionReader(s.copy, 0, s.size))
	}
	return store.Entry{Path: path, Size: s.size, Version: s.version}, s.err
}

func (s *Store) copyInput() {
	defer close(s.copied)
	s.copy.File, s.err = spill.Create(s.spillDir)
	if s.err == nil {
		s.size, s.err = io.Copy(s.copy, s.in)
	}
}

// List implements store.Store.
func (*Store) List(context.Context, string) ([]store.Entry, error) { return nil, fs.ErrNotExist }

// Open implements store.Store.
func (s *Store) Open(context.Context, store.Entry) (store.Reader, error) { return reader{s.copy}, nil }

type reader struct{ io.ReaderAt }

func (reader) Close() error { return nil }

// Create returns the output. Unlike a file, it takes each byte at once.
func (s *Store) Create(_ context.Context, path string, _ store.Mode) (store.Upload, error) {
	if !strings.HasPrefix(path, store.StandardOutput) {
		return nil, errors.ErrUnsupported
	}
	return upload{s.out}, nil
}

type upload struct{ io.Writer }

func (upload) Commit(context.Context) error { return nil }
func (upload) Close()                       {}

// Delete implements store.Store.
func (*Store) Delete(context.Context, string) error { return errors.ErrUnsupported }
