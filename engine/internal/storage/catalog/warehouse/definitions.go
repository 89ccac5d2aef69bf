package warehouse

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
)

const extension = ".json"

// definitions are the files in one folder of each database.
type definitions[T any] struct {
	*warehouse
	folder string
	nameOf func(*T) *catalog.Name
}

func (w *warehouse) Functions() catalog.EditableDefinitions[catalog.Function] {
	return definitions[catalog.Function]{w, "functions", func(f *catalog.Function) *catalog.Name { return &f.Name }}
}

func (w *warehouse) Streams() catalog.EditableDefinitions[catalog.Stream] {
	return definitions[catalog.Stream]{w, "streams", func(s *catalog.Stream) *catalog.Name { return &s.Name }}
}

func (w *warehouse) Tables() catalog.Definitions[catalog.Table] { return settledTables{w.tables()} }

// tables are the definitions as they stand, even in the midst of a change.
func (w *warehouse) tables() definitions[catalog.Table] {
	return definitions[catalog.Table]{w, "tables", func(t *catalog.Table) *catalog.Name { return &t.Name }}
}

func (d definitions[T]) pathOf(name catalog.Name) string {
	return d.path(name.Database, d.folder, name.Object+extension)
}

func (d definitions[T]) Get(ctx context.Context, name catalog.Name) (*T, error) {
	if !catalog.IsStorable(name.Database) || !catalog.IsStorable(name.Object) {
		return nil, nil
	}
	definition, err := load[T](ctx, d.system, d.pathOf(name))
	if definition != nil {
		d.nameOf(definition).Catalog = d.name // which is the session's to choose, and so is not stored
	}
	return definition, err
}

// has reports whether there is a definition, even one that cannot be read.
func (d definitions[T]) has(ctx context.Context, name catalog.Name) bool {
	definition, err := d.Get(ctx, name)
	return definition != nil || err != nil
}

func (d definitions[T]) List(ctx context.Context, database string) (names []catalog.Name, err error) {
	if !catalog.IsStorable(database) {
		return nil, nil
	}
	entries, _ := d.system.List(ctx, d.path(database, d.folder)) // absent until the first definition
	for _, entry := range entries {
		if object, ok := strings.CutSuffix(entry.Name(), extension); ok {
			names = append(names, catalog.Name{Catalog: d.name, Database: database, Object: object})
		}
	}
	slices.SortFunc(names, func(a, b catalog.Name) int { return cmp.Compare(a.Object, b.Object) })
	return names, ctx.Err()
}

func (d definitions[T]) Put(ctx context.Context, name catalog.Name, definition *T) error {
	if err := catalog.CheckStorable(name.Object); err != nil {
		return err
	}
	return save(ctx, d.system, d.pathOf(name), definition)
}

func (d definitions[T]) Delete(ctx context.Context, name catalog.Name) error {
	return store.Unwritable(d.pathOf(name), d.system.Delete(ctx, d.pathOf(name)))
}

// settledTables are the definitions as they are between two changes.
type settledTables struct{ definitions[catalog.Table] }

func (t settledTables) Get(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	if err := t.settle(ctx); err != nil {
		return nil, err
	}
	return t.definitions.Get(ctx, name)
}

func (t settledTables) List(ctx context.Context, database string) ([]catalog.Name, error) {
	if err := t.settle(ctx); err != nil {
		return nil, err
	}
	return t.definitions.List(ctx, database)
}
