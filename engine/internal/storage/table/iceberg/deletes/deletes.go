// Package deletes works out which rows of some data files a snapshot's delete files take away.
//
// Each kind ends as the positions of rows: deletion vectors are that already, position delete files list them,
// and equality deletes are looked for in the data.
package deletes

import (
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/iceberg/datafile"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/partition"
	"matchbook/engine/internal/storage/table/iceberg/tree"
)

// Find returns the deleted rows of some data files. It reads only the delete files that may apply to them.
func Find(t *tree.Tree, data []*manifest.File, deleteFiles []manifest.Entry) (datafile.Deleted, error) {
	if len(deleteFiles) == 0 {
		return nil, nil
	}
	f := &finder{tree: t, data: data, deleted: datafile.Deleted{}}
	f.index()

	equalities, positions := slice.Split(deleteFiles, func(d manifest.Entry) bool {
		return d.Content == manifest.EqualityDeletes
	})
	vectors, positions := slice.Split(positions, func(d manifest.Entry) bool {
		return strings.EqualFold(d.Format, "puffin")
	})
	if err := f.applyVectors(vectors); err != nil {
		return nil, err
	}
	if err := f.applyPositions(positions); err != nil {
		return nil, err
	}
	return f.deleted, f.applyEqualities(equalities)
}

type finder struct {
	tree        *tree.Tree
	data        []*manifest.File
	byPath      map[string]*manifest.File
	byPartition map[string][]*manifest.File
	hasVector   map[*manifest.File]bool

	lock    sync.Mutex
	deleted datafile.Deleted
}

func (f *finder) index() {
	f.byPath = make(map[string]*manifest.File, len(f.data))
	f.byPartition = map[string][]*manifest.File{}
	f.hasVector = map[*manifest.File]bool{}
	for _, file := range f.data {
		f.byPath[file.Path] = file
		key := partition.Key(file)
		f.byPartition[key] = append(f.byPartition[key], file)
	}
}

// mark adds to the deleted rows of a data file, and takes over the bitmap.
func (f *finder) mark(file *manifest.File, rows *roaring64.Bitmap) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if earlier := f.deleted[file.Path]; earlier != nil {
		earlier.Or(rows)
	} else if !rows.IsEmpty() {
		f.deleted[file.Path] = rows
	}
}

// each calls read for some files, side by side.
func (f *finder) each(files []*manifest.File, read func(*manifest.File) error) error {
	paths := slice.Map(files, func(file *manifest.File) string { return file.Path })
	return f.tree.Each(paths, func(i int) error { return read(files[i]) })
}

// read passes some columns of all the rows in a file to emit. A delete file must have them all.
func (f *finder) read(file *manifest.File, columns []*metadata.Field, emit func(*vec.Batch) error) error {
	set, err := datafile.SetOf(f.tree, columns, []*manifest.File{file}, nil)
	if err != nil {
		return err
	}
	if file.Content != manifest.Data {
		held, err := set.Holds()
		if err != nil {
			return err
		}
		for i, isHeld := range held {
			if !isHeld {
				return f.unreadable(file, "it lacks the column `"+columns[i].Name+"`")
			}
		}
	}
	return set.Each(f.tree.Host.Memory, emit)
}

func (f *finder) unreadable(file *manifest.File, cause any) error {
	return store.Unreadable(f.tree.Resolve(file.Path), cause)
}
