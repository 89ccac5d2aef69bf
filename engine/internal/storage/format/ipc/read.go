// Package ipc reads and writes Arrow's files, which are also Feather version 2, and reads its streams.
package ipc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/arrowvec/framing"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Format is Arrow IPC.
type Format struct {
	job       format.Job
	truncates bool // nanoseconds
}

// New returns the format for a statement.
func New(job format.Job, o *codec.Options) Format {
	return Format{job: job, truncates: o.Flag(false, format.TruncateOption)}
}

// opened is a file, whose batches can be read in any order, or else a stream.
type opened struct {
	handle   *format.Content
	seekable *ipc.FileReader
	stream   *ipc.Reader
}

func hasFooter(r io.ReaderAt) bool {
	start := make([]byte, len(ipc.Magic))
	_, err := r.ReadAt(start, 0)
	return err == nil && bytes.Equal(start, ipc.Magic)
}

func validate(ctx context.Context, f format.File) (err error) {
	defer f.Recover(&err)
	handle, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer handle.Close()
	if hasFooter(handle) {
		framing.CheckFile(handle.SectionReader)
	} else {
		framing.CheckStream(handle.SectionReader)
	}
	return nil
}

func open(ctx context.Context, f format.File) (o opened, err error) {
	o.handle, err = f.Open(ctx)
	if err != nil {
		return o, err
	}
	// Some writers put a whole table in one batch, which is more than the library takes by default.
	options := []ipc.Option{ipc.WithBodySizeLimit(f.Size), ipc.WithAllocator(framing.Allocator(f.Size))}
	if hasFooter(o.handle) {
		o.seekable, err = ipc.NewFileReader(o.handle, options...)
	} else {
		o.stream, err = ipc.NewReader(bufio.NewReader(o.handle), options...)
	}
	if err != nil {
		o.close()
		return opened{}, f.Unreadable("it is not Arrow IPC, or is cut short: " + err.Error())
	}
	return o, nil
}

func (o opened) close() {
	if o.handle != nil {
		_ = o.handle.Close() // it was only read
	}
}

// outline is what is known of a file without reading its rows.
type outline struct {
	arrowvec.Translation
	columns []types.Field
	morsels int
}

var outlines = format.NewMemo[*outline]()

func outlineOf(ctx context.Context, f format.File) (*outline, error) {
	return outlines.Get(f, "", func() (_ *outline, err error) {
		defer f.Recover(&err)
		if err := validate(ctx, f); err != nil {
			return nil, err
		}
		o, err := open(ctx, f)
		if err != nil {
			return nil, err
		}
		defer o.close()
		found := new(outline)
		if o.seekable != nil {
			found.columns = found.Fields(o.seekable.Schema().Fields())
			found.morsels = o.seekable.NumRecords()
		} else {
			found.columns = found.Fields(o.stream.Schema().Fields())
			found.morsels = 1
		}
		return found, found.Err
	})
}

// Infer returns the columns of the first file.
func (a Format) Infer(all []format.File) (schema []types.Field, err error) {
	for i, f := range all {
		o, err := outlineOf(a.job.Context, f)
		if err != nil {
			return nil, err
		}
		merged, err := format.MergeSchemas(f, schema, o.columns, format.WiderDecimal)
		switch {
		case err != nil:
			return nil, err
		case i == 0:
			schema = merged
		default:
			format.AdviseOnLoss(a.job, f, schema, o.columns)
		}
	}
	return schema, nil
}

// Open finds the wanted columns in f by name. Infer has checked their types.
func (a Format) Open(f format.File, wanted []types.Field) (format.Part, error) {
	o, err := outlineOf(a.job.Context, f)
	if err != nil {
		return nil, err
	}
	p := &part{ctx: a.job.Context, file: f, morsels: o.morsels, truncates: a.truncates}
	match := format.FieldMatcher(o.columns)
	for i, field := range wanted {
		if at := match(i, field.Name); at >= 0 {
			p.schema = append(p.schema, field)
			p.stored = append(p.stored, at)
		}
	}
	return p, nil
}

type part struct {
	ctx       context.Context
	file      format.File
	morsels   int
	truncates bool
	schema    []types.Field
	stored    []int // the position of each in the file
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Stats() source.Stats {
	const valueBytes = 8
	return format.Estimate(p.file, p, float64(p.file.Size)/float64(valueBytes*max(1, len(p.schema))))
}

func (p *part) Scan(request source.Request) source.Scan { return scan{p, request.Columns()} }

type scan struct {
	*part
	columns []int
}

func (s scan) Morsels() int { return s.morsels }

func (s scan) NewReader() source.Reader {
	return &reader{scan: s, whole: make([]*vec.Vector, len(s.columns)), runs: make([]vec.Vector, len(s.columns))}
}

type reader struct {
	scan
	opened
	batch    arrow.RecordBatch
	whole    []*vec.Vector // the columns of batch that have been asked for
	from, to int           // the run, within batch
	runs     []vec.Vector
}

func (r *reader) Open(morsel int) (err error) {
	defer r.file.Recover(&err)
	if r.handle == nil {
		r.opened, err = open(r.ctx, r.file)
		if err != nil {
			return err
		}
	}
	if r.seekable != nil {
		return r.begin(r.seekable.RecordBatchAt(morsel))
	}
	return nil
}

func (r *reader) begin(batch arrow.RecordBatch, err error) error {
	if err != nil {
		return r.file.Unreadable(err)
	}
	r.batch, r.to = batch, 0
	clear(r.whole)
	return nil
}

func (r *reader) Next(limit int) (_ int, err error) {
	defer r.file.Recover(&err)
	for r.stream != nil && (r.batch == nil || r.to == int(r.batch.NumRows())) {
		batch, err := r.stream.Read()
		if errors.Is(err, io.EOF) {
			return 0, nil
		}
		if err := r.begin(batch, err); err != nil {
			return 0, err
		}
	}
	r.from, r.to = r.to, min(r.to+limit, int(r.batch.NumRows()))
	return r.to - r.from, nil
}

func (r *reader) Column(i int, rows []int32) (_ *vec.Vector, err error) {
	defer r.file.Recover(&err)
	if c := r.columns[i]; r.whole[i] == nil {
		column := r.batch.Column(r.stored[c])
		if err := validateColumn(column); err != nil {
			return nil, r.file.Unreadable(err)
		}
		if !r.truncates && arrowvec.LosesNanoseconds(column.Data()) {
			return nil, format.LostNanoseconds(r.file.Path, r.schema[c].Name)
		}
		r.whole[i] = arrowvec.Import(column, r.schema[c].Type)
	}
	run := r.runs[i].Slice(r.whole[i], r.from, r.to)
	if rows == nil {
		return run, nil
	}
	return new(vec.Vector).Gather(run, rows), nil
}

func validateColumn(column arrow.Array) error {
	if column.DataType().ID() == arrow.NULL { // it has no buffer to check, and the library expects one
		return nil
	}
	return array.ValidateFull(column)
}

func (r *reader) Close() {
	r.close()
	r.opened, r.batch = opened{}, nil
}
