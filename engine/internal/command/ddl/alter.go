package ddl

import (
	"slices"

	"matchbook/engine/types"

	"matchbook/engine/internal/command/ddl/logged"
	"matchbook/engine/internal/command/literal"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// findAltered returns a table with its catalog locked, unless the change is to a log, which orders its own commits.
func findAltered(scope *query.Scope, name statement.Name, toLog bool) (t *catalog.Table, release func(), err error) {
	t, err = resolve.Entry(scope, name)
	if err != nil {
		return nil, nil, err
	}
	if t.ByPath || toLog && !t.IsView() && isLogged(scope, t) {
		t, err = resolve.Table(scope, name)
		return t, func() {}, err
	}
	release, err = lockCatalog(scope, qualifier(name))
	if err != nil {
		return nil, nil, err
	}
	t, err = lookUp(scope, name)
	if err != nil {
		release()
		return nil, nil, err
	}
	return t, release, nil
}

// changesLog reports whether a change is one to the log of a table that has one, and not to its catalog.
func changesLog(change statement.Change) bool {
	switch c := change.(type) {
	case statement.Rename:
		return false
	case statement.SetLocation:
		return c.Partition != nil
	}
	return true
}

func alterLogged(
	scope *query.Scope, name statement.Name, t *catalog.Table, change statement.Change,
) (*outcome.Outcome, error) {
	if err := checkChangeable(scope, t, "ALTER TABLE"); err != nil {
		return nil, sqlerr.At(err, name.Span)
	}
	if changesLog(change) {
		return outcome.ConfirmUnless(logged.Alter(scope, name, t, change), "Altered %s", name)
	}
	if _, renames := change.(statement.Rename); renames {
		return nil, sqlerr.New("DELTA_OPERATION_NOT_ALLOWED",
			"`%s` is in no catalog, so it has no name to change.", name).
			At(name.Span)
	}
	return nil, sqlerr.New("DELTA_CANNOT_SET_LOCATION_ON_PATH_IDENTIFIER", "`%s` is named by its location.", name).
		At(name.Span)
}

func commentOnTable(scope *query.Scope, s *statement.CommentOn) (*outcome.Outcome, error) {
	t, release, err := findAltered(scope, s.Object, true)
	if err != nil {
		return nil, err
	}
	defer release()
	switch {
	case t.IsView() || t.Storage == nil:
		return nil, resolve.NotATable(s.Object, "COMMENT ON TABLE")
	case t.Logged != nil:
		change := statement.SetProperties{Properties: statement.Properties{"comment": s.Comment}}
		return alterLogged(scope, s.Object, t, change)
	}
	t.Comment = s.Comment
	return outcome.ConfirmUnless(putTable(scope, t), "Altered %s", t.Name)
}

func alterTable(scope *query.Scope, s *statement.AlterTable) (*outcome.Outcome, error) {
	t, release, err := findAltered(scope, s.Table, changesLog(s.Change) && !s.IsView)
	if err != nil {
		return nil, err
	}
	defer release()
	if t.Logged != nil && !s.IsView {
		return alterLogged(scope, s.Table, t, s.Change)
	}
	if err := checkPlainChange(s); err != nil {
		return nil, err
	}
	renaming, renames := s.Change.(statement.Rename)
	switch {
	case s.IsView && !t.IsView():
		return nil, sqlerr.New("EXPECT_VIEW_NOT_TABLE.USE_ALTER_TABLE", "`%s` is a table.", s.Table).
			WithHint("Write ALTER TABLE.").At(s.Table.Span)
	case !s.IsView && t.IsView() && (!renames || !t.Name.IsTemporary()), t.IsResult():
		return nil, resolve.NotATable(s.Table, "ALTER TABLE")
	case renames:
		return rename(scope, t, renaming.To)
	case t.Name.IsTemporary():
		return nil, resolve.NotPermanent(s.Table, "This ALTER VIEW")
	}
	if _, err := scope.Catalog.Edit(scope.Context, t.Name.Catalog); err != nil { // before any file is touched
		return nil, err
	}
	if err := apply(scope, t, s.Change); err != nil {
		return nil, err
	}
	return outcome.ConfirmUnless(putTable(scope, t), "Altered %s", t.Name)
}

func apply(scope *query.Scope, t *catalog.Table, change statement.Change) error {
	misplaced := sqlerr.New("PARSE_SYNTAX_ERROR", "That change does not apply to a %s.", noun(t))
	switch c := change.(type) {
	case statement.SetProperties:
		t.Properties = changed(t.Properties, c.Properties, nil)
	case statement.UnsetProperties:
		t.Properties = changed(t.Properties, nil, c.Keys)
	case statement.SetSchemaMode:
		if !t.IsView() {
			return misplaced
		}
		t.View.SchemaMode = c.Mode
	default:
		if t.IsView() {
			return misplaced
		}
		return alterStorage(scope, t, change)
	}
	return nil
}

func alterStorage(scope *query.Scope, t *catalog.Table, change statement.Change) error {
	switch c := change.(type) {
	case statement.SetOptions:
		t.Storage.Options = changed(t.Storage.Options, c.Options, nil)
		scope.DeferSecrets(t.Storage, c.Options)
		return checkStorage(scope, t)
	case statement.SetLocation:
		if c.Partition != nil {
			return relocatePartition(scope, t, c)
		}
		return relocate(scope, t, c.Location)
	case statement.AddColumns:
		return addColumns(scope, t, c.Columns)
	case statement.AlterColumns:
		return alterColumns(scope, t, c.Columns)
	case statement.AddPartitions:
		return addPartitions(scope, t, c)
	case statement.DropPartitions:
		return dropPartitions(scope, t, c)
	case statement.RenamePartition:
		return renamePartition(scope, t, c)
	default:
		return sqlerr.NotImplemented("this change to a table")
	}
}

// relocate points a table at other files, and moves none.
func relocate(scope *query.Scope, t *catalog.Table, written string) error {
	location, err := scope.Stores().Resolve(written)
	if err != nil {
		return err
	}
	if !isLogged(scope, t) {
		t.Storage.Location = location
		return nil
	}

	former, _ := readLog(scope, t) // it may have been moved to the new location
	t.Storage.Location = location
	found, err := readLog(scope, t)
	switch {
	case err != nil:
		return err
	case found == nil:
		return logged.NoLog(location)
	case former == nil:
		return nil
	}
	return logged.CheckMovable(former, found, location)
}

func rename(scope *query.Scope, t *catalog.Table, to statement.Name) (*outcome.Outcome, error) {
	former := t.Name
	name, err := scope.Catalog.Qualify(to.Parts, former.Namespace())
	if err != nil {
		return nil, sqlerr.At(err, to.Span)
	}
	if name.Namespace() != former.Namespace() {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1073", "A new name cannot move %s to another database.", former).
			At(to.Span)
	}
	if existing, err := scope.Catalog.Tables.Get(scope.Context, name); existing != nil || err != nil {
		return nil, alreadyExists(to)
	}

	before := *t
	t.Name = name
	if t.IsManaged() {
		if err := checkVacant(scope, t, "LOCATION_ALREADY_EXISTS"); err != nil {
			return nil, err
		}
		if err := prepareMove(scope, &before, t); err != nil {
			return nil, err
		}
	}
	if err := scope.Catalog.RenameTable(scope.Context, former, t); err != nil {
		return nil, err
	}
	if entry := scope.Cache.Find(former.Parts()); entry != nil {
		entry.Name = name.Parts()
	}
	return outcome.Confirm("Renamed %s to %s", former, name)
}

func addColumns(scope *query.Scope, t *catalog.Table, written []statement.Column) error {
	added, err := declaredColumns(scope, written)
	if err != nil {
		return err
	}
	for i, c := range added {
		if c.Default == "" {
			continue
		}
		value, err := scope.ValueOf(c.Default, c.Type.Type)
		if err != nil {
			return err
		}
		added[i].Missing = literal.Of(value, c.Type.Type, scope.Env())
	}
	t.Columns = slices.Insert(t.Columns, len(t.Columns)-t.Storage.Partitioned, added...)
	if err := resolve.CheckDistinct(scope, t.Columns); err != nil {
		return err
	}
	return checkStorage(scope, t)
}

func checkStorage(scope *query.Scope, t *catalog.Table) error {
	opened, err := scope.Open(t, nil)
	if err != nil {
		return err
	}
	return opened.Check(scope.Context)
}

func alterColumns(scope *query.Scope, t *catalog.Table, changes []statement.ColumnChange) error {
	for _, change := range changes {
		if err := alterColumn(scope, t, change); err != nil {
			return sqlerr.At(err, change.Column.Span)
		}
	}
	return nil
}

func alterColumn(scope *query.Scope, t *catalog.Table, change statement.ColumnChange) error {
	path := change.Column.Parts
	at := catalog.FindColumn(t.Columns, path[0])
	if at < 0 {
		return resolve.NoColumn(t, path[0])
	}
	if len(path) > 1 || change.Nullable != nil && !*change.Nullable {
		return sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION",
			"Tables kept as files cannot change a nested field, or forbid NULL.").WithHint(useDelta)
	}

	c := &t.Columns[at]
	if change.Type != nil {
		if !sameStorage(c.Type.Type, change.Type) {
			return sqlerr.New("NOT_SUPPORTED_CHANGE_COLUMN",
				"`%s` is stored as %s, and cannot become %s.", c.Name, c.Type.SQL(), change.Type.SQL())
		}
		c.Type.Type = change.Type
	}
	if change.Comment != nil {
		c.Comment = *change.Comment
	}
	if change.DropDefault {
		c.Default = ""
	}
	return setDefault(scope, c, change.Default)
}

// sameStorage reports whether two types differ in nothing but their collations.
func sameStorage(a, b *types.Type) bool {
	uncollated := func(t *types.Type) { t.Collation = "" }
	return coerce.MapStrings(a, uncollated).Equal(coerce.MapStrings(b, uncollated))
}
