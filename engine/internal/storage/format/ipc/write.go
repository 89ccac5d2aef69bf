package ipc

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/types"
)

type writer struct {
	*ipc.FileWriter
	schema *arrow.Schema
}

// Extension implements format.Format.
func (Format) Extension() string { return ".arrow" }

// Holds reports that Arrow has a form for every type.
func (Format) Holds(*types.Type) bool { return true }

// NewWriter implements format.Format.
func (Format) NewWriter(w io.Writer, columns []types.Field) (format.Writer, error) {
	schema := arrowvec.Schema(columns)
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(schema))
	return writer{file, schema}, err
}

func (w writer) Write(b *vec.Batch) error {
	return w.FileWriter.Write(arrowvec.Export(w.schema, b))
}
