// Package catalog says what names stand for: databases, tables, views, functions and streams.
//
// A Catalog keeps definitions. A session's Manager finds a name among its catalogs and its temporary objects.
package catalog

import (
	"context"

	"matchbook/engine/internal/storage/store"
)

const (
	// WarehouseType is the type of the catalog that every session has.
	WarehouseType = "warehouse"
	// FolderOption is its one option, named as Iceberg's catalogs name it.
	FolderOption = "warehouse"
)

// Provider opens the catalog of a name, whose options are the settings spark.sql.catalog.NAME.KEY, by KEY.
// It is called at each use, so it should put off whatever is slow.
type Provider func(ctx context.Context, name string, options map[string]string, stores store.Router) (Catalog, error)

// Catalog has tables and views, in databases. Names are in lower case, unless it is Nested.
type Catalog interface {
	// Databases returns their names, in order.
	Databases(ctx context.Context) ([]string, error)
	// Database returns nil if there is none of that name.
	Database(ctx context.Context, name string) (*Database, error)
	Tables() Definitions[Table]
}

// Nested is a Catalog whose databases may hold others, and whose names keep their letter case, as Iceberg's do.
// A database's name is its levels, as JoinLevels spells them. The root has none, and Databases are those in it.
type Nested interface {
	Catalog
	// Default returns the database that a session goes to when it turns to the catalog. It looks nothing up.
	Default() string
	// Children returns the whole names of the databases directly within one, in order.
	Children(ctx context.Context, database string) ([]string, error)
}

// Outlining is Definitions that take long to get one by one.
type Outlining[T any] interface {
	// Outlines returns those in a database, in order, with as little as will let them be opened.
	Outlines(ctx context.Context, database string) ([]*T, error)
}

// Definitions are a catalog's objects of one kind.
type Definitions[T any] interface {
	// Get returns nil if there is none of that name.
	Get(ctx context.Context, name Name) (*T, error)
	// List returns the names in a database, in order.
	List(ctx context.Context, database string) ([]Name, error)
}

// EditableDefinitions are those of an Editable catalog.
type EditableDefinitions[T any] interface {
	Definitions[T]
	// Put creates or replaces a definition.
	Put(ctx context.Context, name Name, definition *T) error
	// Delete forgets a definition, if there is one.
	Delete(ctx context.Context, name Name) error
}

// Editable is a Catalog that statements can change. Its Tables are EditableDefinitions.
type Editable interface {
	Catalog
	Functions() EditableDefinitions[Function]
	Streams() EditableDefinitions[Stream]

	// Lock keeps others from changing definitions until release is called.
	Lock(ctx context.Context) (release func(), err error)

	PutDatabase(ctx context.Context, d *Database) error
	// DropDatabase forgets a database and all that is defined in it. It deletes no rows.
	DropDatabase(ctx context.Context, d *Database) error
	// Folder returns the one that holds a database's managed tables, each in a folder of its name.
	Folder(d *Database) string

	// CreateTable has fill put a new table's files in place and defines it, unless its name has been taken.
	// It takes the lock itself.
	CreateTable(ctx context.Context, t *Table, fill func() error) (created bool, err error)
	// BeginReplacement prepares to replace a table and the files at a location, or else in its managed folder.
	BeginReplacement(ctx context.Context, former *Table, location string) (Replacement, error)
	// DropTable forgets a table or view, and deletes the files of a managed table. The caller holds the lock.
	DropTable(ctx context.Context, t *Table) error
	// RenameTable gives one the name in t, and moves the files of a managed table. The caller holds the lock.
	RenameTable(ctx context.Context, former Name, t *Table) error
}

// Replacement holds a table's new files out of sight. It must be closed.
type Replacement interface {
	// Folder is where to write them.
	Folder() string
	// Commit stores the new definition and puts the files in the place of the old ones, both or neither.
	Commit(ctx context.Context, t *Table) error
	Close()
}

// Converter is an Editable catalog whose tables can change their format where they lie.
type Converter interface {
	// ConvertTable commits a conversion and changes the definition, both or neither. It takes the lock itself.
	ConvertTable(ctx context.Context, c Conversion) error
}

// Conversion gives a table of plain files a log.
type Conversion struct {
	Former, Becomes *Table
	Folder          string
	// Commit puts the first file in the folder Log.
	Commit func() error
	Log    string
}
