package stream

import (
	"context"
	"fmt"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Slot is a table whose rows change from one trigger to the next.
type Slot struct {
	// Operator says what fills the slot, and Inputs are the plans which that runs.
	Operator string
	Inputs   []plan.Node

	schema []types.Field
	table  source.Snapshot // nil for no rows
	rows   float64
	files  source.Snapshot // if set, it is asked for the rows, by a plan that weighs costs
}

func (s *Slot) Schema() []types.Field { return s.schema }
func (s *Slot) Identity() string      { return fmt.Sprintf("slot %p", s) }
func (*Slot) Version() string         { return "" }

// Stats leaves the columns unmeasured, since the rows are read only once.
func (s *Slot) Stats() source.Stats {
	rows := s.rows
	if s.files != nil {
		rows = s.files.Stats().Rows
	}
	return source.Stats{Rows: rows, Bytes: rows * 8 * float64(len(s.schema))}
}

func (s *Slot) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	return s.table.Scan(ctx, request)
}

func newSlot(operator string, columns []*plan.Attribute, inputs ...plan.Node) (*Slot, plan.Node) {
	s := &Slot{Operator: operator, Inputs: inputs, schema: plan.Schema(columns), rows: vec.BatchSize}
	return s, &plan.Relation{Format: "stream", Table: s, Attrs: columns}
}

// fill gives the slot the rows of some buffers, which may have further columns after the slot's.
func (s *Slot) fill(buffers ...*buffer) {
	var batches []*vec.Batch
	var blocks []spill.Block
	for _, b := range buffers {
		batches = append(batches, b.batches...)
		blocks = append(blocks, b.blocks...)
	}
	s.hold(source.NewMemory(s.schema, batches, blocks...))
}

func (s *Slot) hold(rows *source.Memory) {
	s.table = rows
	s.rows, s.files = float64(rows.Len()), nil
	if s.rows == 0 {
		s.table = nil
	}
}
