package warehouse

import (
	"context"
	"errors"
	"io/fs"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// pending is a change to both the definition and the folder of a managed table. It is stored before
// the first step and deleted after the last, so that it can be completed for a kernel that died.
type pending struct {
	// Table is being created or dropped: without a definition, its folder is a leftover.
	Table catalog.Name `json:"table"`
	// Former is set if Table is being renamed instead, which has happened once it has a definition.
	Former *catalog.Name `json:"former,omitempty"`
	// Swap is set if Table is being replaced instead.
	Swap *swap `json:"swap,omitempty"`
	// Conversion is set if Table is being given a log instead.
	Conversion *conversion `json:"conversion,omitempty"`
}

func (w *warehouse) pendingPath() string { return w.path(".pending", "table.json") }

// Lock leaves a warehouse that was never written as it is.
func (w *warehouse) Lock(ctx context.Context) (release func(), err error) {
	release, err = w.system.Lock(ctx, w.definitions)
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	}
	if err != nil {
		return nil, store.Unwritable(w.definitions, err)
	}
	if err := w.finishPending(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// settle waits for a pending change, or completes it if its kernel died. Whoever holds the lock finds none.
func (w *warehouse) settle(ctx context.Context) error {
	if !store.Exists(ctx, w.system, w.pendingPath()) {
		return nil
	}
	release, err := w.Lock(ctx)
	if err != nil {
		return err
	}
	release()
	return nil
}

// finishPending cannot be interrupted, since what it leaves undone is given up.
func (w *warehouse) finishPending(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	p, err := load[pending](ctx, w.system, w.pendingPath())
	if p == nil {
		return err
	}
	isDefined := w.tables().has(ctx, p.Table)
	switch {
	case p.Conversion != nil:
		err = w.finishConversion(ctx, p.Table, *p.Conversion)
	case p.Swap != nil:
		err = w.finishSwap(ctx, p.Table, *p.Swap)
	case p.Former == nil && !isDefined:
		err = w.deleteFolder(ctx, p.Table)
	case p.Former != nil && isDefined:
		err = w.finishRenaming(ctx, *p.Former, p.Table)
	}
	// A change that cannot be finished is given up, or it would fail every later statement.
	forgotten := w.system.Delete(ctx, w.pendingPath())
	return errors.Join(err, store.Unwritable(w.pendingPath(), forgotten))
}

// managedFolder returns that of a table, and its store.
func (w *warehouse) managedFolder(ctx context.Context, name catalog.Name) (string, store.Store, error) {
	if err := catalog.CheckStorable(name.Object); err != nil {
		return "", nil, err
	}
	d, err := w.Database(ctx, name.Database)
	if err != nil {
		return "", nil, err
	}
	if d == nil {
		return "", nil, sqlerr.New(catalog.ErrNoDatabase.Class, "There is no database `%s`.", name.Database)
	}
	folder := store.Join(w.Folder(d), name.Object)
	s, err := w.stores.Of(folder)
	return folder, s, err
}

// movableFolder is managedFolder for a change that renames it.
func (w *warehouse) movableFolder(ctx context.Context, name catalog.Name) (string, store.FileSystem, error) {
	folder, s, err := w.managedFolder(ctx, name)
	if err != nil {
		return "", nil, err
	}
	system, err := store.FileSystemOf(s, folder, "renaming or replacing a managed table")
	return folder, system, err
}

func (w *warehouse) deleteFolder(ctx context.Context, name catalog.Name) error {
	folder, s, err := w.managedFolder(ctx, name)
	if err != nil {
		return err
	}
	return store.Unwritable(folder, s.Delete(ctx, folder))
}

func (w *warehouse) finishRenaming(ctx context.Context, former, name catalog.Name) error {
	t, err := w.tables().Get(ctx, former)
	if t == nil {
		return err
	}
	if t.IsManaged() {
		if err := w.moveFolder(ctx, former, name); err != nil {
			return errors.Join(err, w.tables().Delete(ctx, name))
		}
	}
	return w.tables().Delete(ctx, former)
}

func (w *warehouse) moveFolder(ctx context.Context, former, name catalog.Name) error {
	from, system, err := w.movableFolder(ctx, former)
	if err != nil {
		return err
	}
	to, _, err := w.movableFolder(ctx, name)
	if err != nil {
		return err
	}
	return store.Unwritable(to, system.Rename(ctx, from, to))
}

// carryOut takes the steps of a change that lead up to its point of no return, and then finishes it.
func (w *warehouse) carryOut(ctx context.Context, p pending, steps func() error) error {
	if err := save(ctx, w.system, w.pendingPath(), &p); err != nil {
		return err
	}
	err := steps()
	return errors.Join(err, w.finishPending(ctx)) // which undoes the steps if they failed
}

func (w *warehouse) CreateTable(ctx context.Context, t *catalog.Table, fill func() error) (created bool, err error) {
	if err := w.system.MakeFolder(ctx, w.definitions); err != nil {
		return false, store.Unwritable(w.definitions, err)
	}
	release, err := w.Lock(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	if w.tables().has(ctx, t.Name) {
		return false, nil
	}
	if _, _, err := w.managedFolder(ctx, t.Name); errors.Is(err, catalog.ErrNoDatabase) { // it was dropped meanwhile
		return false, err
	}
	steps := func() error {
		if err := fill(); err != nil {
			return err
		}
		return w.tables().Put(context.WithoutCancel(ctx), t.Name, t) // the rows are already there
	}
	if !t.IsManaged() {
		return true, steps()
	}
	return true, w.carryOut(ctx, pending{Table: t.Name}, steps)
}

func (w *warehouse) DropTable(ctx context.Context, t *catalog.Table) error {
	if !t.IsManaged() {
		return w.tables().Delete(ctx, t.Name)
	}
	if _, _, err := w.managedFolder(ctx, t.Name); err != nil {
		return err
	}
	unrecorded := save(ctx, w.system, w.pendingPath(), &pending{Table: t.Name})
	err := w.tables().Delete(ctx, t.Name)
	if unrecorded == nil {
		return errors.Join(err, w.finishPending(ctx)) // which spares the files if the table is still defined
	}
	if err != nil {
		return err
	}
	return w.deleteFolder(context.WithoutCancel(ctx), t.Name) // the disk may be full, and this is how to make room
}

func (w *warehouse) RenameTable(ctx context.Context, former catalog.Name, t *catalog.Table) error {
	if err := catalog.CheckStorable(t.Name.Object); err != nil {
		return err
	}
	define := func() error { return w.tables().Put(ctx, t.Name, t) }
	return w.carryOut(ctx, pending{Table: t.Name, Former: &former}, define)
}
