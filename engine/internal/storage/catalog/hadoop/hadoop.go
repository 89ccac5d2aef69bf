// Package hadoop is Iceberg's catalog of that name: a folder, with one in it for each database and each table.
package hadoop

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/catalog/fileio"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/iceberg"
	"matchbook/engine/sqlerr"
)

// Catalog implements catalog.Nested.
type Catalog struct {
	name, folder, defaultDatabase string

	store   store.Store
	handout *table.Handout
}

// Open is a catalog.Provider.
func Open(_ context.Context, name string, options map[string]string, stores store.Router) (catalog.Catalog, error) {
	if options[catalog.FolderOption] == "" {
		return nil, sqlerr.New("INVALID_CONF_VALUE.REQUIREMENT", "The catalog %s has no folder.", name).
			WithHint("Set spark.sql.catalog.%s.%s.", name, catalog.FolderOption)
	}
	settings, err := fileio.Settings(options)
	if err != nil {
		return nil, err
	}
	stores = stores.With(settings)
	c := &Catalog{name: name, defaultDatabase: options["default-namespace"]}
	c.handout = &table.Handout{Settings: map[string]store.Settings{"": settings}}
	c.folder, err = stores.Resolve(options[catalog.FolderOption])
	if err != nil {
		return nil, err
	}
	c.store, err = stores.Of(c.folder)
	return c, err
}

func (c *Catalog) Default() string                            { return c.defaultDatabase }
func (c *Catalog) Tables() catalog.Definitions[catalog.Table] { return c }

// folderOf returns that of some levels, unless one of them is no folder's name.
func (c *Catalog) folderOf(levels ...string) (string, bool) {
	isName := func(level string) bool { return strings.Trim(level, ".") != "" && !strings.ContainsAny(level, `/\`) }
	return store.Join(c.folder, levels...), slice.All(levels, isName)
}

// inside returns the names of the tables in a database, or else those of the databases.
func (c *Catalog) inside(ctx context.Context, database string, areTables bool) (names []string, _ error) {
	folder, isValid := c.folderOf(catalog.Levels(database)...)
	if !isValid {
		return nil, nil
	}
	entries, err := c.store.List(ctx, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Unreadable(folder, err)
	}
	folders := slice.Keep(entries, func(e store.Entry) bool { return e.IsFolder })
	isTable := make([]bool, len(folders))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(store.RemoteCalls)
	for i, folder := range folders {
		group.Go(func() (err error) {
			isTable[i], err = iceberg.IsTable(ctx, c.store, folder.Path)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	for i, folder := range folders {
		if isTable[i] == areTables {
			names = append(names, folder.Name())
		}
	}
	return names, nil
}

func (c *Catalog) Databases(ctx context.Context) ([]string, error) { return c.Children(ctx, "") }

func (c *Catalog) Children(ctx context.Context, database string) ([]string, error) {
	names, err := c.inside(ctx, database, false)
	parent := slices.Clip(catalog.Levels(database))
	return slice.Map(names, func(name string) string { return catalog.JoinLevels(append(parent, name)...) }), err
}

func (c *Catalog) Database(ctx context.Context, name string) (*catalog.Database, error) {
	folder, isValid := c.folderOf(catalog.Levels(name)...)
	if !isValid {
		return nil, nil
	}
	entry, err := c.store.Stat(ctx, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Unreadable(folder, err)
	}
	if !entry.IsFolder {
		return nil, nil
	}
	if isTable, err := iceberg.IsTable(ctx, c.store, folder); isTable || err != nil {
		return nil, err
	}
	return &catalog.Database{Catalog: c.name, Name: name, Location: folder}, nil
}

func (c *Catalog) Get(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	folder, isValid := c.folderOf(name.Parts()[1:]...)
	if !isValid {
		return nil, nil
	}
	if isTable, err := iceberg.IsTable(ctx, c.store, folder); !isTable {
		return nil, err
	}
	return c.definition(name), nil
}

func (c *Catalog) definition(name catalog.Name) *catalog.Table {
	folder, _ := c.folderOf(name.Parts()[1:]...)
	storage := &catalog.Storage{Format: iceberg.FormatName, Location: folder, Handout: c.handout}
	return &catalog.Table{Name: name, Storage: storage}
}

// Outlines implements catalog.Outlining.
func (c *Catalog) Outlines(ctx context.Context, database string) ([]*catalog.Table, error) {
	names, err := c.List(ctx, database)
	return slice.Map(names, c.definition), err
}

func (c *Catalog) List(ctx context.Context, database string) ([]catalog.Name, error) {
	names, err := c.inside(ctx, database, true)
	return slice.Map(names, func(name string) catalog.Name {
		return catalog.Name{Catalog: c.name, Database: database, Object: name}
	}), err
}
