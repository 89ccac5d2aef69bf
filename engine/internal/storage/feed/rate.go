package feed

import (
	"context"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

const maxRateRows = 1 << 20 // in a batch

// rate counts from zero, at so many rows a second.
type rate struct {
	perSecond int64
	start     Start
	at        ratePosition
	until     int64 // the end of a run that is made once
}

type ratePosition struct {
	Began int64 `json:"began"` // in microseconds
	Next  int64 `json:"next"`
}

func newRate(d Definition, o *codec.Options) (opener, error) {
	positiveOption(o, 1, "numPartitions") // changes no row
	r := &rate{perSecond: positiveOption(o, 1, "rowsPerSecond")}
	same := func(a, b types.Field) bool { return strings.EqualFold(a.Name, b.Name) && a.Type.Equal(b.Type) }
	if d.Schema != nil && !slices.EqualFunc(d.Schema, r.schema(), same) {
		return nil, invalid("The columns of a rate stream are `timestamp TIMESTAMP, value BIGINT`.").
			WithHint("Leave the list of columns out.")
	}
	return r, nil
}

func (*rate) schema() []types.Field {
	return []types.Field{field("timestamp", types.Timestamp), field("value", types.Long)}
}

func (*rate) origin() string  { return "rate" }
func (r *rate) Position() any { return r.at }
func (*rate) Close()          {}

func (r *rate) open(_ context.Context, start Start) (Feed, error) {
	r.start = start
	r.at.Began = start.Now().UnixMicro()
	err := start.resume(&r.at)
	r.until = r.at.Next + r.perSecond
	return r, err
}

func (r *rate) Next(context.Context) (Batch, error) {
	due := r.until
	if !r.start.Once {
		due = int64(r.start.Now().Sub(time.UnixMicro(r.at.Began)).Seconds()*float64(r.perSecond)) + 1
	}
	n := min(due-r.at.Next, maxRateRows)
	if n <= 0 {
		return Batch{}, nil
	}

	rows := &vec.Batch{Len: int(n), Cols: []*vec.Vector{vec.New(types.Timestamp), vec.New(types.Long)}}
	for _, column := range rows.Cols {
		column.Reset(rows.Len)
	}
	times, values := vec.Values[int64](rows.Cols[0]), vec.Values[int64](rows.Cols[1])
	for i := range values {
		values[i] = r.at.Next + int64(i)
		times[i] = r.at.Began + int64(float64(values[i])*1e6/float64(r.perSecond))
	}
	r.at.Next += n

	return Batch{
		Table: source.NewMemory(r.schema(), []*vec.Batch{rows}),
		Lag:   due - r.at.Next,
		Ended: r.start.Once && r.at.Next == due,
	}, nil
}
