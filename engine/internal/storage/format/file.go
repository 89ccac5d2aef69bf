package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store"
)

// File is one version of a data file.
type File struct {
	store.Entry
	Store store.Store
	Tail  *Tail // set for a copy of the records that were added to another file

	held    io.ReaderAt // what is read in the place of the path, if set
	learned *lesson
}

// Tail is the part of a file from some byte on.
type Tail struct {
	Of    File
	Start int64
}

// Unstored returns a file that no store has. Its name serves only for messages.
func Unstored(name string, content io.ReaderAt, size int64) File {
	return File{Entry: store.Entry{Path: name, Size: size, Version: uuid.NewString()}, held: content}
}

// FromCopy returns f as a file that is read from a copy of its content, and not from its store.
func (f File) FromCopy(content io.ReaderAt) File {
	f.Store = nil
	f.held = content
	return f
}

// Head returns the first bytes of a file to which more may be added while they are read.
func (f File) Head(size int64) File {
	f.Size = size
	f.Growing = true
	f.learned = nil
	return f
}

// Identity tells this version of the file from every other file and version. It is the path, a zero byte and the rest.
func (f File) Identity() string {
	if f.Growing { // one version has many heads
		return fmt.Sprint(f.Path, "\x00", f.Version, " ", f.Size)
	}
	return f.Path + "\x00" + f.Version
}

// Content is the bytes of one version of a file. Reading them fails once the file has changed.
type Content struct {
	*io.SectionReader
	reader store.Reader // nil if it is not this content's to close
}

// Open returns the content that f had when it was listed.
func (f File) Open(ctx context.Context) (*Content, error) {
	if f.held != nil {
		return &Content{SectionReader: io.NewSectionReader(blamingReader{f.held, f.Path}, 0, f.Size)}, nil
	}
	reader, err := f.Store.Open(ctx, f.Entry)
	if err != nil {
		return nil, f.Unreadable(err)
	}
	return &Content{io.NewSectionReader(blamingReader{reader, f.Path}, 0, f.Size), reader}, nil
}

// Hold returns f as a file that can be read, whatever becomes of its name, until the closer is called.
func (f File) Hold(ctx context.Context) (File, io.Closer, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return f, nil, err
	}
	f.held = content.reader
	return f, content, nil
}

const smallFileBytes = 64 << 10

// LoadIfSmall returns f as a file that is read from memory, if it is so small that to open it costs the most.
func (f File) LoadIfSmall(ctx context.Context) (File, error) {
	if f.Size > smallFileBytes {
		return f, nil
	}
	content, err := f.Open(ctx)
	if err != nil {
		return f, err
	}
	defer content.Close()
	whole := make([]byte, f.Size)
	n, err := ReadFully(content, whole)
	if err != nil && !errors.Is(err, io.EOF) {
		return f, err
	}
	f.held = bytes.NewReader(whole[:n])
	return f, nil
}

// Close releases the file.
func (c *Content) Close() error {
	if c.reader == nil {
		return nil
	}
	return c.reader.Close()
}

// blamingReader names its file in its errors, which pass through libraries that do not.
type blamingReader struct {
	io.ReaderAt
	path string
}

func (r blamingReader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(into, offset)
	if err != nil && err != io.EOF { //nolint:errorlint // io.ReaderAt returns it bare
		err = store.Unreadable(r.path, err)
	}
	return n, err
}

// Unreadable reports a failure to read f.
func (f File) Unreadable(cause any) error { return store.Unreadable(f.Path, cause) }

// Recover, when deferred, blames f for a panic: libraries raise them on damaged data.
func (f File) Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = f.Unreadable(cause)
	}
}
