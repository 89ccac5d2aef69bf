package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
)

// maxOpenFiles bounds the partitions that are written as their rows come, since each writer has buffers
// of its own. The rows of the others wait, and are written a partition at a time in the end.
const maxOpenFiles = 4

// discardPatience is how long an interrupted statement waits for its draft to be deleted.
// Thousands of partitions take seconds, and the rest of them go in the background.
const discardPatience = 300 * time.Millisecond

// Draft is rows on their way into a table. They lie in a hidden folder until Commit moves them
// into place, so a statement that fails, is interrupted or dies changes nothing.
type Draft struct {
	ctx     context.Context
	layout  Layout
	path    string
	stage   *stage
	open    map[string]*draftFile // by partition
	touched map[string]bool       // likewise
	backlog backlog
	Rows    int
}

type draftFile struct {
	Writer
	buffer *bufio.Writer
	handle *os.File
	rows   int
}

// NewDraft begins a change to the files at path. The caller must Discard it in the end.
func NewDraft(ctx context.Context, layout Layout, path string, memory *mem.Pool) (*Draft, error) {
	if IsGlob(path) {
		return nil, Unwritable(path, errors.New("it is a glob, and rows can only be written to a folder"))
	}
	if err := RefuseOwnedFolder(path); err != nil {
		return nil, err
	}
	s, err := newStage(path)
	if err != nil {
		return nil, Unwritable(path, err)
	}
	return &Draft{
		ctx: ctx, layout: layout, path: path, stage: s,
		open: map[string]*draftFile{}, touched: map[string]bool{},
		backlog: backlog{account: memory.Open(), partitions: map[string]*waiting{}},
	}, nil
}

// NewFileName returns a name for a file that is written now. Names sort by time, so that rows are read in the order of their insertion.
func NewFileName(format Format) string {
	return fmt.Sprintf("part-%019d-%.8s%s", time.Now().UnixNano(), uuid.NewString(), format.Extension())
}

// Write adds rows that have the table's columns.
func (d *Draft) Write(b *vec.Batch) error {
	d.Rows += b.Len
	stored := &vec.Batch{Cols: b.Cols[:len(b.Cols)-d.layout.Partitioned], Len: b.Len}
	if d.layout.Partitioned == 0 {
		return d.append("", stored)
	}
	for folder, rows := range d.byPartition(b) {
		direct := d.open[folder] != nil || !d.touched[folder] && len(d.open) < maxOpenFiles
		d.touched[folder] = true
		if !direct {
			d.backlog.add(folder, stored, rows)
			continue
		}
		if err := d.append(folder, new(vec.Batch).Gather(stored, rows)); err != nil {
			return err
		}
	}
	return d.backlog.spillIfFull()
}

// byPartition returns the rows of a batch that belong in each folder.
func (d *Draft) byPartition(b *vec.Batch) map[string][]int32 {
	rows := map[string][]int32{}
	partition := make(Partition, d.layout.Partitioned)
	first := len(b.Cols) - len(partition)
	for row := range b.Len {
		for i, column := range d.layout.Schema[first:] {
			partition[i] = PartitionValue{Column: column.Name}
			if value := b.Cols[first+i].Get(row); value != nil {
				partition[i].Value = new(d.layout.Spell(value, column.Type))
			}
		}
		folder := partition.String()
		rows[folder] = append(rows[folder], int32(row))
	}
	return rows
}

// append writes rows to a partition's file, and goes on to another whenever that is full.
func (d *Draft) append(folder string, b *vec.Batch) error {
	for from := 0; from < b.Len; {
		f, err := d.fileWithRoom(folder)
		if err != nil {
			return Unwritable(d.path, err)
		}
		n := min(b.Len-from, d.layout.RowsPerFile-f.rows)
		if err := f.Write(new(vec.Batch).Slice(b, from, from+n)); err != nil {
			return Unwritable(d.path, err)
		}
		f.rows += n
		from += n
	}
	return nil
}

func (d *Draft) fileWithRoom(folder string) (*draftFile, error) {
	if err := d.ctx.Err(); err != nil {
		return nil, err
	}
	if f := d.open[folder]; f != nil && f.rows < d.layout.RowsPerFile {
		return f, nil
	}
	if err := d.complete(folder); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(d.stage.path("new", folder), 0o777); err != nil {
		return nil, err
	}
	handle, err := os.Create(d.stage.path("new", filepath.Join(folder, NewFileName(d.layout.Format))))
	if err != nil {
		return nil, err
	}
	f := &draftFile{handle: handle, buffer: bufio.NewWriterSize(handle, 1<<16)}
	f.Writer, err = d.layout.Format.NewWriter(f.buffer, d.layout.Schema[:len(d.layout.Schema)-d.layout.Partitioned])
	if err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	d.open[folder] = f
	return f, nil
}

// complete closes a partition's file, if it has an open one.
func (d *Draft) complete(folder string) error {
	f := d.open[folder]
	if f == nil {
		return nil
	}
	if err := f.Close(); err != nil {
		return err
	}
	delete(d.open, folder)
	return finishFile(f.handle, f.buffer)
}

// Finish writes out all that is buffered or waiting. No row may follow.
func (d *Draft) Finish() error {
	for folder := range d.open {
		if err := d.complete(folder); err != nil {
			return Unwritable(d.path, err)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(d.backlog.partitions)) {
		if err := d.backlog.drain(folder, func(b *vec.Batch) error { return d.append(folder, b) }); err != nil {
			return err
		}
		if err := d.complete(folder); err != nil {
			return Unwritable(d.path, err)
		}
	}
	return nil
}

// Touches reports whether a partition is part of the change.
func (d *Draft) Touches(p Partition) bool { return d.touched[p.String()] }

// Include makes a partition part of the change, even if it gets no rows.
func (d *Draft) Include(p Partition) error {
	d.touched[p.String()] = true
	return Unwritable(d.path, os.MkdirAll(d.stage.path("new", p.String()), 0o777))
}

// Discard deletes what was written and not committed, and what was replaced.
func (d *Draft) Discard() {
	for _, f := range d.open {
		_ = f.handle.Close() // about to be deleted
	}
	d.backlog.account.Close()
	removed := make(chan struct{})
	go func() {
		d.stage.remove()
		close(removed)
	}()
	select {
	case <-removed:
		return
	case <-d.ctx.Done():
	}
	select {
	case <-removed:
	case <-time.After(discardPatience):
	}
}
