// Package files makes one table of the files under a path, whatever their format.
package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"matchbook/engine/sqlerr"
)

// File is one version of a data file.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	// Partition is the column=value folders between the table's path and the file.
	Partition Partition
}

// Version changes whenever the file does. It is the path, a zero byte, and the size and time.
func (f File) Version() string {
	return fmt.Sprintf("%s\x00%d:%d", f.Path, f.Size, f.Modified.UnixNano())
}

// Unreadable reports a failure to read f.
func (f File) Unreadable(cause any) error {
	if e, ok := cause.(*sqlerr.Error); ok {
		return e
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

var scheme = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://`)

// Resolve returns the absolute path for one that a user wrote.
func Resolve(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "file:"); ok {
		path = rest
	} else if match := scheme.FindStringSubmatch(path); match != nil {
		return "", sqlerr.NotImplemented("paths that begin with %s", match[0])
	}
	if path == "" {
		return "", sqlerr.New("INVALID_EMPTY_LOCATION", "The path is empty.")
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(path)
}

// ErrNotFound is the class of the error for a path that matches nothing.
var ErrNotFound = &sqlerr.Error{Class: "PATH_NOT_FOUND"}

// List returns the data files at an absolute path, which may be a file, a folder or a glob, in order.
func List(path string) ([]File, error) { return list(path, false) }

// ListTree is List for all the folders below a path, whose names then make no columns.
func ListTree(path string) (listed []File, err error) { return list(path, true) }

func list(path string, recursive bool) ([]File, error) {
	matches := []string{path}
	if _, err := os.Stat(path); err != nil {
		if matches, _ = filepath.Glob(path); len(matches) == 0 {
			return nil, notFound(path, err)
		}
	}
	l := listing{recursive: recursive}
	for _, match := range matches {
		if match != path && IsHidden(filepath.Base(match)) {
			continue
		}
		if err := l.snapshot(match); err != nil {
			return nil, File{Path: match}.Unreadable(err)
		}
	}
	return l.files, nil
}

type listing struct {
	recursive bool
	files     []File
}

// snapshot lists a folder as it is between two changes.
func (l *listing) snapshot(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		held, err := lockToRead(path)
		if err != nil {
			return err
		}
		defer held.Release()
	}
	return l.walk(path, nil)
}

// DataFiles returns the files in some partitions of the table at path, relative to it.
func DataFiles(path string, partitions []Partition) (names []string, err error) {
	for _, p := range partitions {
		var l listing
		if err := l.walk(filepath.Join(path, p.String()), nil); err != nil {
			return nil, File{Path: path}.Unreadable(err)
		}
		for _, f := range l.files {
			name, _ := filepath.Rel(path, f.Path) // it was found there
			names = append(names, name)
		}
	}
	return names, nil
}

// Settle undoes the change, if any, that a kernel was making to a table when it died.
func Settle(path string) error {
	held, err := lockToRead(path)
	held.Release()
	return Unwritable(path, err)
}

func notFound(path string, cause error) error {
	if errors.Is(cause, fs.ErrPermission) {
		return File{Path: path}.Unreadable(cause)
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	var neighbours []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == filepath.Ext(path) && !IsHidden(entry.Name()) {
			neighbours = append(neighbours, entry.Name())
		}
	}
	return sqlerr.New(ErrNotFound.Class, "There is nothing at %s.", path).Suggesting(filepath.Base(path), neighbours)
}

// walk enters only the folders that name a partition, as Spark does, unless the listing is recursive.
func (l *listing) walk(path string, partition Partition) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		if !info.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		l.files = append(l.files, File{Path: path, Size: info.Size(), Modified: info.ModTime(), Partition: partition})
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		inner := partition
		if value, ok := partitionFolder(path, entry); ok && !l.recursive {
			inner = slices.Concat(partition, Partition{value})
		} else if entry.IsDir() && !l.recursive || IsHidden(entry.Name()) {
			continue
		}
		err = errors.Join(err, l.walk(filepath.Join(path, entry.Name()), inner))
	}
	return err
}

// IsHidden reports whether a name is that of a marker or a file being written, such as _SUCCESS.
func IsHidden(name string) bool { return name[0] == '.' || name[0] == '_' }
