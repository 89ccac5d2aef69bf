package backend

import (
	"github.com/apache/arrow-go/v18/arrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
)

// export is one of a result's Arrow batches, with the vectors that it was made from.
type export struct {
	batch   arrow.RecordBatch
	vectors []*vec.Vector
}

// AppendVectors is how the embedded engine adds rows to r, whose Columns must be set. Batches gets them as Arrow,
// and Text reads the vectors themselves, so they must not change afterwards. Other back ends fill in Batches.
func (r *Result) AppendVectors(batches ...*vec.Batch) {
	schema := arrowvec.Schema(r.Columns)
	for _, b := range batches {
		batch := arrowvec.Export(schema, b)
		r.Batches = append(r.Batches, batch)
		r.exports = append(r.exports, export{batch, b.Cols})
	}
}

// vectors returns the columns of r.Batches[i]. They are imported if the batch came as Arrow, or has been replaced.
func (r *Result) vectors(i int) []*vec.Vector {
	batch := r.Batches[i]
	if i < len(r.exports) && r.exports[i].batch == batch {
		return r.exports[i].vectors
	}
	columns := make([]*vec.Vector, len(r.Columns))
	for c, column := range r.Columns {
		columns[c] = arrowvec.Import(batch.Column(c), column.Type)
	}
	return columns
}
