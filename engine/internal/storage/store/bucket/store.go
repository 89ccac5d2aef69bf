package bucket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// Store has the paths of one cloud.
type Store struct {
	cloud       Cloud
	cache       *fetch.Cache
	connections *connections

	settings store.Settings
	spelled  string // the settings, as part of a key
}

var (
	_ store.Remote       = (*Store)(nil)
	_ store.Configurable = (*Store)(nil)
	_ store.Aliased      = (*Store)(nil)
)

// New returns a store that looks nothing up until one of its paths is used.
func New(cloud Cloud, cache *fetch.Cache) *Store {
	return &Store{cloud: cloud, cache: cache, connections: newConnections()}
}

// With implements store.Configurable.
func (s *Store) With(settings store.Settings) store.Store {
	configured := *s
	configured.settings = store.Settings{}
	maps.Copy(configured.settings, s.settings)
	maps.Copy(configured.settings, settings)
	configured.spelled = fmt.Sprintf("%q", configured.settings)
	return &configured
}

// split divides s3://bucket/key into its three parts.
func split(path string) (scheme, authority, key string) {
	scheme, rest, _ := strings.Cut(path, "://")
	authority, key, _ = strings.Cut(rest, "/")
	return scheme, authority, key
}

// Resolve takes a key as it is written, as Spark does: %20 is three characters.
func (s *Store) Resolve(written string) (string, error) {
	scheme, authority, key := split(written)
	if secret.InAddresses(written) != written || strings.Contains(authority, ":") {
		return "", sqlerr.New("INVALID_PATH", "A path in %s:// cannot hold credentials or a port.", scheme).
			WithHint("Give keys, tokens and endpoints in the environment, or with SET.")
	}
	if authority == "" {
		return "", sqlerr.New("INVALID_PATH", "%s names no bucket.", written)
	}
	if _, err := s.cloud.Name(authority); err != nil {
		return "", err
	}
	return store.Join(strings.ToLower(scheme)+"://"+authority, key), nil
}

// RealPath implements store.Aliased.
func (s *Store) RealPath(path string) string {
	scheme, authority, key := split(path)
	name, err := s.cloud.Name(authority)
	if err != nil || !slices.Contains(s.cloud.Schemes(), strings.ToLower(scheme)) {
		return ""
	}
	return store.Join(s.cloud.Schemes()[0]+"://"+name, key)
}

// Stat takes a path that is both an empty object and a folder for the folder, since some writers mark folders so.
func (s *Store) Stat(ctx context.Context, path string) (store.Entry, error) {
	at, err := s.reach(ctx, path)
	if err != nil {
		return store.Entry{Path: path}, err
	}
	object, err := at.stat(ctx)
	if strings.HasSuffix(object.Key, "/") {
		return store.Entry{Path: path, IsFolder: true}, nil
	}
	// Credentials that reach only into a folder are denied its name. And only a listing tells why they are denied.
	mayBeFolder := err == nil && object.Size == 0 || errors.Is(err, fs.ErrNotExist) || isRejected(err)
	if mayBeFolder {
		_, unlisted := s.Peek(ctx, path, "", 1)
		isDeniedToo := errors.Is(unlisted, store.ErrDenied) && !isRejected(err)
		switch {
		case unlisted == nil:
			return store.Entry{Path: path, IsFolder: true}, nil
		case !errors.Is(unlisted, fs.ErrNotExist) && !isDeniedToo:
			return store.Entry{Path: path}, unlisted
		case isRejected(err) && errors.Is(unlisted, fs.ErrNotExist):
			return s.statByListing(ctx, path, at.explain(err))
		}
	}
	if err != nil {
		return store.Entry{Path: path}, at.explain(err)
	}
	return fileEntry(path, object), nil
}

// statByListing tells a file that may not be read from nothing at all, where the server denies both alike.
func (s *Store) statByListing(ctx context.Context, path string, denial error) (store.Entry, error) {
	first, err := s.Peek(ctx, store.Dir(path), store.Base(path), 1)
	if err == nil && len(first) > 0 && first[0].Path == path {
		return store.Entry{Path: path}, denial
	}
	return store.Entry{Path: path}, fs.ErrNotExist
}

// isRejected reports whether a request without a body was turned down for who made it, or where.
func isRejected(err error) bool {
	return errors.Is(err, fs.ErrPermission) || fetch.HasStatus(err, http.StatusBadRequest)
}

func fileEntry(path string, o Object) store.Entry {
	entry := store.Entry{Path: path, Size: o.Size, Modified: o.Modified, Version: o.Tag, Native: o.Tag}
	if o.Tag == "" {
		entry.Version = fmt.Sprint(o.Size, ":", o.Modified.UnixNano())
	}
	return entry
}

// Open makes no request. A change to the file shows when bytes are read that the cache does not have.
func (s *Store) Open(ctx context.Context, file store.Entry) (store.Reader, error) {
	if file.Err != nil {
		return nil, file.Err
	}
	at, err := s.reach(ctx, file.Path)
	if err != nil {
		return nil, err
	}
	return s.cache.Open(ctx, at.file(file)), nil
}

// Prefetch implements store.Remote.
func (s *Store) Prefetch(ctx context.Context, file store.Entry, ranges []store.Range) {
	if at, err := s.reach(ctx, file.Path); err == nil { // or else reading it says what is wrong
		s.cache.Prefetch(ctx, at.file(file), ranges)
	}
}

// PrefetchLimit implements store.Remote.
func (s *Store) PrefetchLimit() int64 { return s.cache.PrefetchLimit() }
