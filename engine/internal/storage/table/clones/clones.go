// Package clones keeps a table from deleting the files that its shallow clones read.
//
// A shallow clone leaves a marker, which holds the path of its folder, with each table whose files it names.
// A marker says only where to look. The log that is there by now says which files are needed, if any.
package clones

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
)

// Clone is a table that has left a marker.
type Clone struct {
	Folder string
	Files  []string // the paths of those that its latest version needs outside that folder
}

// Of returns the clones of the table in a folder.
func Of(ctx context.Context, host table.Host, folder string) ([]Clone, error) {
	s, err := host.Stores.Of(folder)
	if err != nil {
		return nil, err
	}
	path := store.Join(folder, markerFolder)
	markers, err := s.List(ctx, path)
	if store.IsFailure(err) || errors.Is(err, fs.ErrPermission) {
		return nil, store.Unreadable(path, err)
	}

	var found []Clone
	for _, marker := range markers {
		if !markerName.MatchString(marker.Name()) { // as when it is still being written
			continue
		}
		content, err := store.ReadListed(ctx, s, marker)
		if err != nil {
			return nil, store.Unreadable(marker.Path, err)
		}
		clone := Clone{Folder: string(content)}
		clone.Files, err = borrowedFiles(ctx, host, clone.Folder)
		if err != nil {
			return nil, unreadable(clone, marker, err)
		}
		found = append(found, clone)
	}
	return found, ctx.Err()
}

func unreadable(clone Clone, marker store.Entry, cause error) error {
	if sqlerr.IsCancellation(cause) {
		return cause
	}
	return sqlerr.New(refusalClass, "The shallow clone at %s may need this table's files, and cannot be read. %s",
		clone.Folder, sqlerr.From(cause).Message).WithHint("To give up the clone, delete %s.", marker.Path)
}

// borrowedFiles returns those that the latest version in a folder needs outside it. The folder need not have a log.
func borrowedFiles(ctx context.Context, host table.Host, folder string) ([]string, error) {
	s, err := host.Stores.Of(folder)
	if err != nil {
		return nil, err
	}
	if entry, err := s.Stat(ctx, folder); err == nil && !entry.IsFolder {
		return nil, nil
	}
	log, err := txlog.List(host.Job(ctx), s, folder)
	if err != nil || log.Latest() == txlog.NoVersion {
		return nil, err
	}
	state, err := log.State(log.Latest())
	if err != nil {
		return nil, err
	}
	return outside(folder, state.Files), nil
}

const refusalClass = "TABLE_HAS_SHALLOW_CLONE"

// CheckUnneeded reports an error if a clone of the table in a folder needs any of some files or folders, which are
// about to be deleted or moved. A clone that lies among those goes with them, and so needs nothing.
func CheckUnneeded(ctx context.Context, host table.Host, folder string, going ...string) error {
	if len(going) == 0 {
		return nil
	}
	found, err := Of(ctx, host, folder)
	if err != nil || len(found) == 0 {
		return err
	}
	isGoing := isAmong(host.Stores, going)
	for _, clone := range found {
		if !isGoing(clone.Folder) && slices.ContainsFunc(clone.Files, isGoing) {
			return sqlerr.New(refusalClass, "The shallow clone at %s needs files in %s, so nothing was changed.",
				clone.Folder, folder).
				WithHint("Drop the clone first, and delete its folder if it has a LOCATION. DEEP CLONE keeps its rows.")
		}
	}
	return nil
}

// isAmong returns a test of whether a path is one of some others, or lies below one, whatever links lead there.
func isAmong(stores store.Router, paths []string) func(path string) bool {
	isListed := map[string]bool{}
	for _, path := range paths {
		isListed[stores.RealPath(path)] = true
	}
	return func(path string) bool {
		for !isListed[stores.RealPath(path)] {
			above := store.Dir(path)
			if above == path {
				return false
			}
			path = above
		}
		return true
	}
}
