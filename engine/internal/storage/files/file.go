// Package files makes one table of the files under a path, whatever their format.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/djherbis/times"

	"matchbook/engine/sqlerr"
)

// File is one version of a data file.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	// Partition is the column=value folders between the table's path and the file.
	Partition Partition

	listed  fs.FileInfo
	growing bool     // only its first Size bytes count, and more may follow
	held    *os.File // what is read in the place of the path, if set
}

// Stat returns the file that is at path now.
func Stat(path string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{Path: path}, err
	}
	return fileOf(path, info), nil
}

func fileOf(path string, info fs.FileInfo) File {
	return File{Path: path, Size: info.Size(), Modified: info.ModTime(), listed: info}
}

// Head returns the first bytes of a file to which more may be added while they are read.
func (f File) Head(size int64) File {
	f.Size, f.growing = size, true
	return f
}

// Version changes whenever the file does. It is the path, a zero byte, and the inode, size and times.
func (f File) Version() string {
	// Copying tools keep the time of modification, but cannot set that of the last change to the inode.
	changed := f.Modified
	if stamps := times.Get(f.listed); stamps.HasChangeTime() {
		changed = stamps.ChangeTime()
	}
	return fmt.Sprintf("%s\x00%d:%d:%d:%d", f.Path, inode(f.listed), f.Size, f.Modified.UnixNano(), changed.UnixNano())
}

// ID returns what a file keeps when it is renamed or written to, or "" if its path no longer leads to it. A deleted
// file's inode soon goes to another, hence the time of birth. A device's number would not outlast a restart.
func (f File) ID() string {
	stamps, err := times.Stat(f.Path)
	if now, _ := os.Stat(f.Path); err != nil || !os.SameFile(f.listed, now) {
		return ""
	}
	var born int64
	if stamps.HasBirthTime() {
		born = stamps.BirthTime().UnixNano()
	}
	return fmt.Sprintf("%d:%d", inode(f.listed), born)
}

// Content is the bytes of one version of a file. Reading them fails once the file has changed.
type Content struct {
	*io.SectionReader
	handle *os.File // nil if it is not this content's to close
}

// Hold returns f as a file that can be read, whatever becomes of its name, until the closer is called.
func (f File) Hold() (File, io.Closer, error) {
	content, err := f.Open()
	if err != nil {
		return f, nil, err
	}
	f.held = content.handle
	return f, content, nil
}

// Open returns the content that f had when it was listed.
func (f File) Open() (*Content, error) {
	if f.held != nil {
		return &Content{SectionReader: io.NewSectionReader(versionReader{f, f.held}, 0, f.Size)}, nil
	}
	handle, err := os.Open(f.Path)
	if err != nil {
		return nil, f.Unreadable(err)
	}
	reader := versionReader{f, handle}
	if err := reader.check(); err != nil {
		_ = handle.Close() // it was only read
		return nil, err
	}
	return &Content{io.NewSectionReader(reader, 0, f.Size), handle}, nil
}

// Close releases the file.
func (c *Content) Close() error {
	if c.handle == nil {
		return nil
	}
	return c.handle.Close()
}

// versionReader looks at the file after each read, since a program may write over it in place.
type versionReader struct {
	file   File
	handle *os.File
}

func (r versionReader) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.handle.ReadAt(into, offset)
	if changed := r.check(); changed != nil {
		return 0, changed
	}
	return n, err
}

func (r versionReader) check() error {
	now, err := r.handle.Stat()
	if err != nil {
		return r.file.Unreadable(err)
	}
	if !r.file.isStill(now) {
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "The file %s changed while it was being read.", r.file.Path).
			WithHint("Run the statement again. To follow a file that grows, use a stream.")
	}
	return nil
}

func (f File) isStill(now fs.FileInfo) bool {
	switch {
	case !os.SameFile(f.listed, now):
		return false
	case f.growing:
		return now.Size() >= f.Size
	default:
		return now.Size() == f.Size && now.ModTime().Equal(f.Modified)
	}
}

// Unreadable reports a failure to read f.
func (f File) Unreadable(cause any) error {
	if err, ok := cause.(error); ok {
		if known, ok := errors.AsType[*sqlerr.Error](err); ok {
			return known
		}
		if sqlerr.IsCancellation(err) {
			return err
		}
	}
	return sqlerr.New("FAILED_READ_FILE.NO_HINT", "The file %s cannot be read: %v.", f.Path, cause)
}

// Recover, when deferred, blames f for a panic: libraries raise them on damaged data.
func (f File) Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = f.Unreadable(cause)
	}
}

// Unwritable reports a failure to write at path.
func Unwritable(path string, cause error) error {
	if _, ok := errors.AsType[*sqlerr.Error](cause); ok || cause == nil || sqlerr.IsCancellation(cause) {
		return cause
	}
	return sqlerr.New("TASK_WRITE_FAILED", "%s cannot be written: %v.", path, cause)
}
