package store

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"matchbook/engine/sqlerr"
)

// origin matches the scheme and the host or bucket with which a path may begin. One letter is a Windows drive.
var origin = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+)://[^/]*`)

// LocalScheme is that of a path which names none.
const LocalScheme = "file"

// Router has the store for each scheme.
type Router map[string]Store

// Of returns the store of a path.
func (r Router) Of(path string) (Store, error) {
	scheme := LocalScheme
	if match := origin.FindStringSubmatch(path); match != nil {
		scheme = match[1]
	}
	s := r[strings.ToLower(scheme)]
	if s == nil {
		return nil, sqlerr.NotImplemented("paths that begin with %s://", scheme)
	}
	return s, nil
}

// With returns the stores under some further settings, which prevail over those that they have.
func (r Router) With(settings Settings) Router {
	if len(settings) == 0 {
		return r
	}
	configured := maps.Clone(r)
	for scheme, s := range r {
		if configurable, ok := s.(Configurable); ok {
			configured[scheme] = configurable.With(settings)
		}
	}
	return configured
}

// Resolve returns the path that a user means by what they wrote.
func (r Router) Resolve(written string) (string, error) {
	if written == "" || written == LocalScheme+":" {
		return "", sqlerr.New("INVALID_EMPTY_LOCATION", "The path is empty.")
	}
	written = r.orStandardInput(written)
	s, err := r.Of(written)
	if err != nil {
		return "", err
	}
	return s.Resolve(written)
}

// CutOrigin divides s3://bucket/key into s3://bucket and /key. A local path has no origin.
func CutOrigin(p string) (head, rest string) {
	if !strings.Contains(p, "://") { // which spares local paths the search
		return "", p
	}
	head = origin.FindString(p)
	return head, p[len(head):]
}

// IsLocal reports whether a path has no scheme.
func IsLocal(p string) bool {
	head, _ := CutOrigin(p)
	return head == ""
}

// PrivateMark begins the origin of a path whose store holds part of it back, as a signed address's signature.
const PrivateMark = "~"

// IsPrivate reports whether a path is such a one. It means nothing to another process, and so cannot be stored.
func IsPrivate(p string) bool {
	head, _ := CutOrigin(p)
	return strings.Contains(head, "://"+PrivateMark)
}

// URI returns a path with its scheme, as Spark shows it.
func URI(p string) string {
	if IsLocal(p) {
		return LocalScheme + ":" + p
	}
	return p
}

// Join returns the path of a name within a folder.
func Join(folder string, names ...string) string {
	head, rest := CutOrigin(folder)
	if head == "" {
		return filepath.Join(folder, filepath.Join(names...))
	}
	return head + strings.TrimSuffix(path.Join("/", rest, path.Join(names...)), "/")
}

// Dir returns the folder above a path. That of a root is the root itself.
func Dir(p string) string {
	if IsLocal(p) {
		return filepath.Dir(p)
	}
	return Join(p, "..")
}

// Base returns the last part of a path.
func Base(p string) string { return filepath.Base(p) }

// Rel returns the name of a path within a folder, which is "." for the folder itself, and whether it lies there.
func Rel(folder, p string) (string, bool) {
	name, err := filepath.Rel(folder, p)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}
