package warehouse

import (
	"context"
	"strings"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// Neither name can be that of a database or a table.
const (
	catalogsFolder = ".catalogs"
	catalogSuffix  = ".catalog"
)

var _ catalog.Metastore = (*warehouse)(nil)

func (w *warehouse) catalogPath(name string) string {
	return w.path(catalogsFolder, name, "catalog.json")
}

func (w *warehouse) Catalogs(ctx context.Context) (names []string, err error) {
	entries, _ := w.system.List(ctx, w.path(catalogsFolder)) // absent until the first is created
	for _, entry := range entries {
		if store.Exists(ctx, w.system, w.catalogPath(entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names, ctx.Err()
}

func (w *warehouse) Catalog(ctx context.Context, name string) (*catalog.Created, error) {
	if !catalog.IsStorable(name) {
		return nil, nil
	}
	c, err := load[catalog.Created](ctx, w.system, w.catalogPath(name))
	if c != nil {
		c.Name = name // which is part of paths, and so is not taken from the file
	}
	return c, err
}

func (w *warehouse) OpenCatalog(c *catalog.Created) catalog.Editable { return w.inner(c) }

// inner returns a created catalog, which is a warehouse inside this one.
func (w *warehouse) inner(c *catalog.Created) *warehouse {
	root := store.Join(w.root, c.Name+catalogSuffix)
	return &warehouse{
		name:        c.Name,
		root:        root,
		stores:      w.stores,
		definitions: store.Join(root, definitionsFolder),
		system:      w.system,
		createdBy:   w.catalogPath(c.Name),
	}
}

func (w *warehouse) PutCatalog(ctx context.Context, c *catalog.Created) error {
	if err := catalog.CheckStorable(c.Name); err != nil {
		return err
	}
	if _, err := w.fileSystemOf(w.root, "keeping a warehouse"); err != nil {
		return err
	}
	inner := w.inner(c)
	if inner.isDropped(ctx) && inner.hasDefinitions(ctx) { // dropping the new catalog would delete their tables
		return sqlerr.New("LOCATION_ALREADY_EXISTS",
			"The folder for %s, %s, already holds a warehouse.", c.Name, inner.root).
			WithHint("Move it, or choose another name.")
	}
	return save(ctx, w.system, w.catalogPath(c.Name), c)
}

// isDropped reports whether w is a created catalog that no longer exists.
func (w *warehouse) isDropped(ctx context.Context) bool {
	return w.createdBy != "" && store.IsAbsent(ctx, w.system, w.createdBy)
}

func (w *warehouse) hasDefinitions(ctx context.Context) bool {
	entries, _ := w.system.List(ctx, w.definitions)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			return true
		}
	}
	return false
}

func (w *warehouse) DropCatalog(ctx context.Context, c *catalog.Created, empty func() error) error {
	inner := w.inner(c)
	if err := inner.forget(ctx, empty); err != nil {
		return err
	}
	for _, folder := range []string{store.Dir(inner.pendingPath()), inner.definitions, inner.root} {
		_ = w.system.DeleteIfEmpty(ctx, folder) // it stays if it still holds anything
	}
	return nil
}

func (w *warehouse) forget(ctx context.Context, empty func() error) error {
	if err := w.system.MakeFolder(ctx, w.definitions); err != nil { // or there would be nothing to lock
		return store.Unwritable(w.definitions, err)
	}
	release, err := w.Lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := empty(); err != nil {
		return err
	}
	return store.Unwritable(w.createdBy, w.system.Delete(ctx, store.Dir(w.createdBy)))
}
