package catalog

import (
	"context"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Directory has the catalogs that a session's settings name.
type Directory interface {
	// Names returns them in order, in lower case.
	Names() []string
	// Open takes one of those.
	Open(ctx context.Context, name string) (Catalog, error)
}

// Manager is what names mean in one session.
type Manager struct {
	declared Directory
	Current  Namespace // of the names that have none
	isChosen bool      // by Use

	Tables    Objects[Table]
	Functions Objects[Function]
	Streams   Objects[Stream]
	Results   Results
}

// NewManager returns that of a new session, which shares its global temporary views with others.
func NewManager(catalogs Directory, globalViews *Temporaries[Table]) *Manager {
	m := &Manager{declared: catalogs, Current: Namespace{SessionCatalog, DefaultDatabase}}
	m.Tables = newObjects(m, Catalog.Tables)
	m.Tables.global = globalViews
	m.Functions = newObjects(m, ifEditable(Editable.Functions))
	m.Streams = newObjects(m, ifEditable(Editable.Streams))
	return m
}

// Use makes a database the current one.
func (m *Manager) Use(namespace Namespace) {
	m.Current = namespace
	m.isChosen = true
}

// FollowDefault goes to the default database of a catalog, unless Use has chosen one.
func (m *Manager) FollowDefault(catalog string) {
	if !m.isChosen {
		m.Current = m.Default(strings.ToLower(catalog))
	}
}

// ifEditable returns a way to some definitions that a catalog which cannot be changed has none of.
func ifEditable[T any](definitions func(Editable) EditableDefinitions[T]) func(Catalog) Definitions[T] {
	return func(c Catalog) Definitions[T] {
		if editable, ok := c.(Editable); ok {
			return definitions(editable)
		}
		return None[T]{}
	}
}

// None is the Definitions of a catalog that has none.
type None[T any] struct{}

func (None[T]) Get(context.Context, Name) (*T, error)        { return nil, nil }
func (None[T]) List(context.Context, string) ([]Name, error) { return nil, nil }

// Namespace returns the database that parts name, seen from another. As in Spark, the name of a declared catalog hides
// that of a database. As on Databricks, a created one counts only before a database's name, and so hides none.
func (m *Manager) Namespace(parts []string, from Namespace) (Namespace, error) {
	found := from
	namesCatalog := len(parts) == 1 && m.IsDeclared(parts[0]) || len(parts) > 1 && m.HasCatalog(parts[0])
	if namesCatalog {
		if name := strings.ToLower(parts[0]); name != from.Catalog {
			found = m.Default(name)
		}
		parts = parts[1:]
	}
	isGlobal := len(parts) == 1 && strings.EqualFold(parts[0], GlobalTemporary)
	if len(parts) > 0 && !isGlobal && m.Nested(found.Catalog) != nil {
		return Namespace{found.Catalog, JoinLevels(parts...)}, nil
	}

	if len(parts) > 1 {
		if err := m.checkDeclared(found.Catalog); err != nil {
			return found, err
		}
	}
	if len(parts) == 2 && !namesCatalog {
		return found, sqlerr.New("REQUIRES_SINGLE_PART_NAMESPACE",
			"`%s` is no catalog, and a database's name has one part.", parts[0]).
			WithHint("To have that catalog, write CREATE CATALOG %s.", types.QuoteName(parts[0]))
	}
	if len(parts) > 1 {
		return found, sqlerr.New("REQUIRES_SINGLE_PART_NAMESPACE",
			"A database's name has one part, but `%s` has %d.", strings.Join(parts, "."), len(parts))
	}
	if len(parts) == 1 {
		found.Database = strings.ToLower(parts[0])
	}
	if found.Database == GlobalTemporary {
		found.Catalog = ""
	}
	return found, nil
}

// Qualify returns the stored object that parts name, seen from a database.
func (m *Manager) Qualify(parts []string, from Namespace) (Name, error) {
	last := len(parts) - 1
	namespace, err := m.Namespace(parts[:last], from)
	name := namespace.Name(parts[last])
	if m.Nested(name.Catalog) != nil {
		name.Object = parts[last]
	}
	return name, err
}

// Nested returns the catalog of a name if it is of that kind, and else nil.
func (m *Manager) Nested(name string) Nested {
	if !m.IsDeclared(name) {
		return nil
	}
	opened, _ := m.declared.Open(context.Background(), name) // which is quick; using it reports what is wrong
	nested, _ := opened.(Nested)
	return nested
}

// checkDeclared reports what is wrong with the settings of a catalog, which may be why a name does not suit it.
func (m *Manager) checkDeclared(name string) (err error) {
	if m.IsDeclared(name) {
		_, err = m.declared.Open(context.Background(), name)
	}
	return err
}

// Default returns the database that a session goes to when it turns to a catalog.
func (m *Manager) Default(catalog string) Namespace {
	if catalog != SessionCatalog {
		if nested := m.Nested(catalog); nested != nil {
			return Namespace{catalog, nested.Default()}
		}
	}
	return Namespace{catalog, DefaultDatabase}
}

// ErrNoDatabase is the class of the error for a database that does not exist.
var ErrNoDatabase = &sqlerr.Error{Class: "SCHEMA_NOT_FOUND"}

// Database returns a database that exists.
func (m *Manager) Database(ctx context.Context, namespace Namespace) (*Database, error) {
	absent := sqlerr.New(ErrNoDatabase.Class, "There is no database `%s`.", namespace.Database)
	if namespace.IsTemporary() {
		return nil, absent
	}
	c, err := m.Open(ctx, namespace.Catalog)
	if err != nil {
		return nil, err
	}
	d, err := c.Database(ctx, namespace.Database)
	if d != nil || err != nil {
		return d, err
	}
	if m.HasCatalog(namespace.Database) {
		return nil, absent.WithHint("That is a catalog. Write USE CATALOG %s, or %[1]s.DATABASE.TABLE.",
			namespace.Database)
	}
	others, _ := c.Databases(ctx) // they only serve to suggest another
	return nil, absent.Suggesting(namespace.Database, others)
}

// Databases returns the names of those in a catalog, in order.
func (m *Manager) Databases(ctx context.Context, catalog string) ([]string, error) {
	c, err := m.Open(ctx, catalog)
	if err != nil {
		return nil, err
	}
	return c.Databases(ctx)
}

// Edit returns a catalog in order to change it.
func (m *Manager) Edit(ctx context.Context, catalog string) (Editable, error) {
	c, err := m.Open(ctx, catalog)
	if err != nil {
		return nil, err
	}
	editable, ok := c.(Editable)
	if !ok {
		return nil, ReadOnlyError{catalog}
	}
	return editable, nil
}

// ReadOnlyError refuses to change a catalog. It is shown as Refusal has it, unless a statement says more.
type ReadOnlyError struct{ Catalog string }

// Refusal names what was asked of the catalog.
func (e ReadOnlyError) Refusal(operation string) *sqlerr.Error {
	return sqlerr.NotImplemented("%s in the catalog %s", operation, e.Catalog).WithHint("It can only be read.")
}

func (e ReadOnlyError) Error() string { return e.Unwrap().Error() }
func (e ReadOnlyError) Unwrap() error { return e.Refusal("changes") }

// Lock keeps others from changing a catalog until release is called, if anything can change it.
func (m *Manager) Lock(ctx context.Context, catalog string) (release func(), err error) {
	editable, err := m.Edit(ctx, catalog)
	if err != nil { // which the statement meets again, unless it changes only a temporary object
		return func() {}, nil
	}
	return editable.Lock(ctx)
}

// Folder returns the path of a database's managed tables.
func (m *Manager) Folder(ctx context.Context, d *Database) (string, error) {
	if d.Location != "" {
		return d.Location, nil
	}
	editable, err := m.Edit(ctx, d.Catalog)
	if err != nil {
		return "", err
	}
	return editable.Folder(d), nil
}

// Location returns the path of the files of a table that has Storage.
func (m *Manager) Location(ctx context.Context, t *Table) (string, error) {
	if !t.IsManaged() {
		return t.Storage.Location, nil
	}
	d, err := m.Database(ctx, t.Name.Namespace())
	if err != nil {
		return "", err
	}
	folder, err := m.Folder(ctx, d)
	return store.Join(folder, t.Name.Object), err
}

// DropTable is Editable.DropTable for temporary views too.
func (m *Manager) DropTable(ctx context.Context, t *Table) error {
	if t.Name.IsTemporary() {
		return m.Tables.Delete(ctx, t.Name)
	}
	editable, err := m.Edit(ctx, t.Name.Catalog)
	if err != nil {
		return err
	}
	return editable.DropTable(ctx, t)
}

// RenameTable is Editable.RenameTable for temporary views too.
func (m *Manager) RenameTable(ctx context.Context, former Name, t *Table) error {
	if former.IsTemporary() {
		if err := m.Tables.Put(ctx, t.Name, t); err != nil {
			return err
		}
		return m.Tables.Delete(ctx, former)
	}
	editable, err := m.Edit(ctx, former.Catalog)
	if err != nil {
		return err
	}
	return editable.RenameTable(ctx, former, t)
}

// SetStatistics records statistics, and keeps whatever else has changed in a definition while they were gathered.
func (m *Manager) SetStatistics(ctx context.Context, name Name, statistics *Statistics) error {
	release, err := m.Lock(ctx, name.Catalog)
	if err != nil {
		return err
	}
	defer release()
	t, err := m.Tables.Get(ctx, name)
	if t == nil {
		return err
	}
	changed := *t
	changed.Statistics = statistics
	return m.Tables.Put(ctx, name, &changed)
}
