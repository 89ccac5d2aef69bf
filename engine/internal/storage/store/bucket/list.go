package bucket

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
)

// List implements store.Store.
func (s *Store) List(ctx context.Context, folder string) ([]store.Entry, error) {
	return s.Peek(ctx, folder, "", 0)
}

// Peek implements store.Remote. For 0, it returns all.
func (s *Store) Peek(ctx context.Context, folder, prefix string, most int) ([]store.Entry, error) {
	listed, err := s.listFolders(ctx, folder, Query{Prefix: prefix, Delimited: true, Most: most})
	if err != nil {
		return nil, err
	}
	entries, exists := listed[folder]
	if _, _, key := split(folder); !exists && key != "" {
		return nil, fs.ErrNotExist
	}
	return entries, nil
}

// ListBelow implements store.Remote.
func (s *Store) ListBelow(ctx context.Context, folder, prefix string) (map[string][]store.Entry, error) {
	listed, err := s.listFolders(ctx, folder, Query{Prefix: prefix})
	if prefix != "" { // the folder itself was not seen whole
		delete(listed, folder)
	}
	return listed, err
}

// listFolders returns, by folder, the entries that a query finds. Its prefix is within the given folder.
func (s *Store) listFolders(ctx context.Context, folder string, query Query) (map[string][]store.Entry, error) {
	at, err := s.reach(ctx, folder)
	if err != nil {
		return nil, err
	}
	base := strings.TrimPrefix(at.key+"/", "/")
	query.Prefix = base + query.Prefix
	objects, err := at.list(ctx, query)
	if err != nil {
		return nil, err
	}

	t := tree{}
	for _, object := range objects {
		if name, isBelow := strings.CutPrefix(object.Key, base); isBelow {
			t.add(folder, name, object)
		}
	}
	return t.sorted(), nil
}

// pageKeys is the most that S3 puts on a page.
const pageKeys = 1000

// list goes through the pages of a query until it has as many objects as that asks for, or all.
func (p place) list(ctx context.Context, query Query) (objects []Object, _ error) {
	most := query.Most
	if most == 0 {
		query.Most = pageKeys
	}
	for {
		page, err := fetch.Retry(ctx, func() (Page, error) { return p.List(ctx, query) })
		if errors.Is(err, fs.ErrNotExist) { // which an absent folder never causes
			return nil, Missing("bucket for", p.path)
		}
		if err != nil {
			return nil, p.explain(err)
		}
		objects = append(objects, page.Objects...)
		switch {
		case page.Next == "" || most > 0 && len(objects) >= most:
			return objects, nil
		case page.Next == query.Token:
			return nil, errors.New("its server sends the same page of a listing again and again")
		}
		query.Token = page.Next
	}
}

// tree has the entries of folders, by the path of the folder and then by name.
type tree map[string]map[string]store.Entry

// folderSuffix ends the name of the object by which EMR marks a folder.
const folderSuffix = "_$folder$"

var (
	errOddKey    = errors.New("a key there has a part that is empty or only dots, which no path can name")
	errAmbiguous = errors.New("it is the name of both an object and a folder")
)

// add enters an object by its name within a folder, and the folders on the way to it.
func (t tree) add(folder, name string, object Object) {
	if marked, isMarker := strings.CutSuffix(name, folderSuffix); isMarker && object.Size == 0 {
		name = marked + "/"
	}
	for {
		if t[folder] == nil {
			t[folder] = map[string]store.Entry{}
		}
		first, rest, isFolder := strings.Cut(name, "/")
		path := folder + "/" + first
		switch {
		case name == "": // the folder's own marker
			return
		case first == "" || first == "." || first == "..":
			t[folder][first] = store.Entry{Path: folder + "/" + name, Err: errOddKey}
			return
		case !isFolder:
			t.put(folder, first, fileEntry(path, object))
			return
		}
		t.put(folder, first, store.Entry{Path: path, IsFolder: true})
		folder, name = path, rest
	}
}

// put lets a folder hide an empty object of the same name.
func (t tree) put(folder, name string, entry store.Entry) {
	other, isTaken := t[folder][name]
	switch {
	case !isTaken:
	case other.IsFolder == entry.IsFolder:
		return
	case other.Size+entry.Size > 0:
		entry = store.Entry{Path: entry.Path, Size: other.Size + entry.Size, Err: errAmbiguous}
	case other.IsFolder:
		return
	}
	t[folder][name] = entry
}

func (t tree) sorted() map[string][]store.Entry {
	listed := make(map[string][]store.Entry, len(t))
	for folder, byName := range t {
		entries := make([]store.Entry, 0, len(byName))
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			entries = append(entries, byName[name])
		}
		listed[folder] = entries
	}
	return listed
}
