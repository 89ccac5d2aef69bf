package command

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (r Runner) alterTable(s *statement.AlterTable) (*Outcome, error) {
	t, err := r.lookup(s.Table)
	if err != nil {
		return nil, err
	}
	rename, renames := s.Change.(statement.Rename)
	switch {
	case s.IsView && !t.IsView():
		return nil, sqlerr.New("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "`%s` is a table.", s.Table).WithHint("Write ALTER TABLE.").At(s.Table.Span)
	case !s.IsView && t.IsView() && (!renames || !t.Name.IsTemporary()), t.IsResult():
		return nil, notATable(s.Table, "ALTER TABLE")
	case renames:
		return r.rename(t, rename.To)
	case t.Name.IsTemporary():
		return nil, notPermanent(s.Table, "This ALTER VIEW")
	}
	if err := r.apply(t, s.Change); err != nil {
		return nil, err
	}
	return confirmUnless(r.Catalog.Tables.Put(t.Name, t), "Altered %s", t.Name)
}

func notPermanent(name statement.Name, operation string) error {
	return sqlerr.New("EXPECT_PERMANENT_VIEW_NOT_TEMP", "%s does not apply to `%s`, which is temporary.", operation, name).At(name.Span)
}

func (r Runner) apply(t *catalog.Table, change statement.Change) (err error) {
	if _, isMode := change.(statement.SetSchemaMode); isMode != t.IsView() && !changesProperties(change) {
		return sqlerr.New("PARSE_SYNTAX_ERROR", "That change does not apply to a %s.", noun(t))
	}
	switch c := change.(type) {
	case statement.SetProperties:
		t.Properties = changed(t.Properties, c.Properties, nil)
	case statement.UnsetProperties:
		t.Properties = changed(t.Properties, nil, c.Keys)
	case statement.SetSchemaMode:
		t.View.SchemaMode = c.Mode
	case statement.SetOptions:
		t.Storage.Options = changed(t.Storage.Options, c.Options, nil)
		err = r.checkStorage(t)
	case statement.SetLocation:
		if c.Partition != nil {
			return r.relocatePartition(t, c)
		}
		t.Storage.Location, err = files.Resolve(c.Location)
	case statement.AddColumns:
		err = r.addColumns(t, c.Columns)
	case statement.AlterColumns:
		for i := 0; i < len(c.Columns) && err == nil; i++ {
			err = r.alterColumn(t, c.Columns[i])
		}
	case statement.AddPartitions:
		err = r.addPartitions(t, c)
	case statement.DropPartitions:
		err = r.dropPartitions(t, c)
	case statement.RenamePartition:
		err = r.renamePartition(t, c)
	default:
		err = sqlerr.NotImplemented("this change to a table")
	}
	return err
}

func changesProperties(change statement.Change) bool {
	_, sets := change.(statement.SetProperties)
	_, unsets := change.(statement.UnsetProperties)
	return sets || unsets
}

func (r Runner) rename(t *catalog.Table, to statement.Name) (*Outcome, error) {
	old := *t
	var err error
	switch t.Name, err = catalog.Qualify(to.Parts, old.Name.Database); {
	case err != nil:
		return nil, sqlerr.At(err, to.Span)
	case t.Name.Database != old.Name.Database:
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1073", "A new name cannot move %s to another database.", old.Name).At(to.Span)
	}
	if existing, err := r.Catalog.Tables.Get(t.Name); existing != nil || err != nil {
		return nil, alreadyExists(to)
	}
	if old.IsManaged() {
		if err := r.checkLocation(t, false); err != nil {
			return nil, err
		}
	}
	if err := r.Catalog.RenameTable(old.Name, t); err != nil {
		return nil, err
	}
	if entry := r.Cache.Find(old.Name.Parts()); entry != nil {
		entry.Name = t.Name.Parts()
	}
	return confirm("Renamed %s to %s", old.Name, t.Name)
}

func (r Runner) addColumns(t *catalog.Table, written []statement.Column) error {
	added, err := r.columns(written)
	if err != nil {
		return err
	}
	for i, c := range added {
		if c.Default != "" {
			value, err := r.ValueOf(c.Default, c.Type.Type)
			if err != nil {
				return err
			}
			added[i].Missing = literal(value, c.Type.Type, r.Env())
		}
	}
	t.Columns = slices.Insert(t.Columns, len(t.Columns)-t.Storage.Partitioned, added...)
	if err := r.checkDistinct(catalog.ColumnNames(t.Columns)); err != nil {
		return err
	}
	return r.checkStorage(t)
}

func (r Runner) checkStorage(t *catalog.Table) error {
	source, err := r.Source(t)
	if err != nil {
		return err
	}
	return source.Check()
}

func (r Runner) alterColumn(t *catalog.Table, change statement.ColumnChange) error {
	name := change.Column
	at := catalog.FindColumn(t.Columns, name.Parts[0])
	switch {
	case at < 0:
		return noColumn(t, name.Parts[0]).At(name.Span)
	case len(name.Parts) > 1 || change.Nullable != nil && !*change.Nullable:
		return sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION", "Tables kept as files cannot change a nested field, or forbid NULL.").At(name.Span)
	}
	c := &t.Columns[at]
	if change.Type != nil {
		if !sameStorage(c.Type.Type, change.Type) {
			return sqlerr.New("NOT_SUPPORTED_CHANGE_COLUMN", "`%s` is stored as %s, and cannot become %s.", c.Name, c.Type.SQL(), change.Type.SQL()).At(name.Span)
		}
		c.Type.Type = change.Type
	}
	if change.Comment != nil {
		c.Comment = *change.Comment
	}
	if change.DropDefault {
		c.Default = ""
	}
	return r.setDefault(c, change.Default)
}

// sameStorage reports whether two types differ in nothing but their collations.
func sameStorage(a, b *types.Type) bool {
	uncollated := func(t *types.Type) { t.Collation = "" }
	return coerce.MapStrings(a, uncollated).Equal(coerce.MapStrings(b, uncollated))
}

func noColumn(t *catalog.Table, name string) *sqlerr.Error {
	return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s has no column `%s`.", t.Name, name).Suggesting(name, catalog.ColumnNames(t.Columns))
}
