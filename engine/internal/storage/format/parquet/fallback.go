package parquet

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// arrowChunk reads any column through the library's Arrow reader.
type arrowChunk struct {
	column      *pqarrow.ColumnReader
	position    int
	run, picked vec.Vector
	t           *types.Type
}

// openArrowChunk reads a column as a t. If pruned is set, it reads only the fields of that, and the others are NULL.
func (r *reader) openArrowChunk(column *storedColumn, t, pruned *types.Type) (chunkReader, error) {
	given, err := r.forLibrary()
	if err != nil {
		return nil, err
	}
	library, err := file.NewParquetReader(r.handle, file.WithMetadata(given.metadata))
	if err != nil {
		return nil, err
	}
	properties := pqarrow.ArrowReadProperties{BatchSize: vec.BatchSize}
	reader, err := pqarrow.NewFileReader(library, properties, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	reader.Manifest = given.manifest
	leaves := map[int]bool{}
	collectWantedLeaves(column.field, column.natural, pruned, leaves)
	c := &arrowChunk{t: t}
	c.column, err = reader.GetFieldReader(r.ctx, column.position, leaves, []int{r.group})
	return c, err
}

// collectWantedLeaves adds the leaves of a field that is stored as a t, or only those below the fields of pruned.
func collectWantedLeaves(field *pqarrow.SchemaField, t, pruned *types.Type, leaves map[int]bool) {
	before := len(leaves)
	if pruned != nil && pruned.Kind == types.StructKind && t.Kind == types.StructKind {
		for i, stored := range t.Fields {
			// Names that differ only in their case are read together, so that each is matched as in the whole.
			for _, wanted := range pruned.Fields {
				if strings.EqualFold(wanted.Name, stored.Name) {
					collectWantedLeaves(&field.Children[i], stored.Type, wanted.Type, leaves)
				}
			}
		}
	}
	if len(leaves) == before { // a struct needs some leaf to say where it is NULL
		collectLeaves(field, leaves)
	}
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
