package feed

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/source"
	foldertable "matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

func (f *folder) noFiles(ctx context.Context) (source.FileSnapshot, error) {
	files, err := f.files()
	if err != nil {
		return nil, err
	}
	rows, err := files.SnapshotOf(ctx, nil)
	return rows.(source.FileSnapshot), err
}

// withRows makes files the batch's table.
func (f *folder) withRows(ctx context.Context, batch Batch, files []listing.File) (Batch, error) {
	if f.detected == nil {
		return f.withCountedRows(ctx, batch, files)
	}
	if err := f.detected.CheckArrivals(ctx, files); err != nil {
		return batch, err
	}
	rows, err := f.detected.SnapshotOf(ctx, files)
	if err != nil {
		return batch, err
	}
	batch.Table = withFileColumns(rows, f.fileColumns)
	return batch, nil
}

// withCountedRows counts malformed records, by a column that holds their text.
func (f *folder) withCountedRows(ctx context.Context, batch Batch, files []listing.File) (Batch, error) {
	stored, partitioning, err := f.splitColumns(files[0].Partition)
	if err != nil {
		return batch, err
	}
	corrupt := slices.IndexFunc(stored, func(c types.Field) bool { return c.Name == f.corrupt })
	isCorruptAdded := corrupt < 0 && f.corrupt != ""
	if isCorruptAdded {
		corrupt = len(stored)
		stored = append(slices.Clip(stored), field(f.corrupt, types.String))
	}

	definition := f.definition
	definition.Schema = slices.Concat(stored, partitioning)
	definition.Partitioned = len(partitioning)
	opened, err := foldertable.New(f.host, definition)
	if err != nil {
		return batch, err
	}
	rows, err := opened.SnapshotOf(ctx, files)
	if err != nil {
		return batch, err
	}
	batch.Table = withFileColumns(rows, f.fileColumns)
	if corrupt < 0 {
		return batch, nil
	}

	counter := &malformedCounter{drops: f.mode == lines.Drop}
	batch.Malformed = counter.count.Load
	batch.Table = Observed{Snapshot: batch.Table, Column: corrupt, Observe: counter.observe}
	if isCorruptAdded {
		batch.Table = withoutColumn{batch.Table, corrupt}
	}
	return batch, nil
}

// splitColumns tells the columns that the files store from those that their folders name.
func (f *folder) splitColumns(partition listing.Partition) (stored, partitioning []types.Field, err error) {
	if f.definition.Partitioned > 0 || f.definition.InCatalog {
		return f.definition.DataColumns(), f.definition.PartitionColumns(), nil
	}
	columns := f.definition.Schema
	stored = columns
	for _, level := range slices.Backward(partition) {
		last := len(stored) - 1
		switch {
		case last > 0 && strings.EqualFold(stored[last].Name, level.Column):
			stored, partitioning = columns[:last], columns[last:]
		case len(partitioning) > 0 || types.FindField(stored, level.Column) >= 0:
			return nil, nil, invalid("The files in %s lie in folders by `%s`.", f.definition.Location, level.Column).
				WithHint("List the columns that folders name last, in their order.")
		}
	}
	return stored, partitioning, nil
}

// malformedCounter counts the rows that have a corrupt record's text.
type malformedCounter struct {
	drops bool // such rows
	count atomic.Int64
}

func (c *malformedCounter) observe(records *vec.Vector, n int) (kept []int32) {
	clean := 0
	for row := range n {
		clean += vec.Bit(records.IsNull(row))
	}
	c.count.Add(int64(n - clean))
	if clean == n || !c.drops {
		return nil
	}
	isMalformed := func(row int32) bool { return !records.IsNull(int(row)) }
	return slices.DeleteFunc(slices.Clone(vec.Identity(n)), isMalformed)
}
