package folder

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// writer puts rows into new files in a stage, each in the folder of its partition.
type writer struct {
	*fanout.Writer
	ctx         context.Context
	stage       store.Stage
	format      format.Format
	columns     []types.Field // those that the files hold
	rowsPerFile int
	encoders    *format.Encoders
}

func (t *Table) newWriter(ctx context.Context, stage store.Stage, f format.Format) *writer {
	w := &writer{
		ctx:         ctx,
		stage:       stage,
		format:      f,
		columns:     t.def.DataColumns(),
		rowsPerFile: writingOf(t.options()).rowsPerFile,
		encoders:    format.NewEncoders(t.host.Workers, t.host.Memory),
	}
	layout := fanout.Layout{
		Partitioning: t.partitioning(),
		Name:         t.folderOfValues,
		Open:         func(folder string) format.Writer { return &partitionWriter{writer: w, folder: folder} },
	}
	w.Writer = fanout.NewWriter(ctx, layout, t.host.Workers, t.host.Memory)
	return w
}

func (w *writer) close() {
	w.Release()
	w.encoders.Close()
}

func (t *Table) folderOfValues(values []any) (folder string) {
	for i, column := range t.def.PartitionColumns() {
		folder = path.Join(folder, folderOf(column, values[i], t.host.Env).Folder())
	}
	return folder
}

// folderOf returns a boxed value as the name of a folder spells it.
func folderOf(column types.Field, value any, env plan.Env) listing.PartitionValue {
	folder := listing.PartitionValue{Column: column.Name}
	if value != nil {
		folder.Value = new(cast.Text(value, column.Type, env))
	}
	return folder
}

// partitionWriter writes the files of one partition, one after another.
type partitionWriter struct {
	*writer
	folder string

	file    store.StagedFile // nil between files
	encoder format.Writer
	rows    int
}

func (p *partitionWriter) Write(b *vec.Batch) error {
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
	if err := p.Close(); err != nil {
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

func (p *partitionWriter) Close() error {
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
