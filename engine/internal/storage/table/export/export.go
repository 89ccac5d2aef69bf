// Package export writes rows to one file, for other programs to read.
package export

import (
	"context"
	"errors"
	"io/fs"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Sink is a file that appears only once it is whole.
type Sink struct {
	Path   string
	Format string

	host    table.Host
	columns []types.Field
	format  format.Format
	mode    store.Mode
}

// NewSink returns the sink for a path as a user wrote it, in the format that its extension names.
func NewSink(ctx context.Context, host table.Host, written string, columns []types.Field, replace bool) (*Sink, error) {
	path, err := host.Stores.ResolveTarget(written)
	if err != nil {
		return nil, err
	}
	s := &Sink{Path: path, host: host, columns: columns, mode: store.IfAbsent}
	if replace {
		s.mode = store.Replace
	}
	settings := formats.Settings{Job: host.Job(ctx), Env: host.Env, GuardFormulas: host.GuardFormulas}
	s.format, s.Format, err = formats.ForExport(path, columns, settings)
	return s, err
}

// Operation implements source.Sink.
func (*Sink) Operation() string { return "WriteFile" }

// Begin implements source.Sink.
func (s *Sink) Begin(ctx context.Context) (source.Transaction, error) {
	target, err := s.host.Stores.Of(s.Path)
	if err != nil {
		return nil, err
	}
	upload, err := target.Create(ctx, s.Path, s.mode)
	if err != nil {
		return nil, s.explain(err)
	}
	writer, err := s.format.NewWriter(upload, s.columns)
	if err != nil {
		upload.Close()
		return nil, s.explain(err)
	}
	encoders := format.NewEncoders(s.host.Workers, s.host.Memory)
	return &transaction{ctx: ctx, sink: s, upload: upload, writer: encoders.Parallel(writer), encoders: encoders}, nil
}

func (s *Sink) explain(err error) error {
	if errors.Is(err, fs.ErrExist) && s.mode == store.IfAbsent {
		return sqlerr.New("PATH_ALREADY_EXISTS", "%s already exists.", s.Path).
			WithHint("Write %%export --force to replace it.")
	}
	return store.Unwritable(s.Path, err)
}

type transaction struct {
	ctx      context.Context
	sink     *Sink
	upload   store.Upload
	writer   format.Writer
	encoders *format.Encoders
}

func (t *transaction) Write(b *vec.Batch) error { return t.sink.explain(t.writer.Write(b)) }
func (t *transaction) Flush() error             { return t.sink.explain(t.writer.Close()) }
func (t *transaction) Commit() error            { return t.sink.explain(t.upload.Commit(t.ctx)) }

func (t *transaction) Close() {
	t.encoders.Close()
	store.Discard(t.ctx, t.upload)
}
