// Package warehouse is the catalog that lives in a folder, with the files of its managed tables.
//
// Each definition is one JSON file, read afresh at every use, so that several kernels can share a warehouse:
//
//	.catalog/DATABASE/database.json
//	.catalog/DATABASE/tables/NAME.json
//	.catalog/DATABASE/functions/NAME.json
//	.catalog/DATABASE/streams/NAME.json
//	.catalog/.pending/table.json   only while a table is created, replaced, renamed or dropped
//	.catalog/.catalogs/NAME/catalog.json   a catalog from CREATE CATALOG
//	NAME.catalog/                  that catalog, as a warehouse of its own
//	TABLE/                         the files of a table in the default database
//	DATABASE.db/TABLE/             those of a table in another
package warehouse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

const definitionsFolder = ".catalog"

type warehouse struct {
	name   string
	root   string
	stores store.Router

	definitions string           // the folder
	system      store.FileSystem // which has it
	createdBy   string           // the definition of a created catalog, in the outer warehouse
}

var _ catalog.Editable = (*warehouse)(nil)

// Open implements catalog.Provider.
func Open(ctx context.Context, name string, options map[string]string, stores store.Router) (catalog.Catalog, error) {
	if err := checkOptions(name, options); err != nil {
		return nil, err
	}
	written := options[catalog.FolderOption]
	root, err := stores.Resolve(written)
	if err != nil {
		root = written // which fails again at each use
	}
	definitions := cmp.Or(findMisplaced(ctx, stores, written), store.Join(root, definitionsFolder))
	w := &warehouse{name: name, root: root, stores: stores, definitions: definitions}
	system, err := w.fileSystemOf(definitions, "keeping a warehouse")
	if err != nil {
		return unusable{err}, nil
	}
	w.system = system
	return w, nil
}

// unusable is a warehouse at a path where none can be kept. Queries that need no database still run.
type unusable struct{ reason error }

func (u unusable) Databases(context.Context) ([]string, error)                 { return nil, u.reason }
func (u unusable) Database(context.Context, string) (*catalog.Database, error) { return nil, u.reason }
func (unusable) Tables() catalog.Definitions[catalog.Table]                    { return catalog.None[catalog.Table]{} }

func checkOptions(name string, options map[string]string) error {
	for key := range options {
		if key != catalog.FolderOption {
			return sqlerr.New("INVALID_OPTIONS.INVALID_KEY", "The catalog %s has no option `%s`.", name, key).
				Suggesting(key, []string{catalog.FolderOption})
		}
	}
	if options[catalog.FolderOption] == "" {
		return sqlerr.New("INVALID_EMPTY_LOCATION", "The catalog %s needs a folder.", name).
			WithHint("SET spark.sql.catalog.%s.%s = FOLDER", name, catalog.FolderOption)
	}
	return nil
}

// findMisplaced returns the folder, if any, in which the first release kept the definitions of a warehouse
// whose path begins with ~ or a scheme. It took those for the names of folders below the working one.
func findMisplaced(ctx context.Context, stores store.Router, written string) string {
	if !strings.HasPrefix(written, "~/") && !strings.Contains(written, ":") {
		return ""
	}
	path, err := stores.Resolve("./" + written + "/" + definitionsFolder)
	if err != nil || !store.Exists(ctx, stores[store.LocalScheme], path) {
		return ""
	}
	return path
}

func (w *warehouse) fileSystemOf(path, purpose string) (store.FileSystem, error) {
	s, err := w.stores.Of(path)
	if err != nil {
		return nil, err
	}
	return store.FileSystemOf(s, path, purpose)
}

func (w *warehouse) path(names ...string) string { return store.Join(w.definitions, names...) }

func (w *warehouse) databasePath(name string) string { return w.path(name, "database.json") }

func (w *warehouse) Database(ctx context.Context, name string) (*catalog.Database, error) {
	if !catalog.IsStorable(name) || w.isDropped(ctx) {
		return nil, nil
	}
	d, err := load[catalog.Database](ctx, w.system, w.databasePath(name))
	if d == nil && err == nil && name == catalog.DefaultDatabase {
		d = &catalog.Database{Name: name, Comment: "default database"}
	}
	if d != nil {
		d.Catalog = w.name
	}
	return d, err
}

func (w *warehouse) Databases(ctx context.Context) ([]string, error) {
	names := []string{catalog.DefaultDatabase}
	entries, _ := w.system.List(ctx, w.definitions) // a warehouse that was never written has no folder
	for _, entry := range entries {
		if store.Exists(ctx, w.system, w.databasePath(entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), ctx.Err()
}

func (w *warehouse) PutDatabase(ctx context.Context, d *catalog.Database) error {
	if err := catalog.CheckStorable(d.Name); err != nil {
		return err
	}
	return save(ctx, w.system, w.databasePath(d.Name), d)
}

func (w *warehouse) DropDatabase(ctx context.Context, d *catalog.Database) error {
	if d.Location == "" {
		_ = w.system.DeleteIfEmpty(ctx, w.Folder(d)) // it stays if it still holds anything
	}
	return store.Unwritable(w.path(d.Name), w.system.Delete(ctx, w.path(d.Name)))
}

func (w *warehouse) Folder(d *catalog.Database) string {
	if d.Name == catalog.DefaultDatabase {
		return cmp.Or(d.Location, w.root)
	}
	return cmp.Or(d.Location, store.Join(w.root, d.Name+".db"))
}
