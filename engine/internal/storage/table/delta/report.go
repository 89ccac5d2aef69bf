package delta

import (
	"context"
	"time"

	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/delta/upkeep"
)

var _ table.Maintained = (*Table)(nil)

// History implements table.Maintained.
func (t *Table) History(ctx context.Context, limit int) ([]table.HistoryEntry, error) {
	if err := t.loadExisting(ctx); err != nil {
		return nil, err
	}
	return upkeep.History(t.log, t.state.Definition.Settings, limit)
}

// Detail implements table.Maintained.
func (t *Table) Detail(ctx context.Context) (*table.Detail, error) {
	latest, err := t.History(ctx, 1)
	if err != nil {
		return nil, err
	}
	d := t.state.Definition
	detail := &table.Detail{
		ID:         d.Metadata.ID,
		Files:      totalOf(t.state.Files),
		Properties: d.Metadata.Configuration,
		MinReader:  d.Protocol.MinReaderVersion,
		MinWriter:  d.Protocol.MinWriterVersion,
		Features:   d.Features(),
	}
	if created := d.Metadata.CreatedTime; created != nil {
		detail.Created = new(time.UnixMilli(*created))
	}
	if len(latest) > 0 {
		detail.Modified = &latest[0].Time
	}
	return detail, nil
}

func totalOf(files []*txlog.Add) (total table.FileTotal) {
	for _, file := range files {
		total.Add(file.Size)
	}
	return total
}
