// Package catalog keeps what names stand for: databases, tables, views, functions and variables.
//
// Temporary objects live in memory. Each of the others is one JSON file, read
// afresh at every use, so that several kernels can share a warehouse:
//
//	.catalog/DATABASE/database.json
//	.catalog/DATABASE/tables/NAME.json
//	.catalog/DATABASE/functions/NAME.json
//	.catalog/DATABASE/streams/NAME.json
//	.catalog/.pending/table.json   only while a table is created, renamed or dropped
//	TABLE/                 the files of a table in the default database
//	DATABASE.db/TABLE/     those of a table in another
package catalog

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// Catalog is one session's view of a warehouse, with its temporary objects.
type Catalog struct {
	Current   string // the database of names that have none
	Tables    Shelf[Table]
	Functions Shelf[Function]
	Streams   Shelf[Stream]
	Variables *Frame
	Results   Results

	warehouse func() string
	locked    bool
}

// New returns a catalog over the folder that warehouse names at the time of each use.
func New(warehouse func() string) *Catalog {
	c := &Catalog{Current: DefaultDatabase, Variables: NoVariables(), warehouse: warehouse}
	c.Tables = Shelf[Table]{catalog: c, folder: "tables", temporary: map[Name]*Table{}}
	c.Functions = Shelf[Function]{catalog: c, folder: "functions", temporary: map[Name]*Function{}}
	c.Streams = Shelf[Stream]{catalog: c, folder: "streams"}
	return c
}

func (c *Catalog) path(parts ...string) string {
	return filepath.Join(c.warehouse(), ".catalog", filepath.Join(parts...))
}

// ErrNoDatabase is the class of the error for a database that does not exist.
var ErrNoDatabase = &sqlerr.Error{Class: "SCHEMA_NOT_FOUND"}

// Database returns the named database.
func (c *Catalog) Database(name string) (d *Database, err error) {
	if storable.MatchString(name) {
		d, err = load[Database](c.path(name, "database.json"))
	}
	switch {
	case d != nil || err != nil:
		return d, err
	case name == DefaultDatabase:
		return &Database{Name: name, Comment: "default database"}, nil
	default:
		return nil, sqlerr.New(ErrNoDatabase.Class, "There is no database `%s`.", name).Suggesting(name, c.Databases())
	}
}

// Databases returns the names of all databases, in order.
func (c *Catalog) Databases() []string {
	names := []string{DefaultDatabase}
	entries, _ := os.ReadDir(c.path()) // a warehouse that was never written has no folder
	for _, entry := range entries {
		if _, err := os.Stat(c.path(entry.Name(), "database.json")); err == nil {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// PutDatabase creates or replaces the definition of a database.
func (c *Catalog) PutDatabase(d *Database) error {
	if err := CheckStorable(d.Name); err != nil {
		return err
	}
	return save(c.path(d.Name, "database.json"), d)
}

// DeleteDatabase forgets a database and all that is defined in it. It deletes no rows.
func (c *Catalog) DeleteDatabase(d *Database) error {
	if d.Location == "" {
		_ = os.Remove(c.Folder(d)) // stays if it still holds anything
	}
	return files.Unwritable(c.path(d.Name), os.RemoveAll(c.path(d.Name)))
}

// Folder returns the folder that holds a database's managed tables.
func (c *Catalog) Folder(d *Database) string {
	if d.Name == DefaultDatabase {
		return cmp.Or(d.Location, c.warehouse())
	}
	return cmp.Or(d.Location, filepath.Join(c.warehouse(), d.Name+".db"))
}

// Location returns the path of the files of a table that has Storage.
func (c *Catalog) Location(t *Table) (string, error) {
	if t.Storage.Location != "" {
		return t.Storage.Location, nil
	}
	d, err := c.Database(t.Name.Database)
	if err != nil {
		return "", err
	}
	return filepath.Join(c.Folder(d), t.Name.Object), nil
}

// Shelf holds one kind of definition, temporary or stored.
type Shelf[T any] struct {
	catalog   *Catalog
	folder    string
	temporary map[Name]*T
}

func (s Shelf[T]) path(name Name) string {
	return s.catalog.path(name.Database, s.folder, name.Object+".json")
}

// Get returns a definition, which must not be changed, or nil if there is none.
func (s Shelf[T]) Get(name Name) (*T, error) {
	if name.IsTemporary() || !storable.MatchString(name.Database) || !storable.MatchString(name.Object) {
		return s.temporary[name], nil
	}
	return load[T](s.path(name))
}

// Has reports whether there is a definition, even one that cannot be read.
func (s Shelf[T]) Has(name Name) bool {
	definition, err := s.Get(name)
	return definition != nil || err != nil
}

// Find returns what parts name, or nil. A temporary object hides one in database if visible allows it.
func (s Shelf[T]) Find(parts []string, database string, visible func(Name) bool) (*T, error) {
	if name := Temporary(parts[0]); len(parts) == 1 && s.temporary[name] != nil && visible(name) {
		return s.temporary[name], nil
	}
	name, err := Qualify(parts, database)
	if err != nil {
		return nil, err
	}
	return s.Get(name)
}

// Put creates or replaces a definition.
func (s Shelf[T]) Put(name Name, definition *T) error {
	if name.IsTemporary() {
		s.temporary[name] = definition
		return nil
	}
	if _, err := s.catalog.Database(name.Database); err != nil {
		return err
	}
	if err := CheckStorable(name.Object); err != nil {
		return err
	}
	return save(s.path(name), definition)
}

// Delete forgets a definition.
func (s Shelf[T]) Delete(name Name) error {
	if name.IsTemporary() {
		delete(s.temporary, name)
		return nil
	}
	if err := os.Remove(s.path(name)); !errors.Is(err, os.ErrNotExist) {
		return files.Unwritable(s.path(name), err)
	}
	return nil
}

// List returns the names in a database, or the temporary ones for "", in order.
func (s Shelf[T]) List(database string) []Name {
	var names []Name
	for name := range s.temporary {
		if name.Database == database {
			names = append(names, name)
		}
	}
	if storable.MatchString(database) {
		entries, _ := os.ReadDir(s.catalog.path(database, s.folder)) // absent until the first definition
		for _, entry := range entries {
			if object, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
				names = append(names, Name{database, object})
			}
		}
	}
	slices.SortFunc(names, func(a, b Name) int { return cmp.Compare(a.Object, b.Object) })
	return names
}

// All returns the definitions of the names that List gives.
func (s Shelf[T]) All(database string) (definitions []*T, err error) {
	for _, name := range s.List(database) {
		definition, err := s.Get(name)
		if err != nil {
			return nil, err
		}
		if definition != nil { // another kernel may just have dropped it
			definitions = append(definitions, definition)
		}
	}
	return definitions, nil
}
