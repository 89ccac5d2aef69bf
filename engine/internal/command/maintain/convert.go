package maintain

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Convert carries out CONVERT TO DELTA.
func Convert(scope *query.Scope, s *statement.ConvertToDelta) (*outcome.Outcome, error) {
	t, err := resolve.Entry(scope, s.Table)
	if err != nil {
		return nil, err
	}
	if t.IsView() || t.Storage == nil {
		return nil, resolve.NotATable(s.Table, "CONVERT TO DELTA")
	}
	if t.Storage.Format == deltaFormat {
		return outcome.ConfirmUnless(scope.ReadLog(t), "%s is already a Delta table", s.Table)
	}
	if t.Storage.Format != parquetFormat {
		return nil, sqlerr.New("DELTA_CONVERT_NON_PARQUET_TABLE",
			"Only Parquet can be converted, and %s is %s.", s.Table, t.Storage.Format).
			WithHint("Copy it with CREATE TABLE ... USING delta AS SELECT.").At(s.Table.Span)
	}
	if _, err := scope.Catalog.Edit(scope.Context, t.Name.Catalog); err != nil && !t.ByPath {
		return nil, err
	}
	err = convert(scope, s, t)
	return outcome.ConfirmUnless(sqlerr.At(err, s.Table.Span), "%s is now a Delta table", s.Table)
}

// writingOptions mean the same for a Delta table, and so stay in the catalog.
var writingOptions = []string{"partitionoverwritemode", "maxrecordsperfile"}

func convert(scope *query.Scope, s *statement.ConvertToDelta, t *catalog.Table) error {
	becomes := &catalog.Table{Name: t.Name, Created: t.Created, ByPath: t.ByPath}
	becomes.Storage = &catalog.Storage{Format: deltaFormat, Location: t.Storage.Location}
	becomes.Storage.Options = maps.Clone(t.Storage.Options)
	maps.DeleteFunc(becomes.Storage.Options, func(key, _ string) bool {
		return !slices.Contains(writingOptions, strings.ToLower(key))
	})
	opened, err := resolve.OpenAs[table.Maintained](scope, becomes, nil, "CONVERT TO DELTA")
	if err != nil {
		return err
	}
	logged, err := opened.Metadata(scope.Context)
	if err != nil {
		return err
	}

	c := catalog.Conversion{Former: t, Becomes: becomes, Folder: opened.Definition().Location, Log: opened.LogPath()}
	c.Commit = func() error { return nil } // if the folder has been converted, only the catalog is left to change
	if logged == nil {
		plain, err := declaredPlain(scope, s, t)
		if err != nil {
			return err
		}
		pending, err := opened.Convert(scope.Context, plain)
		if err != nil {
			return err
		}
		defer pending.Close()
		c.Commit = pending.Commit
	}
	if t.ByPath {
		return c.Commit()
	}
	return convertEntry(scope, c)
}

func convertEntry(scope *query.Scope, c catalog.Conversion) error {
	editable, err := scope.Catalog.Edit(scope.Context, c.Former.Name.Catalog)
	if err != nil {
		return err
	}
	converter, ok := editable.(catalog.Converter)
	if !ok {
		return sqlerr.NotImplemented("converting a table of the catalog %s", c.Former.Name.Catalog)
	}
	return converter.ConvertTable(scope.Context, c)
}

// declaredPlain returns a table whose partitions agree with the statement's PARTITIONED BY.
func declaredPlain(scope *query.Scope, s *statement.ConvertToDelta, t *catalog.Table) (none table.Plain, _ error) {
	if err := inferColumns(scope, t); err != nil {
		return none, err
	}
	declared, found := catalog.Columns(s.PartitionedBy), t.PartitionColumns()
	hasSameName := func(a, b catalog.Column) bool { return strings.EqualFold(a.Name, b.Name) }
	isSame := func(a, b catalog.Column) bool { return hasSameName(a, b) && a.Type.Equal(b.Type.Type) }
	class := ""
	switch {
	case !t.ByPath && len(declared) > 0 && !slices.EqualFunc(declared, found, isSame):
		class = "DELTA_UNEXPECTED_PARTITION_SCHEMA_FROM_USER"
	case !t.ByPath:
	case len(declared) != len(found):
		class = "DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME"
	case !slices.EqualFunc(declared, found, hasSameName):
		class = "DELTA_UNEXPECTED_PARTITION_COLUMN_FROM_FILE_NAME"
	default:
		copy(t.Columns[len(t.Columns)-len(declared):], declared)
	}
	if class != "" {
		spell := func(c catalog.Column) string { return types.QuoteName(c.Name) + " " + c.Type.SQL() }
		return none, sqlerr.New(class, "PARTITIONED BY must list the columns that the folders name: (%s).",
			strings.Join(slice.Map(found, spell), ", "))
	}
	plain, err := plainOf(scope, t)
	plain.NoStatistics = s.NoStatistics
	return plain, err
}

// inferColumns gives a table that is named by its path the columns of all its files.
func inferColumns(scope *query.Scope, t *catalog.Table) error {
	if !t.ByPath {
		return nil
	}
	t.Storage.Options = map[string]string{"mergeSchema": "true"}
	return resolve.InferColumns(scope, t)
}

// plainOf returns the rows of a table of Parquet files, and its definition as a log would have it.
func plainOf(scope *query.Scope, t *catalog.Table) (plain table.Plain, _ error) {
	m := &table.Metadata{
		PartitionedBy: catalog.ColumnNames(t.PartitionColumns()),
		Comment:       t.Comment,
		Properties:    map[string]string{},
	}
	maps.Copy(m.Properties, t.Properties)
	for i, field := range catalog.Fields(t.Columns) {
		field.Type = coerce.Nullable(field.Type)
		m.Columns = append(m.Columns, table.Column{Field: field, Default: t.Columns[i].Default})
		if t.Columns[i].Default != "" {
			m.Properties["delta.feature.allowColumnDefaults"] = "supported"
		}
	}
	for _, key := range slices.Sorted(maps.Keys(t.Storage.Options)) {
		switch lower := strings.ToLower(key); {
		case lower == "compression":
			m.Properties["delta.parquet.compression.codec"] = strings.ToLower(t.Storage.Options[key])
		case lower != "mergeschema" && !slices.Contains(writingOptions, lower):
			return plain, sqlerr.NotImplemented("the option %s for the files of a Delta table", key).
				WithHint("Copy the rows with CREATE TABLE ... USING delta AS SELECT.")
		}
	}

	opened, err := scope.Open(t, nil)
	if err != nil {
		return plain, err
	}
	plain.Metadata = m
	if !t.ByPath {
		plain.Name = strings.Join(t.Name.Parts(), ".")
	}
	plain.Rows, err = opened.Snapshot(scope.Context)
	return plain, err
}
