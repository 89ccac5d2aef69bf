package server

import (
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/data/sparkarrow"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/types"
)

// maxBatchBytes is about the size of one response, under a memory limit that is large enough.
const maxBatchBytes = 4 << 20

// maxBatchRows ends a batch whose rows take no room.
const maxBatchRows = 1 << 20

// result is the rows of a query on their way to a client.
type result struct {
	translate.Query
	encoder    *sparkarrow.Encoder
	batchBytes int64
}

func newResult(query translate.Query, settings *conf.Settings) result {
	encoder := sparkarrow.NewEncoder(query.Columns, settings.Zone)
	return result{query, encoder, min(maxBatchBytes, settings.MemoryLimit/64)}
}

// stream sends the rows as they come. The first response has their schema, and there is one even for no rows.
func (r result) stream(send sender) error {
	row := types.Struct(r.Columns...)
	schema := rows.SparkType(row)
	pending := vec.NewBatch(row.Children())
	var sent int64
	flush := func() error {
		data, err := r.encoder.Encode(pending)
		if err != nil {
			return err
		}
		batch := &pb.ArrowBatch{Rows: int64(pending.Len), Data: data, FirstRow: new(sent)}
		response := &pb.ExecuteResponse{Schema: schema, Batch: batch}
		schema = nil
		sent += batch.Rows
		pending.Clear()
		return send(response)
	}

	err := r.Run(func(b *vec.Batch) (bool, error) {
		pending.Append(b, nil)
		if pending.Bytes() < r.batchBytes && pending.Len < maxBatchRows {
			return true, nil
		}
		return true, flush()
	})
	if err != nil || pending.Len == 0 && sent > 0 {
		return err
	}
	return flush()
}

// chunkBytes is the most of a batch that one response holds. Only very long values make a batch larger.
const chunkBytes = 4 * maxBatchBytes

// inChunks returns a sender that cuts large batches up.
func inChunks(send sender) sender {
	return func(response *pb.ExecuteResponse) error {
		whole := response.Batch
		if len(whole.GetData()) <= chunkBytes {
			return send(response)
		}
		chunks := slices.Collect(slices.Chunk(whole.Data, chunkBytes))
		for i, data := range chunks {
			response.Batch = &pb.ArrowBatch{
				Rows: whole.Rows, FirstRow: whole.FirstRow,
				Data: data, Chunk: new(int64(i)), Chunks: new(int64(len(chunks))),
			}
			if err := send(response); err != nil {
				return err
			}
			response = new(pb.ExecuteResponse)
		}
		return nil
	}
}
