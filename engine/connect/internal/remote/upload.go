package remote

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// inlineBytes is the most rows that travel inside a plan, and about the size of the parts in which more go ahead of it.
const inlineBytes = 16 << 20

// Push makes rows a temporary view, in the place of any of that name.
func (s *Session) Push(ctx context.Context, name string, table *backend.Result) error {
	if slices.Contains(latestNames, strings.ToLower(name)) { // as a view, it would hide every later result
		s.keep(ctx, table, nil, latestNames)
		return nil
	}
	relation, err := s.relationOfRows(ctx, table.Columns, table.Batches)
	if err != nil {
		return err
	}
	return s.createView(ctx, name, relation)
}

func (s *Session) createView(ctx context.Context, name string, relation *pb.Relation) error {
	defer s.catalog.forget()
	view := &pb.CreateView{Input: relation, Name: quoted(name), Replace: true}
	_, err := s.stream(ctx, &pb.Plan{Command: &pb.Command{CreateView: view}}, nil)
	return err
}

func (s *Session) relationOfRows(
	ctx context.Context, columns []types.Field, batches []arrow.RecordBatch,
) (*pb.Relation, error) {
	if sizeOf(batches) > inlineBytes {
		return s.upload(ctx, columns, batches)
	}
	stream, err := rows.Encode(batches, columns)
	if err != nil {
		return nil, err
	}
	return rows.Restore(&pb.Relation{Local: &pb.LocalRelation{Arrow: stream}}, columns), nil
}

// upload stores rows, of which there must be some, in the session on Spark.
func (s *Session) upload(
	ctx context.Context, columns []types.Field, batches []arrow.RecordBatch,
) (*pb.Relation, error) {
	if slices.ContainsFunc([]string{"3.", "4.0."}, func(old string) bool { return strings.HasPrefix(s.Version, old) }) {
		return nil, sqlerr.NotImplemented("sending more than %d MiB of rows to a Spark before 4.1", inlineBytes>>20).
			WithHint("Use %%export, to a place that Spark can read.")
	}

	uploaded := &pb.UploadedRelation{}
	batches = splitBatches(batches, columns)
	for len(batches) > 0 {
		n := 0
		for size := int64(0); n < len(batches) && size < inlineBytes; n++ {
			size += sizeOf(batches[n : n+1])
		}

		stream, err := rows.Encode(batches[:n], columns)
		if err != nil {
			return nil, err
		}
		hash, err := s.Upload(ctx, stream)
		if err != nil {
			return nil, err
		}
		uploaded.ArrowHashes = append(uploaded.ArrowHashes, hash)
		batches = batches[n:]
	}
	return rows.Restore(&pb.Relation{Uploaded: uploaded}, columns), nil
}

// splitBatches copies each batch that is too large for one part into smaller ones.
func splitBatches(batches []arrow.RecordBatch, columns []types.Field) (pieces []arrow.RecordBatch) {
	for i, batch := range batches {
		size := sizeOf(batches[i : i+1])
		if size <= inlineBytes {
			pieces = append(pieces, batch)
			continue
		}
		whole := &vec.Batch{Len: int(batch.NumRows())}
		for c, column := range columns {
			whole.Cols = append(whole.Cols, arrowvec.Import(batch.Column(c), column.Type))
		}
		step := int(batch.NumRows()*inlineBytes/size) + 1
		for from := 0; from < whole.Len; from += step {
			piece := new(vec.Batch).Slice(whole, from, min(from+step, whole.Len))
			pieces = append(pieces, arrowvec.Export(batch.Schema(), piece))
		}
	}
	return pieces
}

func sizeOf(batches []arrow.RecordBatch) (bytes int64) {
	for _, batch := range batches {
		for _, column := range batch.Columns() {
			bytes += int64(column.Data().SizeInBytes())
		}
	}
	return bytes
}
