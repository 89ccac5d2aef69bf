package listing

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
)

// explorer looks at the folders of a store, and asks it for each only once.
type explorer struct {
	ctx    context.Context
	store  store.Store
	listed map[string][]store.Entry
	remote *remoteExplorer // nil unless the store is a store.Remote
	// sparesListing is set for a write, whose cost must not grow with the files that are there already.
	sparesListing bool
}

func newExplorer(ctx context.Context, s store.Store) explorer {
	return explorer{ctx: ctx, store: s, listed: map[string][]store.Entry{}, remote: newRemoteExplorer(s)}
}

func (e explorer) list(folder string) ([]store.Entry, error) {
	if entries, known := e.listed[folder]; known {
		return entries, nil
	}
	if err := e.ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := e.store.List(e.ctx, folder)
	if err != nil {
		return nil, e.remote.note(err)
	}
	e.listed[folder] = entries
	return entries, nil
}

func (e explorer) stat(path string) (store.Entry, error) {
	siblings, isListed := e.listed[store.Dir(path)]
	at, found := slices.BinarySearchFunc(siblings, store.Base(path), func(entry store.Entry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	switch {
	case found && siblings[at].Path == path:
		return siblings[at], nil
	case e.remote == nil:
		return e.store.Stat(e.ctx, path)
	case isListed && path != store.Dir(path):
		return store.Entry{Path: path}, fs.ErrNotExist
	default:
		return e.statRemote(path)
	}
}

// exists counts a broken link too.
func (e explorer) exists(path string) bool {
	entry, err := e.stat(path)
	return err == nil || entry.IsLink
}

// IsHidden reports whether a name is that of a marker or a file being written, such as _SUCCESS.
func IsHidden(name string) bool {
	isMarker := name[0] == '_' && !strings.Contains(name, "=")
	return name[0] == '.' || isMarker || strings.HasSuffix(name, "._COPYING_")
}
