package upkeep

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/delta/txlog"
)

// Vacuum finds what lies in a table's folder, and is needed by no version that was the latest within some time.
type Vacuum struct {
	Store store.Store
	Root  string
	// Partitioning is the stored names of the partition columns, whose folders count even if they look hidden.
	Partitioning []string
	Now          time.Time
	Retention    time.Duration
	Lite         bool     // only what the log names is garbage
	Lent         []string // the paths of the files that shallow clones need
}

func (v Vacuum) cutoff() time.Time { return v.Now.Add(-v.Retention) }

// Candidates returns the files and the empty folders that are old enough to go, and how many folders it has listed.
// It follows no link, and passes over what is hidden and what belongs to another table.
func (v Vacuum) Candidates(ctx context.Context) (old []store.Entry, folders int64, _ error) {
	list, err := v.lister(ctx)
	if err != nil {
		return nil, 0, store.Unreadable(v.Root, err)
	}
	_, hasRealFolders := v.Store.(store.FileSystem)
	for waiting := []store.Entry{{Path: v.Root}}; len(waiting) > 0; waiting = waiting[1:] {
		folder := waiting[0]
		entries, err := list(folder.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, store.Unreadable(folder.Path, err)
		}
		folders++
		if folder.Path != v.Root && slices.ContainsFunc(entries, isLog) {
			continue
		}
		if hasRealFolders && folder.Path != v.Root && len(entries) == 0 && !folder.Modified.After(v.cutoff()) {
			old = append(old, folder)
		}
		for _, entry := range entries {
			switch {
			case entry.IsLink || entry.Err != nil || v.isHidden(entry):
			case entry.IsFolder:
				waiting = append(waiting, entry)
			case !entry.Modified.After(v.cutoff()):
				old = append(old, entry)
			}
		}
	}
	return old, folders, nil
}

// lister returns a way to list the table's folders. A remote store is asked for all at once.
func (v Vacuum) lister(ctx context.Context) (func(folder string) ([]store.Entry, error), error) {
	remote, ok := v.Store.(store.Remote)
	if !ok {
		return func(folder string) ([]store.Entry, error) { return v.Store.List(ctx, folder) }, nil
	}
	listed, err := remote.ListBelow(ctx, v.Root, "")
	return func(folder string) ([]store.Entry, error) { return listed[folder], nil }, err
}

// isLog reports whether an entry makes its folder a table: one of Delta, Hudi, Iceberg or a streaming query.
func isLog(entry store.Entry) bool {
	return slices.Contains([]string{txlog.FolderName, ".hoodie", icebergFolder, "_spark_metadata"}, entry.Name())
}

// icebergFolder describes a table to the readers of Iceberg.
const icebergFolder = "metadata"

func (v Vacuum) isHidden(entry store.Entry) bool {
	name := entry.Name()
	column, _, hasValue := strings.Cut(name, "=")
	switch {
	case entry.IsFolder && hasValue && slices.Contains(v.Partitioning, txlog.PathOf(column)):
		return false
	case entry.IsFolder && name == icebergFolder:
		return true
	default:
		return name != "_change_data" && (name[0] == '_' || name[0] == '.')
	}
}

// Garbage returns those of some candidates that a log, whose latest state is given, has no use for.
func (v Vacuum) Garbage(log *txlog.Log, state *txlog.State, candidates []store.Entry) ([]store.Entry, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	needed, err := v.namedFiles(log, state)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(candidates, func(entry store.Entry) bool {
		isNeeded, isNamed := needed[v.keyOf(entry.Path)]
		return isNeeded || v.Lite && !isNamed
	}), nil
}

// keyOf is equal for all paths to one file, even on a disk where letter case does not count.
func (v Vacuum) keyOf(path string) string { return strings.ToLower(store.RealPath(v.Store, path)) }

// mention is a data file or a file of changes as the log names it, with its deletion vector, if it has one.
type mention struct {
	uri    string
	vector *deletion.Descriptor
	needed bool
}

// namedFiles says, by the key of each file that a log names, whether it is still needed.
func (v Vacuum) namedFiles(log *txlog.Log, state *txlog.State) (map[string]bool, error) {
	mentions, err := v.mentions(log, state)
	if err != nil {
		return nil, err
	}
	byPath := map[string]bool{}
	for _, m := range mentions {
		paths, err := v.pathsOf(m)
		if err != nil {
			return nil, store.Unreadable(store.Join(v.Root, txlog.FolderName), err)
		}
		for _, path := range paths {
			byPath[path] = byPath[path] || m.needed
		}
	}
	for _, path := range v.Lent {
		byPath[path] = true
	}
	byKey := make(map[string]bool, len(byPath))
	for path, needed := range byPath {
		key := v.keyOf(path)
		byKey[key] = byKey[key] || needed
	}
	return byKey, nil
}

// mentions goes through the commits too, since a checkpoint has no change data, and drops old tombstones.
func (v Vacuum) mentions(log *txlog.Log, state *txlog.State) (all []mention, _ error) {
	isRecent := func(moment time.Time) bool { return v.Retention > 0 && moment.After(v.cutoff()) }
	for _, file := range state.Files {
		all = append(all, mention{file.Path, file.DeletionVector, true})
	}
	for _, file := range state.Tombstones {
		all = append(all, mention{file.Path, file.DeletionVector, isRecent(time.UnixMilli(file.DeletionTimestamp))})
	}

	clock := log.Clock(state.Definition.Settings)
	for versions := range slices.Chunk(log.Versions(), store.RemoteCalls) {
		commits, err := log.CommitsOf(versions)
		if err != nil {
			return nil, err
		}
		for _, commit := range commits {
			isRetained := isRecent(clock.TimeOfCommit(commit))
			for _, action := range commit.Actions {
				if file := action.Remove; file != nil {
					needed := isRetained || isRecent(time.UnixMilli(file.DeletionTimestamp))
					all = append(all, mention{file.Path, file.DeletionVector, needed})
				}
				if file := action.Change; file != nil {
					all = append(all, mention{file.Path, nil, isRetained})
				}
			}
		}
	}
	return all, nil
}

func (v Vacuum) pathsOf(m mention) ([]string, error) {
	paths := []string{txlog.Resolve(v.Root, m.uri)}
	if m.needed && strings.Contains(m.uri, "%") { // some writers have left their paths unescaped
		paths = append(paths, store.Join(v.Root, m.uri))
	}
	switch {
	case m.vector == nil || m.vector.StorageType == deletion.Inline:
		return paths, nil
	case m.vector.StorageType == deletion.ByPath:
		return append(paths, txlog.Resolve(v.Root, m.vector.PathOrInlineDv)), nil
	}
	name, err := m.vector.FileName()
	return append(paths, store.Join(v.Root, name)), err
}
