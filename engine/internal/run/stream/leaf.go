// Package stream runs a query over streams, a batch at a time.
//
// The analyzed plan is cut at each operator that must remember something. Such an operator
// becomes a stage, and leaves a slot in the plan for the rows that it gives. What lies
// between the cuts goes through the ordinary optimizer and executor at every trigger.
package stream

import (
	"context"
	"fmt"
	"math"
	"sync"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ErrUnbounded is the error for a statement that needs all the rows of a stream.
var ErrUnbounded = sqlerr.New("STREAM_HAS_NO_END", "This needs all the rows of a stream, which has no end.").
	WithHint("Run `%%stream NAME [--once] SQL` and use the table NAME, or `%%stream NAME INSERT INTO ...` to fill a table.")

// Leaf is a stream as a table, for the analyzer. It has columns, but cannot be scanned.
type Leaf struct {
	Name       string
	Definition feed.Definition
	EventTime  int   // the column with the watermark, or -1
	Delay      int64 // of the watermark, in microseconds
}

func (l *Leaf) Schema() []types.Field { return l.Definition.Schema }
func (*Leaf) Stats() source.Stats     { return source.Stats{Rows: vec.BatchSize} }
func (l *Leaf) Identity() string      { return "stream " + l.Name }
func (*Leaf) Version() string         { return "" }

func (*Leaf) Scan(context.Context, source.Request) (source.Scan, error) { return nil, ErrUnbounded }

// Slot is a table whose rows change from one trigger to the next.
type Slot struct {
	// Operator says what fills the slot, and Inputs are the plans which that runs.
	Operator string
	Inputs   []plan.Node

	schema []types.Field
	table  source.Snapshot // nil for no rows
	rows   float64
}

func (s *Slot) Schema() []types.Field { return s.schema }
func (s *Slot) Identity() string      { return fmt.Sprintf("slot %p", s) }
func (*Slot) Version() string         { return "" }

// Stats leaves the columns unmeasured, since the rows are read only once.
func (s *Slot) Stats() source.Stats {
	return source.Stats{Rows: s.rows, Bytes: s.rows * 8 * float64(len(s.schema))}
}

func (s *Slot) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	return s.table.Scan(ctx, request)
}

func newSlot(operator string, columns []*plan.Attribute, inputs ...plan.Node) (*Slot, plan.Node) {
	s := &Slot{Operator: operator, Inputs: inputs, schema: plan.Schema(columns), rows: vec.BatchSize}
	return s, &plan.Relation{Format: "stream", Table: s, Attrs: columns}
}

// fill takes batches, which must not change afterwards.
func (s *Slot) fill(batches ...*vec.Batch) {
	rows := source.NewMemory(s.schema, batches)
	if s.table, s.rows = rows, float64(rows.Len()); s.rows == 0 {
		s.table = nil
	}
}

// never is the watermark of a stream that has had no rows.
const never = math.MinInt64

// input is one reading of a stream.
type input struct {
	*Leaf
	slot   *Slot
	feed   feed.Feed
	origin string
	batch  feed.Batch

	mutex  sync.Mutex
	rows   int64
	latest int64 // of the event times
}

// describe learns what the input's positions refer to.
func (in *input) describe() (err error) {
	in.origin, err = in.Definition.Origin()
	return err
}

// next puts what has arrived in the slot.
func (in *input) next(ctx context.Context) (err error) {
	if in.batch.Ended {
		in.batch = feed.Batch{Ended: true}
	} else if in.batch, err = in.feed.Next(ctx); err != nil {
		return err
	}
	if in.slot.table = nil; in.batch.Table != nil {
		in.slot.table = feed.Watched{Snapshot: in.batch.Table, Column: in.EventTime, See: in.see}
		if rows, ok := in.batch.Table.(*source.Memory); ok {
			in.slot.rows = float64(rows.Len())
		} else {
			in.slot.rows = in.batch.Table.Stats().Rows
		}
	}
	return nil
}

func (in *input) see(times *vec.Vector, n int) []int32 {
	latest := int64(never)
	if times != nil {
		for row, at := range vec.Values[int64](times) {
			if at > latest && !times.IsNull(row) {
				latest = at
			}
		}
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.rows, in.latest = in.rows+int64(n), max(in.latest, latest)
	return nil
}

// watermarkOf returns the least watermark of the inputs that have one.
func watermarkOf(inputs []*input) int64 {
	least, found := int64(math.MaxInt64), false
	for _, in := range inputs {
		if in.EventTime >= 0 {
			least, found = min(least, max(in.latest, never+in.Delay)-in.Delay), true
		}
	}
	if !found {
		return never
	}
	return least
}
