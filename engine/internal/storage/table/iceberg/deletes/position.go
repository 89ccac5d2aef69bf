package deletes

import (
	"bytes"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/partition"
)

// The ids of the columns of a position delete file.
const pathID, positionID = 2147483546, 2147483545

func (f *finder) applyPositions(all []manifest.Entry) error {
	var needed []*manifest.File
	for _, d := range all {
		applies := func(file *manifest.File) bool { return f.positionsApply(d.File, file) }
		if slices.ContainsFunc(f.scopeOf(d), applies) {
			needed = append(needed, d.File)
		}
	}
	return f.each(needed, f.applyPositionFile)
}

// scopeOf returns the data files that a position delete file may name.
func (f *finder) scopeOf(d manifest.Entry) []*manifest.File {
	lower, upper := d.Lower.Of(pathID), d.Upper.Of(pathID)
	switch {
	case d.ReferencedFile != nil:
		return []*manifest.File{f.byPath[*d.ReferencedFile]}
	case lower != nil && upper != nil && bytes.Equal(*lower, *upper):
		return []*manifest.File{f.byPath[string(*lower)]}
	default:
		return f.byPartition[partition.Key(d.File)]
	}
}

// positionsApply takes nil for a file that is not wanted. A deletion vector holds all that was deleted before it.
func (f *finder) positionsApply(d, file *manifest.File) bool {
	return file != nil && file.SequenceNumber <= d.SequenceNumber && !f.hasVector[file]
}

func (f *finder) applyPositionFile(d *manifest.File) error {
	columns := []*metadata.Field{
		{ID: pathID, Name: "file_path", Type: metadata.Primitive("string")},
		{ID: positionID, Name: "pos", Type: metadata.Primitive("long")},
	}
	var path string
	rows := roaring64.New() // those of that path, which come together
	flush := func() {
		if file := f.byPath[path]; f.positionsApply(d, file) {
			f.mark(file, rows)
		}
	}

	err := f.read(d, columns, func(b *vec.Batch) error {
		paths, positions := b.Cols[0], b.Cols[1]
		for row, position := range vec.Values[int64](positions)[:b.Len] {
			if paths.IsNull(row) || positions.IsNull(row) || position < 0 {
				return f.unreadable(d, "it has a row that is not a path and a position")
			}
			if paths.Str(row) != path {
				flush()
				path, rows = strings.Clone(paths.Str(row)), roaring64.New()
			}
			rows.Add(uint64(position))
		}
		return nil
	})
	flush()
	return err
}
