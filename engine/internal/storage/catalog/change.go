package catalog

import (
	"errors"
	"io/fs"
	"os"

	"matchbook/engine/internal/storage/files"
)

// pending is a change to both the definition and the folder of a managed table. It is stored before
// the first step and deleted after the last, so that it can be completed for a kernel that died.
type pending struct {
	// Table is being created or dropped: without a definition, its folder is a leftover.
	Table Name `json:"table"`
	// Former is set if Table is being renamed instead, which has happened once it has a definition.
	Former *Name `json:"former,omitempty"`
}

func (c *Catalog) pendingPath() string { return c.path(".pending", "table.json") }

// Lock keeps other kernels from changing definitions until release is called.
// A warehouse that was never written is left so.
func (c *Catalog) Lock() (release func(), err error) {
	if c.locked {
		return func() {}, nil
	}
	held, err := files.LockFolder(c.path())
	if errors.Is(err, fs.ErrNotExist) {
		return func() {}, nil
	}
	if err = files.Unwritable(c.path(), err); err == nil {
		err = c.finishPending()
	}
	if err != nil {
		held.Release()
		return nil, err
	}
	c.locked = true
	return func() {
		c.locked = false
		held.Release()
	}, nil
}

// Recover waits for a change to a table's definition and folder, or completes it if its kernel died.
func (c *Catalog) Recover() error {
	if _, err := os.Stat(c.pendingPath()); err != nil {
		return nil
	}
	release, err := c.Lock()
	if err == nil {
		release()
	}
	return err
}

func (c *Catalog) finishPending() error {
	p, err := load[pending](c.pendingPath())
	if p == nil {
		return err
	}
	folder, err := c.managedFolder(p.Table)
	switch defined := c.Tables.Has(p.Table); {
	case err != nil:
	case p.Former == nil && !defined:
		err = files.Delete(folder)
	case p.Former != nil && defined:
		err = c.finishRenaming(*p.Former, p.Table, folder)
	}
	// A change that cannot be finished is given up, or it would fail every later statement.
	return errors.Join(err, files.Unwritable(c.pendingPath(), os.Remove(c.pendingPath())))
}

func (c *Catalog) managedFolder(name Name) (string, error) {
	if err := CheckStorable(name.Object); err != nil {
		return "", err
	}
	return c.Location(&Table{Name: name, Storage: &Storage{}})
}

func (c *Catalog) finishRenaming(former, name Name, folder string) error {
	t, err := c.Tables.Get(former)
	if t == nil {
		return err
	}
	if t.IsManaged() {
		from, err := c.managedFolder(former)
		if err != nil {
			return err
		}
		if err := files.Move(from, folder); err != nil {
			return errors.Join(err, c.Tables.Delete(name))
		}
	}
	return c.Tables.Delete(former)
}

// carryOut takes the steps of a change that lead up to its point of no return, and then finishes it.
func (c *Catalog) carryOut(p pending, steps func() error) error {
	if err := save(c.pendingPath(), &p); err != nil {
		return err
	}
	err := steps()
	return errors.Join(err, c.finishPending()) // which undoes the steps if they failed
}

// CreateTable has fill put a new table's files in place and defines it, unless its name has been taken.
func (c *Catalog) CreateTable(t *Table, fill func() error) (created bool, err error) {
	if err := os.MkdirAll(c.path(), 0o777); err != nil {
		return false, files.Unwritable(c.path(), err)
	}
	release, err := c.Lock()
	if err != nil {
		return false, err
	}
	defer release()
	if c.Tables.Has(t.Name) {
		return false, nil
	}
	steps := func() error {
		if err := fill(); err != nil {
			return err
		}
		return c.Tables.Put(t.Name, t)
	}
	if !t.IsManaged() {
		return true, steps()
	}
	return true, c.carryOut(pending{Table: t.Name}, steps)
}

// DropTable forgets a table or view, and deletes the files of a managed table. The caller holds the lock.
func (c *Catalog) DropTable(t *Table) error {
	forget := func() error { return c.Tables.Delete(t.Name) }
	if !t.IsManaged() {
		return forget()
	}
	folder, err := c.Location(t)
	if err != nil {
		return err
	}
	if save(c.pendingPath(), &pending{Table: t.Name}) != nil { // the disk may be full, and this is how to make room
		if err := forget(); err != nil {
			return err
		}
		return files.Delete(folder)
	}
	err = forget()
	return errors.Join(err, c.finishPending()) // which spares the files if the table is still defined
}

// RenameTable gives a table or view the name in t, and moves the files of a managed table. The caller holds the lock.
func (c *Catalog) RenameTable(former Name, t *Table) error {
	define := func() error { return c.Tables.Put(t.Name, t) }
	if former.IsTemporary() {
		if err := define(); err != nil {
			return err
		}
		return c.Tables.Delete(former)
	}
	if err := CheckStorable(t.Name.Object); err != nil {
		return err
	}
	return c.carryOut(pending{Table: t.Name, Former: &former}, define)
}

// SetStatistics records statistics, and keeps whatever else has changed in a definition while they were gathered.
func (c *Catalog) SetStatistics(name Name, statistics *Statistics) error {
	release, err := c.Lock()
	if err != nil {
		return err
	}
	defer release()
	t, err := c.Tables.Get(name)
	if t == nil {
		return err
	}
	changed := *t
	changed.Statistics = statistics
	return c.Tables.Put(name, &changed)
}
