package rows

import (
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/sparkarrow"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Decode reads an IPC stream from Spark, and passes its rows to receive in batches of the usual size.
func Decode(stream []byte, columns []types.Field, receive func(*vec.Batch) error) error {
	// Spark does not check that a column without NULLs has none.
	ownName := func(_ int, f types.Field) string { return f.Name }
	err := sparkarrow.Decode(stream, relaxed(types.Struct(columns...), ownName).Fields, receive)
	return sqlerr.Reclassify(err, sparkarrow.UnreadableClass, "CONNECTION_FAILED")
}

// Encode writes batches of the given columns as an IPC stream that Spark reads, with the columns named by position.
func Encode(batches []arrow.RecordBatch, columns []types.Field) ([]byte, error) {
	row := types.Struct(columns...)
	whole := vec.NewBatch(row.Children())
	for _, batch := range batches {
		for i, column := range whole.Cols {
			column.Append(arrowvec.Import(batch.Column(i), column.Type), nil)
		}
		whole.Len += int(batch.NumRows())
	}
	return sparkarrow.NewEncoder(relaxed(row, positionalName).Fields, time.UTC).Encode(whole)
}

func positionalName(i int, _ types.Field) string { return "c" + strconv.Itoa(i) }

// relaxed returns t with NULL allowed everywhere, and the fields of its structs renamed.
func relaxed(t *types.Type, name func(position int, f types.Field) string) *types.Type {
	switch t.Kind {
	case types.ArrayKind:
		return types.Array(relaxed(t.Elem, name), true)
	case types.MapKind:
		return types.Map(relaxed(t.Key, name), relaxed(t.Elem, name), true)
	case types.StructKind:
		fields := make([]types.Field, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = types.Field{Name: name(i, f), Type: relaxed(f.Type, name), Nullable: true}
		}
		return types.Struct(fields...)
	default:
		return t
	}
}
