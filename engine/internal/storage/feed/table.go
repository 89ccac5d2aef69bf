package feed

import (
	"context"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta"
	foldertable "matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/internal/storage/table/topic"
	"matchbook/engine/sqlerr"
)

// OfTable returns the stream of the rows that a table has and gets, or of the files at a path.
func OfTable(ctx context.Context, provider table.Provider, host table.Host, t table.Definition) (Definition, error) {
	d := Definition{Format: t.Format, Path: t.Location, Options: t.Options, Host: host, table: &t}
	switch provider.(type) {
	case delta.Provider:
		d.Format = delta.FormatName
		return d, nil
	case foldertable.Provider:
		d.Schema = t.Schema
	case topic.Provider:
		return ofTopics(host, t), nil
	default:
		return d, sqlerr.NotImplemented("streams from Iceberg tables")
	}

	if err := source.CheckLatest(t.Options, "kept as plain files"); err != nil {
		return d, err
	}
	if t.Register != nil {
		return d, sqlerr.NotImplemented("streams from the partitioned tables of a Hive metastore").
			WithHint("Read its folder, as in FROM STREAM read_files('%s').", t.Location)
	}
	if t.Format != "" {
		return d, nil
	}
	if err := checkFileOptions(codec.NewOptions(t.Options)); err != nil {
		return d, err
	}
	t.Options = withoutOptions(t.Options, limitOptions...)
	detected, err := foldertable.Detect(ctx, host, t)
	if err != nil {
		return d, err
	}
	d.detected = detected
	d.Format, d.Schema = detected.Definition().Format, detected.Definition().Schema
	return d, nil
}

// HasOwnColumns reports whether the streams of a format have whatever columns their source has when a query starts.
func HasOwnColumns(format string) bool { return format == delta.FormatName }

// withFileColumns returns the rows of a batch, and after their own columns some about their files.
func withFileColumns(rows source.Snapshot, columns []source.FileColumn) source.Snapshot {
	for _, column := range columns {
		rows = source.WithFileColumn(rows, column)
	}
	return rows
}
