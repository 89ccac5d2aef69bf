package avro

import (
	"bytes"
	"cmp"
	"context"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// part is a file read as some of its columns.
type part struct {
	*header
	file          format.File
	ctx           context.Context
	options       datum.Options
	written, read *datum.Schema
	isNumbered    bool

	schema []types.Field
	fields []int // for each column of the schema, its position in the record that is read
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Stats() source.Stats { return format.Estimate(p.file, p, p.rows) }

// morselBytes is the share of a file that a worker takes.
// A block belongs to the one in which the marker before it begins.
const morselBytes = 2 << 20

func (p *part) Scan(request source.Request) source.Scan {
	s := &scan{part: p, step: morselBytes}
	if p.isNumbered { // since only the blocks before one say how many rows they have
		s.step = p.file.Size
	}
	if p.written == nil {
		return s
	}
	var columns []types.Field
	var fields []int
	places := map[int]int{} // in the row, by the position in the record
	for _, column := range request.Columns() {
		field := p.fields[column]
		if _, isRepeated := places[field]; !isRepeated {
			places[field] = len(fields)
			fields = append(fields, field)
			columns = append(columns, p.schema[column])
		}
		s.requested = append(s.requested, places[field])
	}
	s.row = types.Struct(columns...)
	s.decode, s.mismatch = p.options.RecordReader(p.written, p.read, s.row, fields)
	return s
}

type scan struct {
	*part
	step      int64
	row       *types.Type // nil if the file is passed over
	requested []int       // for each field of the request, that of the row
	decode    datum.Reader
	mismatch  error
}

func (s *scan) Morsels() int {
	if s.row == nil || s.end == s.file.Size {
		return 0
	}
	return int((s.file.Size - s.end + s.step - 1) / s.step)
}

// share returns where the markers before a morsel's blocks begin.
func (s *scan) share(morsel int) store.Range {
	start := s.end - syncSize + int64(morsel)*s.step
	return store.Range{Start: start, End: min(start+s.step, s.file.Size-syncSize)}
}

// Ranges implements format.Ranged. The last block reaches past the share, and is seldom large.
func (s *scan) Ranges(morsel int) []store.Range {
	const likelyBlock = 256 << 10
	share := s.share(morsel)
	return []store.Range{{Start: share.Start, End: min(share.End+likelyBlock, s.file.Size)}}
}

func (s *scan) NewReader() source.Reader { return &reader{scan: s} }

// reader decodes all the columns of a run at once, since they lie row by row.
type reader struct {
	*scan
	content *format.Content
	window  window

	next, last int64 // where the next block begins, and the last place where one of the morsel's may
	unpacked   []byte
	in         datum.Input
	left       int64 // rows in the current block

	firstRow  int64
	run       int
	rows      vec.Vector
	all, some []vec.Vector // views, for each field of the request
}

func (r *reader) Open(morsel int) (err error) {
	if r.mismatch != nil {
		return r.file.Unreadable(r.mismatch)
	}
	if r.content == nil {
		r.content, err = r.file.Open(r.ctx)
		if err != nil {
			return err
		}
		r.window = window{file: r.content, size: r.file.Size}
		r.all, r.some = make([]vec.Vector, len(r.requested)), make([]vec.Vector, len(r.requested))
	}
	share := r.share(morsel)
	r.window.ahead = share.End
	r.left, r.firstRow, r.run = 0, 0, 0
	r.last = share.End + syncSize - 1
	r.next, err = r.window.findSync(r.sync, share.Start, share.End)
	if err != nil {
		return r.file.Unreadable(err)
	}
	return nil
}

func (r *reader) Next(limit int) (n int, err error) {
	defer r.file.Recover(&err)
	r.firstRow += int64(r.run)
	limit = min(limit, 4*vec.BatchSize) // since room is made for all
	r.rows.ResetAs(r.row, limit)
	r.run, err = r.decodeRun(limit)
	if err != nil {
		return 0, r.file.Unreadable(err)
	}
	return r.run, nil
}

func (r *reader) decodeRun(limit int) (n int, err error) {
	for size := 0; n < limit && size < vec.BatchBytes; {
		if r.left == 0 {
			if r.next < 0 || r.next > r.last {
				break
			}
			if err := r.loadBlock(); err != nil {
				return 0, err
			}
		} else {
			before := r.in.Left()
			if err := r.decode.Read(&r.in, &r.rows, n); err != nil {
				return 0, err
			}
			size += before - r.in.Left()
			r.left--
			n++
		}
		if r.left == 0 && r.in.Left() > 0 {
			return 0, errDamaged
		}
	}
	return n, nil
}

func (r *reader) loadBlock() error {
	b, err := r.window.block(r.next)
	if err != nil {
		return err
	}
	// A damaged size shows in the marker, which is looked at before so many bytes are read.
	if b.size > usualRead {
		marker := window{file: r.content, size: b.next()}
		if end, err := marker.findSync(r.sync, b.start+b.size, b.start+b.size+1); err != nil || end < 0 {
			return cmp.Or(err, errDamaged)
		}
	}
	stored, err := r.window.upTo(b.start, b.size+syncSize)
	if err != nil {
		return err
	}
	if !bytes.Equal(stored[b.size:], r.sync) {
		return errDamaged
	}
	r.unpacked, err = r.codec.Decompress(r.unpacked[:0], stored[:b.size], maxBlockBytes)
	r.in.Reset(r.unpacked)
	r.next, r.left = b.next(), b.rows
	return err
}

// FirstRow implements format.Numbered, for a format that is Mapped.
func (r *reader) FirstRow() int64 { return r.firstRow }

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	all := r.all[i].Slice(r.rows.Kids[r.requested[i]], 0, r.run)
	if rows == nil {
		return all, nil
	}
	return r.some[i].Gather(all, rows), nil
}

func (r *reader) Close() {
	if r.content != nil {
		_ = r.content.Close()
		r.content = nil
	}
}
