// Package store is the contract for whatever keeps bytes under names.
//
// A path is absolute, and its scheme picks the store: /data/a.csv is on the local disk, and
// memory://data/a.csv is not. A name is relative to some folder, and has slashes on every system.
package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"
)

// Store keeps files. It is safe for concurrent use. An absent path gives fs.ErrNotExist.
type Store interface {
	// Resolve returns the path that a user means by what they wrote.
	Resolve(written string) (string, error)
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns what lies directly in a folder, in the order of the names.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Open returns a file as it was listed. Reading it gives ErrChanged once it is no longer so.
	Open(ctx context.Context, file Entry) (Reader, error)
	// Create begins a file, and the folders above it. It appears, whole, when it is committed.
	Create(ctx context.Context, path string, mode Mode) (Upload, error)
	// Delete removes a file, or a folder with all that it holds. Neither need exist.
	Delete(ctx context.Context, path string) error
}

// Entry is a folder, or one version of a file.
type Entry struct {
	Path     string
	Size     int64
	Modified time.Time
	Version  string // changes whenever the content does
	IsFolder bool
	IsLink   bool
	// Growing says that only the first Size bytes count, and that more may follow while they are read.
	Growing bool
	// Err is why the entry cannot be read, as for a broken link. It matters only to those who try.
	Err error
	// Native is what the store needs to know the file again.
	Native any
}

// Name returns the last part of the entry's path.
func (e Entry) Name() string { return Base(e.Path) }

// ErrChanged says that a file is not the version that was listed.
var ErrChanged = errors.New("the file has changed")

// Reader is an open file. Several goroutines may read it at once.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

// Mode says what Create does about a file that is already there.
type Mode uint8

// The modes.
const (
	IfAbsent       Mode = iota // Create or Commit gives fs.ErrExist
	Replace                    // the file keeps its permissions, and links lead to it still
	ReplacePrivate             // only the file's owner may read it
)

// Upload is a file that is being written.
type Upload interface {
	io.Writer
	Commit(ctx context.Context) error
	// Close abandons the file, unless it was committed.
	Close()
}

// ReadFile returns the content of a small file.
func ReadFile(ctx context.Context, s Store, path string) ([]byte, error) {
	const mostTries = 100 // a server may never serve the version that it lists
	for tries := 1; ; tries++ {
		content, err := readVersion(ctx, s, path)
		if !errors.Is(err, ErrChanged) || tries == mostTries {
			return content, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
}

func readVersion(ctx context.Context, s Store, path string) ([]byte, error) {
	entry, err := s.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	return ReadListed(ctx, s, entry)
}

// ReadListed returns the content of a small file as it was listed.
func ReadListed(ctx context.Context, s Store, entry Entry) ([]byte, error) {
	reader, err := s.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := make([]byte, entry.Size)
	_, err = io.ReadFull(io.NewSectionReader(reader, 0, entry.Size), content)
	return content, err
}

// WriteFile gives a file its content in one step.
func WriteFile(ctx context.Context, s Store, path string, mode Mode, content []byte) error {
	upload, err := s.Create(ctx, path, mode)
	if err != nil {
		return err
	}
	defer upload.Close()
	if _, err := upload.Write(content); err != nil {
		return err
	}
	return upload.Commit(ctx)
}

// IsAbsent reports whether there is certainly nothing at a path.
func IsAbsent(ctx context.Context, s Store, path string) bool {
	_, err := s.Stat(ctx, path)
	return errors.Is(err, fs.ErrNotExist)
}

// Exists reports whether there is certainly something at a path.
func Exists(ctx context.Context, s Store, path string) bool {
	_, err := s.Stat(ctx, path)
	return err == nil
}
