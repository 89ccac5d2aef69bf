package folder

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// maxOpenFiles bounds the partitions that are written as their rows come, since each file has buffers
// of its own. The rows of the others wait, and in the end each worker takes a partition at a time.
const maxOpenFiles = 4

// writer puts rows into new files in a stage, each in the folder of its partition.
type writer struct {
	ctx         context.Context
	stage       store.Stage
	format      format.Format
	columns     []types.Field // those that the files hold
	rowsPerFile int
	workers     int

	router   *router // nil if the table is not partitioned
	encoders *format.Encoders
	open     map[string]*partitionWriter // by folder
	touched  map[string]bool             // likewise
	backlog  backlog
	routed   vec.Batch // a view of the rows of one folder
}

func (t *Table) newWriter(ctx context.Context, stage store.Stage, f format.Format) *writer {
	w := &writer{
		ctx:         ctx,
		stage:       stage,
		format:      f,
		columns:     t.def.DataColumns(),
		rowsPerFile: writingOf(t.options()).rowsPerFile,
		workers:     max(1, t.host.Workers),
		encoders:    format.NewEncoders(t.host.Workers, t.host.Memory),
		open:        map[string]*partitionWriter{},
		touched:     map[string]bool{},
		backlog:     backlog{account: t.host.Memory.Open(), partitions: map[string]*waiting{}},
	}
	if t.def.Partitioned > 0 {
		w.router = t.newRouter()
	}
	return w
}

// write adds rows that have the table's columns.
func (w *writer) write(b *vec.Batch) error {
	stored := &vec.Batch{Cols: b.Cols[:len(w.columns)], Len: b.Len}
	if w.router == nil {
		return w.opened("").write(stored)
	}
	var deferred []*route
	for _, route := range w.router.route(b.Cols[len(w.columns):], b.Len) {
		folder, rows := route.folder, route.rows
		isDirect := w.open[folder] != nil || !w.touched[folder] && len(w.open) < maxOpenFiles
		w.touched[folder] = true
		if !isDirect {
			deferred = append(deferred, route)
			continue
		}
		if err := w.opened(folder).write(w.routed.Gather(stored, rows)); err != nil {
			return err
		}
	}
	w.backlog.add(stored, deferred)
	return w.backlog.spillIfFull()
}

func (w *writer) opened(folder string) *partitionWriter {
	if w.open[folder] == nil {
		w.open[folder] = &partitionWriter{writer: w, folder: folder}
	}
	return w.open[folder]
}

// flush writes out all that is buffered or waiting.
func (w *writer) flush() error {
	group, ctx := errgroup.WithContext(w.ctx)
	group.SetLimit(w.workers)
	for _, folder := range slices.Sorted(maps.Keys(w.open)) {
		group.Go(guarded(w.open[folder].closeFile))
	}
	for _, folder := range slices.Sorted(maps.Keys(w.backlog.partitions)) {
		if ctx.Err() != nil {
			break
		}
		group.Go(guarded(func() error { return w.writeWaiting(folder) }))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return w.ctx.Err()
}

func (w *writer) writeWaiting(folder string) error {
	p := &partitionWriter{writer: w, folder: folder}
	if err := w.backlog.drain(folder, p.write); err != nil {
		return err
	}
	return p.closeFile()
}

// guarded turns a panic of a task into its error, since on a goroutine of its own it would end the process.
func guarded(task func() error) func() error {
	return func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = sqlerr.Internal(cause)
			}
		}()
		return task()
	}
}

func (w *writer) close() {
	w.backlog.account.Close()
	w.encoders.Close()
}

// partitionWriter writes the files of one partition, one after another.
type partitionWriter struct {
	*writer
	folder string

	file    store.StagedFile // nil between files
	encoder format.Writer
	rows    int
}

func (p *partitionWriter) write(b *vec.Batch) error {
	for from := 0; from < b.Len; {
		if err := p.makeRoom(); err != nil {
			return err
		}
		n := min(b.Len-from, p.rowsPerFile-p.rows)
		if err := p.encoder.Write(new(vec.Batch).Slice(b, from, from+n)); err != nil {
			return err
		}
		p.rows += n
		from += n
	}
	return nil
}

func (p *partitionWriter) makeRoom() error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	if p.file != nil && p.rows < p.rowsPerFile {
		return nil
	}
	if err := p.closeFile(); err != nil {
		return err
	}
	file, err := p.stage.Create(path.Join(p.folder, newFileName(p.format)))
	if err != nil {
		return err
	}
	encoder, err := p.format.NewWriter(file, p.columns)
	if err != nil {
		return err
	}

	p.file = file
	p.encoder = p.encoders.Parallel(encoder)
	p.rows = 0
	return nil
}

func (p *partitionWriter) closeFile() error {
	file := p.file
	if file == nil {
		return nil
	}
	p.file = nil
	if err := p.encoder.Close(); err != nil {
		return err
	}
	return file.Close()
}

// newFileName returns a name that sorts by time, so that rows are read in the order of their insertion.
func newFileName(f format.Format) string {
	return fmt.Sprintf("part-%019d-%.8s%s", time.Now().UnixNano(), uuid.NewString(), f.Extension())
}
