package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
)

// Objects are a session's objects of one kind: the temporary ones, and those of its catalogs.
type Objects[T any] struct {
	manager           *Manager
	stored            func(Catalog) Definitions[T]
	temporary, global *Temporaries[T]
}

func newObjects[T any](m *Manager, stored func(Catalog) Definitions[T]) Objects[T] {
	return Objects[T]{manager: m, stored: stored, temporary: new(Temporaries[T]), global: new(Temporaries[T])}
}

func (o Objects[T]) in(ctx context.Context, namespace Namespace) (Definitions[T], error) {
	switch {
	case namespace.Database == GlobalTemporary:
		return o.global, nil
	case namespace.IsTemporary():
		return o.temporary, nil
	}
	c, err := o.manager.Open(ctx, namespace.Catalog)
	if err != nil {
		return nil, err
	}
	return o.stored(c), nil
}

func (o Objects[T]) editableIn(ctx context.Context, namespace Namespace) (EditableDefinitions[T], error) {
	definitions, err := o.in(ctx, namespace)
	if err != nil {
		return nil, err
	}
	editable, ok := definitions.(EditableDefinitions[T])
	if !ok {
		return nil, ReadOnlyError{namespace.Catalog}
	}
	return editable, nil
}

// Get returns a definition, which must not be changed, or nil if there is none.
func (o Objects[T]) Get(ctx context.Context, name Name) (*T, error) {
	definitions, err := o.in(ctx, name.Namespace())
	if err != nil {
		return nil, err
	}
	return definitions.Get(ctx, name)
}

// Find returns what parts name, seen from a database, or nil.
// A temporary object hides a stored one, unless isVisible is set and says otherwise.
func (o Objects[T]) Find(ctx context.Context, parts []string, from Namespace, isVisible func(Name) bool) (*T, error) {
	if name := Temporary(parts[0]); len(parts) == 1 && (isVisible == nil || isVisible(name)) {
		if found, err := o.Get(ctx, name); found != nil || err != nil {
			return found, err
		}
	}
	name, err := o.manager.Qualify(parts, from)
	if err != nil {
		return nil, err
	}
	return o.Get(ctx, name)
}

// Put creates or replaces a definition.
func (o Objects[T]) Put(ctx context.Context, name Name, definition *T) error {
	definitions, err := o.editableIn(ctx, name.Namespace())
	if err != nil {
		return err
	}
	if !name.IsTemporary() {
		if _, err := o.manager.Database(ctx, name.Namespace()); err != nil {
			return err
		}
	}
	return definitions.Put(ctx, name, definition)
}

// Delete forgets a definition.
func (o Objects[T]) Delete(ctx context.Context, name Name) error {
	definitions, err := o.editableIn(ctx, name.Namespace())
	if err != nil {
		return err
	}
	return definitions.Delete(ctx, name)
}

// List returns the names in a database, or the temporary ones for the zero Namespace, in order.
func (o Objects[T]) List(ctx context.Context, namespace Namespace) ([]Name, error) {
	definitions, err := o.in(ctx, namespace)
	if err != nil {
		return nil, err
	}
	return definitions.List(ctx, namespace.Database)
}

// Suggestions returns the last parts of the names in some databases, as far as they can be listed.
func (o Objects[T]) Suggestions(ctx context.Context, namespaces ...Namespace) (objects []string) {
	for _, namespace := range namespaces {
		names, _ := o.List(ctx, namespace)
		for _, name := range names {
			objects = append(objects, name.Object)
		}
	}
	return objects
}

// All returns the definitions of the names that List gives, or their outlines.
func (o Objects[T]) All(ctx context.Context, namespace Namespace) (all []*T, err error) {
	definitions, err := o.in(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if outlining, ok := definitions.(Outlining[T]); ok {
		return outlining.Outlines(ctx, namespace.Database)
	}
	names, err := definitions.List(ctx, namespace.Database)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		definition, err := definitions.Get(ctx, name)
		if err != nil {
			return nil, err
		}
		if definition != nil { // another kernel may just have dropped it
			all = append(all, definition)
		}
	}
	return all, nil
}

// Temporaries are EditableDefinitions in memory, of one database. Several sessions may use them at once.
type Temporaries[T any] struct {
	mutex  sync.Mutex
	byName map[Name]*T
}

func (t *Temporaries[T]) Get(_ context.Context, name Name) (*T, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.byName[name], nil
}

func (t *Temporaries[T]) List(context.Context, string) ([]Name, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.SortedFunc(maps.Keys(t.byName), func(a, b Name) int { return cmp.Compare(a.Object, b.Object) }), nil
}

func (t *Temporaries[T]) Put(_ context.Context, name Name, definition *T) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.byName == nil {
		t.byName = map[Name]*T{}
	}
	t.byName[name] = definition
	return nil
}

func (t *Temporaries[T]) Delete(_ context.Context, name Name) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.byName, name)
	return nil
}
