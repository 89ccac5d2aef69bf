// Package tree reads the files below a metadata file: a snapshot's manifest list, its manifests, and what they name.
package tree

import (
	"errors"
	"fmt"
	"io/fs"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/sqlerr"
)

// Tree is one version of a table, as one statement reads it. Several goroutines may use it at once.
type Tree struct {
	*Root
	Name string // for messages
	Host table.Host
	Job  format.Job
}

// Manifests returns those of a snapshot, which are none for nil.
func (t *Tree) Manifests(s *metadata.Snapshot) ([]*manifest.Manifest, error) {
	switch {
	case s == nil:
		return nil, nil
	case s.KeyID != "":
		return nil, errEncrypted()
	case s.ManifestList == "" && s.Manifests == nil:
		return nil, store.Unreadable(t.MetadataPath, fmt.Sprintf("its snapshot %d names no manifests", s.ID))
	case s.ManifestList == "":
		unlisted := func(path string) *manifest.Manifest { return &manifest.Manifest{Path: path} }
		return slice.Map(s.Manifests, unlisted), nil
	}
	return decode(t, s.ManifestList, 0, fmt.Sprint(s.ID), func(content []byte) ([]*manifest.Manifest, int, error) {
		manifests, err := manifest.ReadList(content)
		// Avro has no mark at its end, so a file may be cut short between two blocks.
		if files := s.Summary["total-data-files"]; err == nil && len(manifests) == 0 && files != "" && files != "0" {
			err = errCutShort
		}
		return manifests, len(manifests) * manifestBytes, err
	})
}

var errCutShort = errors.New("it is cut short")

func errEncrypted() error { return sqlerr.NotImplemented("encrypted Iceberg tables") }

// Entries reads manifests side by side, and returns the files that keep wants of them, in order.
func Entries[T any](t *Tree, manifests []*manifest.Manifest, keep func(manifest.Entry) (T, bool)) (all []T, _ error) {
	kept := make([][]T, len(manifests))
	paths := slice.Map(manifests, func(m *manifest.Manifest) string { return m.Path })
	err := t.Each(paths, func(i int) error {
		entries, err := t.entries(manifests[i])
		for _, e := range entries {
			if item, isKept := keep(e); isKept {
				kept[i] = append(kept[i], item)
			}
		}
		return err
	})
	for _, some := range kept {
		all = append(all, some...)
	}
	return all, err
}

func (t *Tree) entries(m *manifest.Manifest) ([]manifest.Entry, error) {
	if files, isKnown := m.Files(); isKnown && files == 0 {
		return nil, nil
	}
	if len(m.KeyMetadata) > 0 {
		return nil, errEncrypted()
	}
	inherited := fmt.Sprint(m.SequenceNumber, deref(m.SnapshotID), deref(m.FirstRowID))
	entries, err := decode(t, m.Path, m.Size, inherited, func(content []byte) ([]manifest.Entry, int, error) {
		if int64(len(content)) < m.Size {
			return nil, 0, errCutShort
		}
		entries, err := m.Read(content)
		return entries, bytesOf(entries), err
	})
	if err != nil {
		return nil, err
	}

	for _, e := range entries {
		if spec := t.Spec(e.SpecID); spec == nil || len(spec.Fields) != len(e.Partition) {
			return nil, store.Unreadable(t.Resolve(m.Path), "its partitions are not those of any spec of its table")
		}
	}
	return entries, nil
}

func deref(number *int64) any {
	if number == nil {
		return nil
	}
	return *number
}

// decode returns what parse makes of a file that never changes, and remembers that. The size is 0 if it is unknown.
// The key tells apart whatever else the result depends on.
func decode[T any](t *Tree, written string, size int64, key string, parse parser[T]) (none T, _ error) {
	path := t.Resolve(written)
	key = fmt.Sprintln(path, t.UUID, size, key)
	if store.IsLocal(path) { // where it costs little to see that the file is still the same
		f, err := t.Locate(written, size)
		if err != nil {
			return none, err
		}
		key += f.Version
	}
	return remember(key, func() (T, int, error) {
		f, err := t.Locate(written, size)
		if err != nil {
			return none, 0, err
		}
		return parseFile(t.Job.Context, f, parse)
	})
}

// Each calls read for some of the table's files, side by side.
func (t *Tree) Each(written []string, read func(i int) error) error {
	files := make([]format.File, len(written))
	for i := range files {
		files[i].Path = t.Resolve(written[i])
	}
	return t.Job.Each(files, read)
}

// LocateFile is Locate for a data file or a delete file.
func (t *Tree) LocateFile(f *manifest.File) (format.File, error) {
	if len(f.KeyMetadata) > 0 {
		return format.File{}, errEncrypted()
	}
	return t.Locate(f.Path, f.Size)
}

// Locate returns a file that the table names. If its size is known, a remote store is not asked.
func (t *Tree) Locate(written string, size int64) (format.File, error) {
	path := t.Resolve(written)
	s, err := t.stores.Of(path)
	if err != nil {
		return format.File{}, err
	}
	described := store.Entry{Path: path, Size: size, Version: fmt.Sprint(t.UUID, ":", size)}
	entry, err := store.Locate(t.Job.Context, s, described)
	if errors.Is(err, fs.ErrNotExist) {
		return format.File{}, t.missing(path)
	}
	if err != nil {
		return format.File{}, store.Unreadable(path, err)
	}
	return format.File{Entry: entry, Store: s}, nil
}

func (t *Tree) missing(path string) error {
	err := sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST", "The metadata of %s names the file %s, which is gone.",
		t.Name, path)
	if t.movedTo != "" {
		return err.WithHint("The table was written at %s. A copy needs all of that folder.", t.Location)
	}
	return err.WithHint("Expiring a snapshot deletes its files. Nothing else should delete any.")
}
