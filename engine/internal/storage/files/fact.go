package files

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Numbering is a Format whose readers may be Numbered.
type Numbering interface{ NumbersRows() bool }

// Numbered is a source.Reader that knows where in its file the current run begins.
type Numbered interface{ FirstRow() int64 }

var metadataFields = []types.Field{
	{Name: "file_path", Type: types.String}, {Name: "file_name", Type: types.String}, {Name: "file_size", Type: types.Long},
	{Name: "file_block_start", Type: types.Long}, {Name: "file_block_length", Type: types.Long},
	{Name: "file_modification_time", Type: types.Timestamp}, {Name: "row_index", Type: types.Long},
}

// With returns the table with a fact as one more column. A file counts as one block.
func (t *Table) With(fact source.Fact) source.Filed {
	column, valueFor := t.describe(fact)
	wider := &Table{layout: t.layout, members: slices.Clone(t.members), narrower: t, fact: fact, metadata: t.metadata}
	if fact == source.Metadata {
		wider.metadata = len(t.layout.Schema)
	}
	wider.layout.Identity += " " + string(fact)
	wider.layout.Schema = append(slices.Clip(t.layout.Schema), types.Field{Name: string(fact), Type: column})
	for i := range wider.members {
		m := &wider.members[i]
		m.positions, m.constants = append(slices.Clip(m.positions), absent), append(slices.Clip(m.constants), valueFor(m.File))
	}
	wider.stats = func() source.Stats {
		stats := t.Stats()
		stats.Columns = append(slices.Clip(stats.Columns), source.ColumnStats{})
		return stats
	}
	return wider
}

// Without returns the table that With extended, if any, and the fact.
func (t *Table) Without() (source.Filed, source.Fact) {
	if t.narrower == nil {
		return nil, ""
	}
	return t.narrower, t.fact
}

func (t *Table) describe(fact source.Fact) (*types.Type, func(File) any) {
	switch fact {
	case source.FileName:
		return types.String, func(f File) any { return "file://" + f.uriPath() }
	case source.BlockStart:
		return types.Long, func(File) any { return int64(0) }
	case source.BlockLength:
		return types.Long, func(f File) any { return f.Size }
	}
	fields := metadataFields
	if numbering, ok := t.layout.Format.(Numbering); !ok || !numbering.NumbersRows() {
		fields = fields[:len(fields)-1]
	}
	return types.Struct(fields...), func(f File) any {
		uri, modified := f.uriPath(), f.Modified.Truncate(time.Millisecond).UnixMicro()
		return []any{"file:" + uri, path.Base(uri), f.Size, int64(0), f.Size, modified, int64(0)}[:len(fields)]
	}
}

// unsafeInURI follows Java, which leaves the letters of all alphabets as they are. net/url does not.
var unsafeInURI = regexp.MustCompile(`[\p{Z}\p{Cc}"#%<>?\[\\\]^{|}` + "`]")

func (f File) uriPath() string {
	return unsafeInURI.ReplaceAllStringFunc(path.Join("/", filepath.ToSlash(f.Path)), func(character string) (escaped string) {
		for _, b := range []byte(character) {
			escaped += fmt.Sprintf("%%%02X", b)
		}
		return escaped
	})
}

// numberRows sets the last field of the metadata of the listed rows of a run, or of all for nil.
func numberRows(metadata *vec.Vector, first int64, rows []int32) {
	if rows == nil {
		rows = vec.Identity(metadata.Len())
	}
	metadata.Const = false
	indexes := vec.Values[int64](metadata.Kids[len(metadataFields)-1])
	for i, row := range rows {
		indexes[i] = first + int64(row)
	}
}
