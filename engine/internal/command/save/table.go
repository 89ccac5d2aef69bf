package save

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// asTable is saveAsTable, from which no temporary view hides a table.
func (s saving) asTable() error {
	if s.Mode != statement.Append && s.Mode != statement.Overwrite {
		return s.create(s.creation())
	}
	isOfDelta := len(s.Table.Parts) == 2 && strings.EqualFold(s.Table.Parts[0], deltaFormat)
	if isOfDelta && !catalog.IsStorable(s.Table.Last()) { // it is delta.`path`
		s.Storage.Format, s.Storage.Location = deltaFormat, s.Table.Last()
		s.Method = statement.SaveToPath
		_, err := Run(s.scope, &s.Save)
		return err
	}
	name, err := resolve.Name(s.scope, s.Table)
	if err != nil {
		return err
	}
	existing, err := s.scope.Catalog.Tables.Get(s.scope.Context, name)
	if err != nil {
		return err
	}
	s.Table.Parts = name.Parts()

	switch {
	case existing == nil:
	case existing.Storage == nil:
		return resolve.NotATable(s.Table, "saveAsTable")
	case s.Mode == statement.Append, existing.Storage.Format == deltaFormat && s.storage.Format == deltaFormat:
		return s.intoSameTable(existing)
	}
	isOccupied, err := s.findsFiles(existing)
	switch {
	case err != nil:
		return err
	case isOccupied:
		return s.saveAndName()
	default:
		return s.create(s.creation())
	}
}

// findsFiles reports whether the path of a new table has files, other than those of a managed one that it replaces.
func (s saving) findsFiles(replaced *catalog.Table) (bool, error) {
	path := s.storage.Location
	if path == "" {
		return false, nil
	}
	if replaced != nil && replaced.IsManaged() {
		folder, err := s.scope.Catalog.Location(s.scope.Context, replaced)
		if _, isInside := store.Rel(folder, path); isInside || err != nil {
			return false, err
		}
	}
	files, err := s.scope.Stores().Of(path)
	if err != nil {
		return false, err
	}
	isEmpty, err := store.IsEmpty(s.scope.Context, files, path)
	return !isEmpty, err
}

// saveAndName saves to a path that has files, and then gives those the table's name.
func (s saving) saveAndName() error {
	c := s.creation()
	if c.Storage.Format == deltaFormat {
		c.Storage.Options = nil
	}
	columns, err := s.checkedColumns(c)
	if err != nil {
		return err
	}
	if _, err := s.scope.Catalog.Edit(s.scope.Context, s.Table.Parts[0]); err != nil {
		return err
	}
	if err := s.toPath(); err != nil {
		return err
	}

	c.Query = nil
	if c.Storage.Format != deltaFormat {
		c.Columns = slice.Map(columns, func(f types.Field) statement.Column { return statement.Column{Field: f} })
	} else { // whose log has the rest, and must not be replaced
		if _, err := ddl.Run(s.scope, &statement.DropTable{Table: s.Table, IfExists: true}); err != nil {
			return err
		}
		c = &statement.CreateTable{Table: c.Table, Storage: c.Storage}
	}
	_, err = ddl.Run(s.scope, c)
	return err
}

// checkedColumns returns those of the table that a statement would make. It changes nothing.
func (s saving) checkedColumns(c *statement.CreateTable) ([]types.Field, error) {
	parsed, err := ddl.CreateTablePlan(s.scope, c)
	if err != nil {
		return nil, err
	}
	analyzed, err := s.scope.NewExecution(parsed).Analyzed()
	if err != nil {
		return nil, err
	}
	return catalog.Fields(catalog.Columns(plan.Schema(analyzed.Output()))), nil
}

// intoSameTable writes to a table that stays, and so must be as the writer describes it.
func (s saving) intoSameTable(t *catalog.Table) error {
	asked := s.Storage.Format
	isHive := t.Storage.Hive && (asked == "" || asked == "hive")
	if asked != "" && asked != t.Storage.Format && !isHive {
		return sqlerr.New("_LEGACY_ERROR_TEMP_1159", "%s has the format %s, not %s.", t.Name, t.Storage.Format, asked)
	}
	folder, err := s.scope.Catalog.Location(s.scope.Context, t)
	if err != nil {
		return err
	}
	if path := s.storage.Location; path != "" && path != folder {
		return sqlerr.New("_LEGACY_ERROR_TEMP_1160", "%s lies at %s, not at %s.", t.Name, folder, path)
	}
	if t.Storage.Format != deltaFormat {
		if err := s.checkSameColumns(t); err != nil {
			return err
		}
		if err := s.checkSameLayout(t); err != nil && !isHive {
			return err
		}
	}
	return s.intoTable()
}

func (s saving) checkSameColumns(t *catalog.Table) error {
	given, err := resolve.QueryColumns(s.scope.NewExecution(s.Query))
	if err != nil {
		return err
	}
	if len(given) != len(t.Columns) {
		return sqlerr.New("_LEGACY_ERROR_TEMP_1161", "%s has %d columns, and the DataFrame %d.",
			t.Name, len(t.Columns), len(given))
	}
	find := types.FieldFinder(catalog.Fields(given))
	for _, column := range t.Columns {
		if find(column.Name) < 0 {
			return sqlerr.New("_LEGACY_ERROR_TEMP_1162",
				"The DataFrame lacks `%s`, a column of %s.", column.Name, t.Name)
		}
	}
	return nil
}

func (s saving) checkSameLayout(t *catalog.Table) error {
	if own := catalog.ColumnNames(t.PartitionColumns()); !sameNames(own, s.PartitionedBy) {
		return sqlerr.New("_LEGACY_ERROR_TEMP_1163",
			"%s is partitioned by %q, not by %q.", t.Name, own, s.PartitionedBy).
			WithHint("Give the same partitionBy, or use insertInto.")
	}
	own, asked := t.Storage.Buckets, s.Buckets
	isSame := own == nil && asked == nil || own != nil && asked != nil && own.Count == asked.Count &&
		sameNames(own.Columns, asked.Columns) && sameNames(own.SortedBy, asked.SortedBy)
	if !isSame || len(s.ClusterBy) > 0 {
		return sqlerr.New("_LEGACY_ERROR_TEMP_1164", "%s is not bucketed or clustered as the writer says.", t.Name).
			WithHint("Give the same bucketBy and sortBy, or use insertInto.")
	}
	return nil
}

func sameNames(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }

// intoTable appends to a table that exists, or overwrites its rows.
func (s saving) intoTable() error {
	t, err := resolve.Table(s.scope, s.Table)
	if err != nil {
		return err
	}
	insert := &statement.Insert{
		Table:        s.Table,
		Overwrite:    s.Mode == statement.Overwrite,
		ByName:       s.Method != statement.InsertInto,
		Query:        s.Query,
		ReplaceWhere: s.ReplaceWhere,
	}
	if t.Logged != nil && t.Storage.Format == deltaFormat {
		return s.intoDelta(t, insert)
	}
	insert.Options = maps.Clone(s.storage.Options)
	maps.DeleteFunc(insert.Options, func(key, _ string) bool {
		return !slices.Contains(ofOneWrite, strings.ToLower(key))
	})
	_, err = write.Insert(s.scope, insert)
	return err
}

// ofOneWrite are the options that may differ between the files of a table. As in Spark, the table settles the others,
// since it could not read a file with another separator.
var ofOneWrite = []string{"compression", "maxrecordsperfile", "partitionoverwritemode"}
