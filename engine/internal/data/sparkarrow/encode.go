package sparkarrow

import (
	"bytes"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Encoder writes batches with the Arrow schema that Spark gives their columns. Goroutines may share one.
type Encoder struct{ schema *arrow.Schema }

// NewEncoder returns an encoder whose timestamps are labelled with zone.
func NewEncoder(columns []types.Field, zone *time.Location) *Encoder {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrowField(column.Name, column.Type, column.Nullable, zone)
	}
	return &Encoder{arrow.NewSchema(fields, nil)}
}

// Encode returns one whole IPC stream: the schema, and b as one record batch. It only borrows b.
func (e *Encoder) Encode(b *vec.Batch) (_ []byte, err error) {
	defer recoverRefusal(&err)
	batch := arrowvec.View(e.schema, b)
	const frameBytes = 512
	size := frameBytes
	for i, column := range batch.Columns() {
		size += encodedSize(e.schema.Field(i).Name, column.Data())
	}

	stream := bytes.NewBuffer(vec.Make[byte](0, size))
	writer := ipc.NewWriter(stream, ipc.WithSchema(e.schema))
	if err := writer.Write(batch); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return stream.Bytes(), nil
}

// encodedSize errs on the large side, so that the stream is allocated once.
func encodedSize(name string, data arrow.ArrayData) int {
	const metadataBytes = 384
	size := metadataBytes + len(name)
	for _, buffer := range data.Buffers() {
		if buffer != nil {
			size += buffer.Len()
		}
	}
	if nested, ok := data.DataType().(arrow.NestedType); ok {
		for i, field := range nested.Fields() {
			size += encodedSize(field.Name, data.Children()[i])
		}
	}
	return size
}

// recoverRefusal, when deferred, returns the error with which vectors refuse a value or an allocation.
func recoverRefusal(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *sqlerr.Error:
		*err = cause
	default:
		panic(cause)
	}
}
