package listing

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// IsGlob reports whether a path is a pattern, and not the name of one file or folder.
func IsGlob(ctx context.Context, s store.Store, path string) bool {
	return newExplorer(ctx, s).isGlob(path)
}

func (e explorer) isGlob(path string) bool {
	if !strings.ContainsAny(path, wildcards) {
		return false
	}
	_, rest := e.cutExisting(path)
	return strings.ContainsAny(rest, wildcards)
}

const wildcards = `*?[{\`

// cutExisting divides a path after its longest part that exists. That part is never a pattern, whatever its name holds.
func (e explorer) cutExisting(path string) (existing, rest string) {
	existing = path
	for !e.exists(existing) && existing != store.Dir(existing) {
		existing = store.Dir(existing)
	}
	return existing, strings.TrimPrefix(filepath.ToSlash(path[len(existing):]), "/")
}

var repeatedStars = regexp.MustCompile(`\*\*+`)

// expand returns the files and folders that a glob matches, in order.
func (w *walk) expand(glob string) ([]store.Entry, error) {
	root, pattern := w.cutExisting(glob)
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if !w.Detecting {
		pattern = repeatedStars.ReplaceAllString(pattern, "*")
	} else if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithFilesOnly()) // or else a file would also be found by its folder
	}
	if strings.Contains(pattern, "/") || strings.Contains(pattern, "**") {
		if err := w.listBelow(root, pattern[:strings.IndexAny(pattern, wildcards+"/")]); err != nil {
			return nil, err
		}
	}
	names, err := doublestar.Glob(visibleFS{w.explorer, root, !w.Detecting}, pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, sqlerr.New(ErrNotFound.Class, "There is nothing at %s, and it is not a well-formed glob.", glob)
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	var matches []store.Entry
	for _, name := range slices.Compact(names) {
		match, err := w.stat(store.Join(root, name))
		if err != nil {
			return nil, err
		}
		matches = append(matches, match)
	}
	return matches, w.listAhead(root, matches, func(string) bool { return true })
}

// visibleFS is what wildcards can match below a root. In Spark, that includes hidden folders.
type visibleFS struct {
	explorer
	root          string
	hiddenFolders bool
}

// Open is never called, since the library prefers Stat and ReadDir.
func (visibleFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (v visibleFS) Stat(name string) (fs.FileInfo, error) {
	entry, err := v.stat(store.Join(v.root, name))
	return fileInfo{entry}, err
}

func (v visibleFS) ReadDir(name string) (visible []fs.DirEntry, err error) {
	entries, err := v.list(store.Join(v.root, name))
	for _, entry := range entries {
		if !IsHidden(entry.Name()) || v.hiddenFolders && entry.IsFolder {
			visible = append(visible, fs.FileInfoToDirEntry(fileInfo{entry}))
		}
	}
	return visible, err
}

// fileInfo is an entry as io/fs has it.
type fileInfo struct{ entry store.Entry }

func (f fileInfo) Name() string       { return f.entry.Name() }
func (f fileInfo) Size() int64        { return f.entry.Size }
func (f fileInfo) ModTime() time.Time { return f.entry.Modified }
func (f fileInfo) IsDir() bool        { return f.entry.IsFolder }
func (fileInfo) Sys() any             { return nil }

func (f fileInfo) Mode() fs.FileMode {
	if f.entry.IsFolder {
		return fs.ModeDir
	}
	return 0
}

// ErrNotFound is the class of the error for a path that matches nothing.
var ErrNotFound = &sqlerr.Error{Class: "PATH_NOT_FOUND"}

func (e explorer) notFound(path string) error {
	if err := e.remote.outage(); err != nil {
		return err
	}
	var neighbours []string
	for _, entry := range e.glance(store.Dir(path)) {
		if filepath.Ext(entry.Path) == filepath.Ext(path) && !IsHidden(entry.Name()) {
			neighbours = append(neighbours, entry.Name())
		}
	}
	return sqlerr.New(ErrNotFound.Class, "There is nothing at %s.", path).Suggesting(store.Base(path), neighbours)
}
