package clones

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/delta/txlog"
)

// markerFolder lies in that of a source. Every engine passes over a name that begins with a dot.
const markerFolder = ".matchbook-clones"

// markerName is a digest of the marker's content, so that a marker never changes.
var markerName = regexp.MustCompile(`^[0-9a-f]{32}$`)

// Register leaves the markers of a table that is about to have some files. It warns of those that it cannot write.
func Register(ctx context.Context, host table.Host, folder string, files []*txlog.Add) {
	mark(ctx, host, folder, outside(folder, files))
}

// RegisterMove is Register for any table whose folder is about to be moved.
func RegisterMove(ctx context.Context, host table.Host, from, to string) {
	borrowed, _ := borrowedFiles(ctx, host, from) // a damaged table can still be moved
	mark(ctx, host, to, borrowed)
}

// outside returns the paths of those of some files, and of their deletion vectors, that lie outside a folder.
func outside(folder string, files []*txlog.Add) (paths []string) {
	for _, file := range files {
		uris := []string{file.Path}
		if vector := file.DeletionVector; vector != nil && vector.StorageType == deletion.ByPath {
			uris = append(uris, vector.PathOrInlineDv)
		}
		for _, uri := range uris {
			path := txlog.Resolve(folder, uri)
			if _, isInside := store.Rel(folder, path); !isInside {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func mark(ctx context.Context, host table.Host, clone string, borrowed []string) {
	digest := sha256.Sum256([]byte(clone))
	name := fmt.Sprintf("%x", digest[:16])
	for source := range sourcesOf(ctx, host.Stores, borrowed) {
		s, err := host.Stores.Of(source)
		if err != nil || store.IsAbsent(ctx, s, source) { // the clone cannot be read then, and says so itself
			continue
		}
		err = store.WriteFile(ctx, s, store.Join(source, markerFolder, name), store.IfAbsent, []byte(clone))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			host.Warn(fmt.Sprintf("%s cannot be written, so nothing keeps the files that its clone needs.", source))
		}
	}
}

// sourcesOf returns the folders of the tables that own some files. The clone of a clone has several.
func sourcesOf(ctx context.Context, stores store.Router, paths []string) map[string]bool {
	folders := map[string]bool{}
	for _, path := range paths {
		folders[store.Dir(path)] = true
	}
	logged := map[string]bool{}
	hasLog := func(folder string) bool {
		if _, isKnown := logged[folder]; !isKnown {
			s, err := stores.Of(folder)
			logged[folder] = err == nil && store.HasFolder(ctx, s, store.Join(folder, txlog.FolderName))
		}
		return logged[folder]
	}

	sources := map[string]bool{}
	for folder := range folders {
		for strings.Contains(store.Base(folder), "=") && store.Dir(folder) != folder && !hasLog(folder) {
			folder = store.Dir(folder) // it was a partition's
		}
		if above := store.Dir(folder); !hasLog(folder) && hasLog(above) {
			folder = above // it was one of Delta's random prefixes
		}
		sources[folder] = true
	}
	return sources
}
