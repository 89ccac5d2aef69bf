package feed

import (
	"context"
	"errors"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// deltaFeed reads the rows that a Delta table has and gets, or its change feed.
type deltaFeed struct {
	stream      *delta.Stream
	columns     []types.Field
	fileColumns []source.FileColumn
	limit       batchLimit

	start Start
	pace  pace
}

func newDelta(ctx context.Context, d Definition, o *codec.Options) (opener, error) {
	if d.Path == "" {
		return nil, invalid("A delta stream needs the table's folder.").
			WithHint("Add OPTIONS (path 'orders/'), or read a table with FROM STREAM name.")
	}
	f := &deltaFeed{fileColumns: d.FileColumns, limit: limitOf(o)}
	if err := o.Err(); err != nil {
		return nil, err
	}
	definition := table.Definition{Location: d.Path}
	if d.table != nil {
		definition = *d.table
	}
	definition.Options = withoutOptions(d.Options, limitOptions...)

	var err error
	f.stream, err = delta.NewStream(ctx, d.Host, definition)
	if err != nil {
		return nil, err
	}
	empty, err := f.noFiles(ctx)
	if err != nil {
		return nil, err
	}
	f.columns = empty.Schema()
	if d.Schema != nil && !types.Struct(d.Schema...).Equal(types.Struct(f.columns...)) {
		return nil, sqlerr.New("DELTA_SCHEMA_CHANGED", "The columns of %s have just changed.", empty.Name()).
			WithHint("Start the query again.")
	}
	return f, nil
}

func (f *deltaFeed) schema() []types.Field { return f.columns }
func (f *deltaFeed) Position() any         { return f.stream.Position() }
func (*deltaFeed) Close()                  {}

func (f *deltaFeed) noFiles(ctx context.Context) (source.FileSnapshot, error) {
	return f.stream.NoFiles(ctx)
}

func (f *deltaFeed) origin() string {
	if f.stream.ReadsChanges() {
		return "the changes of a Delta table"
	}
	return "a Delta table"
}

func (f *deltaFeed) open(ctx context.Context, start Start) (Feed, error) {
	f.start = start
	var at delta.Position
	err := start.resume(&at)
	if start.Position == nil {
		at, err = f.stream.Beginning()
	}
	if err != nil {
		return nil, err
	}
	return f, f.stream.Seek(ctx, at)
}

func (f *deltaFeed) Next(ctx context.Context) (Batch, error) {
	before := f.stream.Position()
	rows, err := f.read(ctx)
	at, lag := f.stream.Position(), f.stream.Lag()
	// The files of one version are in no order of time.
	batch := Batch{Moved: at != before, Lag: lag, Skewed: at.Files > 0 && !at.IsDone, Ended: f.start.Once && lag == 0}
	if !f.start.Once && !batch.Moved && (store.IsFailure(err) || errors.Is(err, delta.ErrNoLog)) {
		batch.Outage = err.Error()
		return batch, ctx.Err()
	}
	if rows != nil {
		batch.Table = withFileColumns(rows, f.fileColumns)
	}
	return batch, err
}

// read lists the log only when it has worked through the listing before.
func (f *deltaFeed) read(ctx context.Context) (source.Snapshot, error) {
	if began := f.start.Now(); !f.start.Once && f.stream.Lag() == 0 && f.pace.isDue(began) {
		if err := f.stream.Refresh(); err != nil {
			return nil, err
		}
		if f.stream.Lag() == 0 {
			f.pace.rest(began, f.start.Now())
		}
	}
	return f.stream.Next(ctx, f.limit.admits)
}
