// Package datafile reads the rows of a table's files. It finds fields by their ids, and supplies those that are absent.
package datafile

import (
	"fmt"
	"iter"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/tree"
	"matchbook/engine/types"
)

// Deleted has the positions of the rows that no longer count, by the path of their file as its manifest spells it.
type Deleted map[string]*roaring64.Bitmap

// SetOf returns some files as rows of some columns, all of which are readable.
func SetOf(t *tree.Tree, columns []*metadata.Field, files []*manifest.File, deleted Deleted) (fileset.Set, error) {
	c := &contents{tree: t, columns: columns, files: files, deleted: deleted, byPath: map[string]*manifest.File{}}
	c.fields = slice.Map(columns, (*metadata.Field).SQL)
	set := fileset.Set{
		Name:    t.Name,
		Columns: c.fields,
		Missing: map[string]any{},
		Format:  mixedFormat{contents: c},
		Job:     t.Job,
		Log:     c,
	}
	positions := map[int32]int{}
	for i, column := range columns {
		initial, err := column.Initial()
		if err != nil {
			return set, err
		}
		set.Missing[column.Name] = initial
		positions[column.ID] = i
	}

	for _, f := range files {
		listed, err := c.list(f, positions)
		if err != nil {
			return set, err
		}
		c.byPath[listed.Path] = f
		set.Files = append(set.Files, listed)
	}
	return set, nil
}

// list returns a file as a set has it. The positions are those of the columns, by their ids.
func (c *contents) list(f *manifest.File, positions map[int32]int) (_ *fileset.File, err error) {
	listed := &fileset.File{Fixed: map[int]any{}}
	listed.Entry = store.Entry{Path: c.tree.Resolve(f.Path), Size: f.Size}
	for id, value := range c.identities(f) {
		i, isColumn := positions[id]
		if !isColumn {
			continue
		}
		listed.Fixed[i], err = boxIdentity(c.columns[i], value)
		if err != nil {
			return nil, listed.Unreadable(err)
		}
	}
	return listed, nil
}

func boxIdentity(f *metadata.Field, value any) (any, error) {
	boxed, fits := f.Type.Box(value)
	if !fits {
		return nil, fmt.Errorf("its partition's value of `%s` is not of the type %s", f.Name, f.Type.Name)
	}
	return boxed, nil
}

// contents is what the manifests say of a set's files. It implements fileset.Log.
type contents struct {
	tree    *tree.Tree
	columns []*metadata.Field
	fields  []types.Field // the same, as Spark has them
	files   []*manifest.File
	byPath  map[string]*manifest.File // as they are resolved
	deleted Deleted
}

// identities yields the ids of the fields that partition a data file as they are, with their values in it.
// An imported file may lack those fields.
func (c *contents) identities(f *manifest.File) iter.Seq2[int32, any] {
	return func(yield func(int32, any) bool) {
		for i, field := range c.tree.Spec(f.SpecID).Fields {
			isIdentity := f.Content == manifest.Data && field.Transform.Name == metadata.Identity
			if isIdentity && !yield(field.SourceID, f.Partition[i]) {
				return
			}
		}
	}
}

func (c *contents) Locate(file int) (format.File, error) { return c.tree.LocateFile(c.files[file]) }

func (c *contents) Mask(file int) (fileset.Mask, error) {
	return fileset.Mask{Rows: c.deleted[c.files[file].Path]}, nil
}

// Summarizer knows nothing, since the files were chosen by their metrics.
func (*contents) Summarizer() func(file, column int) source.Summary {
	return func(int, int) source.Summary { return source.Summary{} }
}

func (*contents) Scanned(source.Request, []int) {}
