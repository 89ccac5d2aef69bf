package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Attach has a file appear in the table's folder together with the rows, in place of
// any of that name. The name must begin with . or _, which hides it from readers.
func (d *Draft) Attach(name string, content []byte) error {
	if err := d.Include(nil); err != nil {
		return err
	}
	return Unwritable(d.path, d.stage.replace(d.stage.path("new", name), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}))
}

// Attached returns the content of a file that was committed with a table's rows, or nil if there is none.
func Attached(folder, name string) (content []byte, err error) {
	held, err := lockToRead(folder)
	if err == nil {
		defer held.Release()
		content, err = os.ReadFile(filepath.Join(folder, name))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, File{Path: folder}.Unreadable(err)
	}
	return content, nil
}

// Commit moves the new files into the table, all at once. Unless it is nil, replaced names the files
// and folders that they take the place of, relative to the table's. It is called while no other kernel
// can change or list the table, and so must look with Partitions and DataFiles, not with List.
func (d *Draft) Commit(replaced func() ([]string, error)) error {
	if err := d.stage.check(); err != nil {
		return Unwritable(d.path, err)
	}
	if err := d.Finish(); err != nil {
		return err
	}
	if err := d.Include(nil); err != nil {
		return err
	}
	held, err := lockToChange(d.path)
	if err != nil {
		return Unwritable(d.path, err)
	}
	defer held.Release()
	if err := d.stage.check(); err != nil {
		return Unwritable(d.path, err)
	}
	c := change{stage: d.stage, vacated: map[string]bool{}}
	if replaced != nil {
		names, err := replaced()
		if err != nil {
			return err
		}
		for _, name := range names {
			c.vacate(name)
		}
	}
	if err := c.place("."); err != nil {
		return Unwritable(d.path, err)
	}
	return Unwritable(d.path, d.stage.apply(c.moves))
}

// change works out the renames of a commit. It needs no new folder, so that undoing it leaves no trace.
type change struct {
	stage   *stage
	moves   []move
	vacated map[string]bool
}

func (c *change) vacate(name string) {
	if !c.vacated[name] {
		c.vacated[name] = true
		c.moves = append(c.moves, move{name, filepath.Join(c.stage.name, fmt.Sprint("old-", len(c.moves)))})
	}
}

// place moves what is new in a folder: the whole of each inner one that the table lacks.
func (c *change) place(folder string) error {
	entries, err := os.ReadDir(c.stage.path("new", folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		taken := !c.vacated[name] && exists(filepath.Join(c.stage.parent, name))
		if taken && entry.IsDir() {
			if err := c.place(name); err != nil {
				return err
			}
			continue
		}
		if taken {
			c.vacate(name)
		}
		c.moves = append(c.moves, move{filepath.Join(c.stage.name, "new", name), name})
	}
	return nil
}
