package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"matchbook/engine/sqlerr"
)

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

// IsHidden reports whether a name is that of a marker or a file being written, such as _SUCCESS.
func IsHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") || strings.HasSuffix(name, "._COPYING_")
}

// cutExisting divides a path after its longest part that exists. That part is never a pattern, whatever its name holds.
func cutExisting(path string) (existing, rest string) {
	existing = path
	for !exists(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	return existing, strings.TrimPrefix(filepath.ToSlash(path[len(existing):]), "/")
}

// IsGlob reports whether a path is a pattern, and not the name of one file or folder.
func IsGlob(path string) bool {
	_, rest := cutExisting(path)
	return strings.ContainsAny(rest, `*?[{\`)
}

// Within reports whether path is a folder, or lies below it, by whatever links either is reached.
func Within(path, folder string) bool {
	wanted, err := os.Stat(folder)
	if err != nil {
		return false
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	for ; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, wanted) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

var repeatedStars = regexp.MustCompile(`\*\*+`)

// expand returns the files and folders that a glob matches, in order.
func (l Lister) expand(glob string) ([]string, error) {
	root, pattern := cutExisting(glob)
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if !l.Guessing {
		pattern = repeatedStars.ReplaceAllString(pattern, "*")
	} else if strings.Contains(pattern, "**") {
		options = append(options, doublestar.WithFilesOnly()) // or else a file would also be found by its folder
	}
	matches, err := doublestar.Glob(visibleFS{os.DirFS(root), l.Context, !l.Guessing}, pattern, options...)
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, sqlerr.New(ErrNotFound.Class, "There is nothing at %s, and it is not a well-formed glob.", glob)
	}
	for i, match := range matches {
		matches[i] = filepath.Join(root, match)
	}
	slices.Sort(matches)
	return slices.Compact(matches), err
}

// visibleFS is what wildcards can match. In Spark, that includes hidden folders.
type visibleFS struct {
	fs.FS
	ctx           context.Context
	hiddenFolders bool
}

func (v visibleFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(v.FS, name) }

func (v visibleFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := v.ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(v.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return isStage(entry) || IsHidden(entry.Name()) && (!v.hiddenFolders || !entry.IsDir())
	}), err
}

// ErrNotFound is the class of the error for a path that matches nothing.
var ErrNotFound = &sqlerr.Error{Class: "PATH_NOT_FOUND"}

func notFound(path string) error {
	entries, _ := os.ReadDir(filepath.Dir(path)) // they only serve to suggest another
	var neighbours []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == filepath.Ext(path) && !IsHidden(entry.Name()) {
			neighbours = append(neighbours, entry.Name())
		}
	}
	return sqlerr.New(ErrNotFound.Class, "There is nothing at %s.", path).Suggesting(filepath.Base(path), neighbours)
}
