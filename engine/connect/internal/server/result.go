package server

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/sparkarrow"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/types"
)

// maxBatchBytes is about the size of one response, under a memory limit that is large enough.
const maxBatchBytes = 4 << 20

// maxBatchRows ends a batch whose rows take no room.
const maxBatchRows = 1 << 20

// preparedQuery has been planned, and needs nothing more of its session.
type preparedQuery struct {
	columns    []types.Field
	run        query.Runner
	encoder    *sparkarrow.Encoder
	batchBytes int64
}

func (st statement) prepare(r *pb.Relation) (*preparedQuery, error) {
	x, err := st.execution(r)
	if err != nil {
		return nil, err
	}
	run, err := x.Prepare()
	if err != nil {
		return nil, err
	}
	analyzed, _ := x.Analyzed() // which came first
	columns := plan.Schema(analyzed.Output())
	return &preparedQuery{
		columns: columns, run: run, encoder: sparkarrow.NewEncoder(columns, st.Settings.Zone),
		batchBytes: min(maxBatchBytes, st.Settings.MemoryLimit/64),
	}, nil
}

// stream sends the rows as they come. The first response has their schema, and there is one even for no rows.
func (q *preparedQuery) stream(send sender) error {
	row := types.Struct(q.columns...)
	schema := rows.SparkType(row)
	pending := vec.NewBatch(row.Children())
	var sent int64
	flush := func() error {
		data, err := q.encoder.Encode(pending)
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

	err := q.run(func(b *vec.Batch) (bool, error) {
		pending.Append(b, nil)
		if pending.Bytes() < q.batchBytes && pending.Len < maxBatchRows {
			return true, nil
		}
		return true, flush()
	})
	if err != nil || pending.Len == 0 && sent > 0 {
		return err
	}
	return flush()
}
