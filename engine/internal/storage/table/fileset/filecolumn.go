package fileset

import (
	"path"
	"slices"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

var metadataFields = []types.Field{
	{Name: "file_path", Type: types.String},
	{Name: "file_name", Type: types.String},
	{Name: "file_size", Type: types.Long},
	{Name: "file_block_start", Type: types.Long},
	{Name: "file_block_length", Type: types.Long},
	{Name: "file_modification_time", Type: types.Timestamp},
	{Name: "row_index", Type: types.Long},
}

func (s *snapshot) With(column source.FileColumn) source.FileSnapshot {
	wider := *s
	wider.narrower = s
	wider.identity += " " + string(column)
	wider.fileColumns = append(slices.Clip(s.fileColumns), column)
	wider.schema = append(slices.Clip(s.schema), types.Field{Name: string(column), Type: s.typeOf(column)})
	wider.stats = func() source.Stats {
		stats := s.Stats()
		stats.Columns = append(slices.Clip(stats.Columns), source.ColumnStats{})
		return stats
	}
	return &wider
}

func (s *snapshot) Without() (source.FileSnapshot, source.FileColumn) {
	if s.narrower == nil {
		return nil, ""
	}
	return s.narrower, s.fileColumns[len(s.fileColumns)-1]
}

func (s *snapshot) typeOf(column source.FileColumn) *types.Type {
	switch column {
	case source.FileName:
		return types.String
	case source.Metadata:
		if s.CanSeek() {
			return types.Struct(metadataFields...)
		}
		return types.Struct(metadataFields[:len(metadataFields)-1]...)
	default:
		return types.Long
	}
}

// valueOf returns a column of type t for a file, which counts as one block. So does what was added to one.
func valueOf(column source.FileColumn, t *types.Type, f format.File) any {
	start := int64(0)
	if f.Tail != nil {
		f, start = f.Tail.Of, f.Tail.Start
	}
	switch column {
	case source.FileName:
		return store.EscapedURI(f.Path, "file://")
	case source.RowAddress:
		return int64(0)
	case source.BlockStart:
		return start
	case source.BlockLength:
		return f.Size - start
	default:
		uri := store.EscapedURI(f.Path, "file:")
		var modified any // NULL for a remote file whose log has no time
		if !f.Modified.IsZero() {
			modified = f.Modified.Truncate(time.Millisecond).UnixMicro()
		}
		return []any{uri, path.Base(uri), f.Size, start, f.Size - start, modified, int64(0)}[:len(t.Fields)]
	}
}

// isNumbered reports whether a column tells the rows of one file apart.
func (s *snapshot) isNumbered(c int) bool {
	if c < len(s.set.Columns) {
		return false
	}
	column := s.fileColumns[c-len(s.set.Columns)]
	return column == source.RowAddress || column == source.Metadata && s.CanSeek()
}

// numberRows sets the addresses, or the last field of the metadata, of the listed rows of a run, or of all for nil.
func numberRows(values *vec.Vector, file int, first int64, rows []int32) {
	if rows == nil {
		rows = vec.Identity(values.Len())
	}
	values.Const = false
	if values.Type.Kind == types.StructKind {
		values = values.Kids[len(metadataFields)-1]
	} else {
		first = source.AddressOf(file, first)
	}
	numbers := vec.Values[int64](values)
	for i, row := range rows {
		numbers[i] = first + int64(row)
	}
}
