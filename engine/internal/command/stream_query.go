package command

import (
	"bytes"
	"os"
	"path/filepath"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// OpenStream starts a query, or an INSERT, that reads a stream. The name is that of an INSERT's checkpoint.
func (r Runner) OpenStream(name string, s statement.Statement, once bool) (*stream.Query, error) {
	var rows *query.Execution
	var sink stream.Sink
	switch s := s.(type) {
	case *statement.Query:
		rows = r.NewExecution(s.Plan)
	case *statement.Insert:
		if s.Overwrite {
			return nil, sqlerr.New("UNSUPPORTED_STREAMING_OPERATION", "A stream can only be appended to a table.").WithHint("Write INSERT INTO.").At(s.Table.Span)
		}
		in, err := r.prepareInsert(s)
		if err != nil {
			return nil, err
		}
		if sink, err = r.newTableSink(name, in); err != nil {
			return nil, err
		}
		rows = in.rows
	default:
		return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "%%stream takes a query, or INSERT INTO with one.").At(s.Span())
	}
	if _, err := rows.Analyzed(); err != nil {
		return nil, err
	}
	if !rows.Uses.ReadsStream {
		return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "This query reads no stream.").WithHint("Define one with CREATE STREAM, or leave %%stream out.").At(s.Span())
	}
	return rows.OpenStream(s.Span().Fragment(), once, sink)
}

// tableSink appends to a table, and keeps a checkpoint as a hidden file among the table's.
type tableSink struct {
	files      *datasource.Source
	assignment *assignment
	name       string
	committed  []byte
}

func (r Runner) newTableSink(name string, in insertion) (_ *tableSink, err error) {
	s := &tableSink{name: "_stream-" + name + ".json"}
	if s.assignment, err = r.assignment(in); err != nil {
		return nil, err
	}
	if s.files, err = r.Source(in.table); err != nil {
		return nil, err
	}
	err = s.files.Check()
	s.files.Warn = func(string) {} // the check has said what there is to say
	return s, err
}

func (s *tableSink) Checkpoint() (_ []byte, err error) {
	s.committed, err = files.Attached(s.files.Path, s.name)
	return s.committed, err
}

func (s *tableSink) Append(produce func(write func(*vec.Batch) error) ([]byte, error)) error {
	if err := s.checkUnchanged(); err != nil {
		return err
	}
	draft, err := s.files.Draft()
	if err != nil {
		return err
	}
	defer draft.Discard()
	checkpoint, err := produce(func(b *vec.Batch) error {
		stored, err := s.assignment.convert(b)
		if err != nil {
			return err
		}
		return draft.Write(stored)
	})
	if err != nil {
		return err
	}
	if err := draft.Attach(s.name, checkpoint); err != nil {
		return err
	}
	if err := draft.Commit(func() ([]string, error) { return nil, s.checkUnchanged() }); err != nil {
		return err
	}
	s.committed = checkpoint
	return nil
}

// checkUnchanged keeps two kernels that run a query under one name from both appending the same rows.
func (s *tableSink) checkUnchanged() error {
	if current, _ := os.ReadFile(filepath.Join(s.files.Path, s.name)); !bytes.Equal(current, s.committed) { // nil if there is none
		return sqlerr.New("CONCURRENT_QUERY", "The query's checkpoint in %s was changed by something else.", s.files.Path).
			WithHint("The table was dropped or moved, or another kernel runs a query of this name.")
	}
	return nil
}
