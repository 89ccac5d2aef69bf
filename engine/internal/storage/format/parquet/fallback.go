package parquet

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/types"
)

// arrowChunk reads any column through the library's Arrow reader.
type arrowChunk struct {
	column      *pqarrow.ColumnReader
	position    int
	run, picked vec.Vector
	t           *types.Type
}

func openArrowChunk(handle *files.Content, ft *footer, column *storedColumn, group int, t *types.Type) (chunkReader, error) {
	given, err := ft.forLibrary()
	if err != nil {
		return nil, err
	}
	library, err := file.NewParquetReader(handle, file.WithMetadata(given.metadata))
	if err != nil {
		return nil, err
	}
	reader, err := pqarrow.NewFileReader(library, pqarrow.ArrowReadProperties{BatchSize: vec.BatchSize}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	reader.Manifest = given.manifest
	leaves := map[int]bool{}
	collectLeaves(column.field, leaves)
	c := &arrowChunk{t: t}
	c.column, err = reader.GetFieldReader(context.Background(), column.position, leaves, []int{group})
	return c, err
}

func collectLeaves(field *pqarrow.SchemaField, leaves map[int]bool) {
	if len(field.Children) == 0 {
		leaves[field.ColIndex] = true
	}
	for i := range field.Children {
		collectLeaves(&field.Children[i], leaves)
	}
}

func (c *arrowChunk) read(start, n int, rows []int32) (*vec.Vector, error) {
	for c.position < start {
		if err := c.next(min(start-c.position, vec.BatchSize)); err != nil {
			return nil, err
		}
	}
	if err := c.next(n); err != nil || rows == nil {
		return &c.run, err
	}
	return c.picked.Gather(&c.run, rows), nil
}

func (c *arrowChunk) next(n int) error {
	values, err := c.column.NextBatch(int64(n))
	if err != nil {
		return err
	}
	defer values.Release()
	if values.Len() != n {
		return errCorruptPage
	}
	c.position += n
	c.run.ResetAs(c.t, 0)
	for _, piece := range values.Chunks() {
		c.run.Append(arrowvec.Import(piece, c.t), nil)
	}
	return nil
}

func (c *arrowChunk) close() { c.column.Release() }
