package write

import (
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// LoadData carries out LOAD DATA.
func LoadData(scope *query.Scope, s *statement.LoadData) (*outcome.Outcome, error) {
	const operation = "LOAD DATA"
	t, err := resolve.Table(scope, s.Table)
	if err != nil {
		return nil, err
	}
	if t.IsView() || t.Storage == nil {
		return nil, resolve.NotATable(s.Table, operation)
	}
	if !t.Storage.Hive && !formats.IsHiveText(t.Storage.Format) {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1261", "LOAD DATA is for Hive's tables, and %s has USING.", t.Name).
			WithHint("Write INSERT ... SELECT, or for a Delta table COPY INTO.").At(s.Table.Span)
	}

	load := table.Load{Overwrite: s.Overwrite, Moves: !s.IsLocal}
	load.Partition, err = resolve.Spec(scope, t, s.Partition)
	if err != nil {
		return nil, err
	}
	if columns := t.PartitionColumns(); len(load.Partition) != len(columns) {
		class := "_LEGACY_ERROR_TEMP_1263"
		if s.Partition == nil {
			class = "_LEGACY_ERROR_TEMP_1262"
		}
		names := catalog.ColumnNames(columns)
		return nil, sqlerr.New(class, "Give a value for each of the partition columns %q.", names).At(s.Table.Span)
	}
	load.Path, err = scope.Stores().Resolve(s.Path)
	if err != nil {
		return nil, err
	}

	opened, err := resolve.OpenAs[table.Loadable](scope, t, nil, operation)
	if err != nil {
		return nil, err
	}
	files, err := opened.Load(scope.Context, load)
	return outcome.ConfirmUnless(err, "Loaded %s into %s", english.Plural(files, "file", ""), t.Name)
}
