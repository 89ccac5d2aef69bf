package files

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// maxOpenFiles bounds the partitions being written at once. Past it, all files are completed and new ones begun.
const maxOpenFiles = 200

// Draft is rows on their way into a table. They lie in a hidden folder until Commit moves them
// into place, so a statement that fails, is interrupted or dies changes nothing.
type Draft struct {
	layout  Layout
	path    string
	stage   *stage
	open    map[string]*draftFile // by partition
	touched map[string]bool       // likewise
	Rows    int
}

type draftFile struct {
	Writer
	buffer *bufio.Writer
	handle *os.File
}

// NewDraft begins a change to the files at path. The caller must Discard it in the end.
func NewDraft(layout Layout, path string) (*Draft, error) {
	s, err := newStage(path)
	if err != nil {
		return nil, Unwritable(path, err)
	}
	return &Draft{layout: layout, path: path, stage: s, open: map[string]*draftFile{}, touched: map[string]bool{}}, nil
}

// Write adds rows that have the table's columns.
func (d *Draft) Write(b *vec.Batch) error {
	d.Rows += b.Len
	stored := &vec.Batch{Cols: b.Cols[:len(b.Cols)-d.layout.Partitioned], Len: b.Len}
	if d.layout.Partitioned == 0 {
		return d.append("", stored)
	}
	rows := map[string][]int32{}
	partition := make(Partition, d.layout.Partitioned)
	for row := range b.Len {
		for i := range partition {
			c := len(stored.Cols) + i
			partition[i] = PartitionValue{Column: d.layout.Schema[c].Name}
			if value := b.Cols[c].Get(row); value != nil {
				partition[i].Value = new(d.layout.Spell(value, d.layout.Schema[c].Type))
			}
		}
		folder := partition.String()
		rows[folder] = append(rows[folder], int32(row))
	}
	for folder, picked := range rows {
		if err := d.append(folder, new(vec.Batch).Gather(stored, picked)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) append(folder string, b *vec.Batch) error {
	if d.open[folder] == nil {
		if err := d.begin(folder, d.layout.Schema[:len(b.Cols)]); err != nil {
			return Unwritable(d.path, err)
		}
	}
	return Unwritable(d.path, d.open[folder].Write(b))
}

func (d *Draft) begin(folder string, schema []types.Field) error {
	if len(d.open) == maxOpenFiles {
		if err := d.complete(); err != nil {
			return err
		}
	}
	// Names sort by time, so that rows are read in the order of their insertion.
	name := filepath.Join(folder, fmt.Sprintf("part-%019d-%.8s%s", time.Now().UnixNano(), uuid.NewString(), d.layout.Format.Extension()))
	if err := os.MkdirAll(d.stage.path("new", folder), 0o777); err != nil {
		return err
	}
	handle, err := os.Create(d.stage.path("new", name))
	if err != nil {
		return err
	}
	f := &draftFile{handle: handle, buffer: bufio.NewWriterSize(handle, 1<<16)}
	if f.Writer, err = d.layout.Format.NewWriter(f.buffer, schema); err != nil {
		return errors.Join(err, handle.Close())
	}
	d.open[folder], d.touched[folder] = f, true
	return nil
}

func (d *Draft) complete() (err error) {
	for _, f := range d.open {
		err = cmp.Or(err, f.Close(), f.buffer.Flush(), f.handle.Sync(), f.handle.Close())
	}
	clear(d.open)
	return err
}

// Touches reports whether any row was written to a partition.
func (d *Draft) Touches(p Partition) bool { return d.touched[p.String()] }

// Include makes a partition part of the change, even if it gets no rows.
func (d *Draft) Include(p Partition) error {
	return Unwritable(d.path, os.MkdirAll(d.stage.path("new", p.String()), 0o777))
}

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
	if err := cmp.Or(d.complete(), d.stage.check(), d.Include(nil)); err != nil {
		return Unwritable(d.path, err)
	}
	held, err := lockToChange(d.path)
	if err != nil {
		return Unwritable(d.path, err)
	}
	defer held.Release()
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
	if err := cmp.Or(d.stage.check(), c.place(".")); err != nil {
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
		c.moves, c.vacated[name] = append(c.moves, move{name, filepath.Join(c.stage.name, fmt.Sprint("old-", len(c.moves)))}), true
	}
}

// place moves what is new in a folder: the whole of each inner one that the table lacks.
func (c *change) place(folder string) error {
	entries, err := os.ReadDir(c.stage.path("new", folder))
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		if taken := !c.vacated[name] && exists(filepath.Join(c.stage.parent, name)); taken && entry.IsDir() {
			err = cmp.Or(err, c.place(name))
			continue
		} else if taken {
			c.vacate(name)
		}
		c.moves = append(c.moves, move{filepath.Join(c.stage.name, "new", name), name})
	}
	return err
}

// Discard deletes what was written and not committed, and what was replaced.
func (d *Draft) Discard() {
	for _, f := range d.open {
		_ = f.handle.Close() // about to be deleted
	}
	d.stage.remove()
}
