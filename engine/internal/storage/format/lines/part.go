package lines

import (
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// Rows are those being read: the columns that a Decoder was made for.
type Rows struct {
	vec.Batch
	room int
}

// Next adds a row whose values wait to be set, and returns its position.
func (r *Rows) Next() int {
	if r.Len == r.room {
		r.grow()
	}
	r.Len++
	return r.Len - 1
}

// grow starts small, since many files are.
func (r *Rows) grow() {
	const least = 32
	more := max(least, r.room)
	r.room += more
	for _, column := range r.Cols {
		column.Extend(more)
	}
}

// Add appends a row of boxed values.
func (r *Rows) Add(values []any) {
	row := r.Next()
	for i, column := range r.Cols {
		column.Set(row, values[i])
	}
}

func (r *Rows) dropLast() {
	r.Len--
	for _, column := range r.Cols {
		forgetNull(column, r.Len)
	}
}

func forgetNull(v *vec.Vector, row int) {
	if v.Nulls != nil {
		v.Nulls[row] = false
	}
	if v.Type.Kind == types.StructKind {
		for _, field := range v.Kids {
			forgetNull(field, row)
		}
	}
}

// Decoder adds the rows in the cursor's record, which it must not keep.
type Decoder func(c *Cursor, rows *Rows) error

type part struct {
	job        format.Job
	file       format.File
	schema     []types.Field
	framing    Framing
	newDecoder func(read []source.Field) Decoder
}

// NewPart returns the rows of a file. Each worker calls newDecoder, with what is read of schema.
func NewPart(
	job format.Job, f format.File, schema []types.Field, framing Framing, newDecoder func(read []source.Field) Decoder,
) format.Part {
	return &part{job, f, schema, framing, newDecoder}
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Scan(request source.Request) source.Scan {
	return scan{part: p, read: request.Fields, sections: p.framing.sections(p.job.Context, p.file)}
}

type scan struct {
	*part
	read     []source.Field
	sections []section
}

func (s scan) Morsels() int { return len(s.sections) }

// Ranges implements format.Ranged. The section's last line ends a little way into the next.
func (s scan) Ranges(morsel int) []store.Range {
	return []store.Range{{Start: max(0, s.sections[morsel].from-1), End: s.sections[morsel].to + blockBytes}}
}

func (s scan) NewReader() source.Reader { return s.newReader() }

func (s scan) newReader() *reader {
	r := &reader{
		scan:   s,
		cursor: Cursor{job: s.job, lends: true},
		decode: s.newDecoder(s.read),
		picked: make([]vec.Vector, len(s.read)),
	}
	for _, field := range s.read {
		r.rows.Cols = append(r.rows.Cols, vec.New(s.schema[field.Column].Type))
	}
	return r
}

type reader struct {
	scan
	cursor   Cursor
	decode   Decoder
	rows     Rows
	from, to int // the run, within rows
	run      vec.Batch
	picked   []vec.Vector
}

func (r *reader) Open(morsel int) error {
	r.to = r.rows.Len
	return r.cursor.open(r.framing, r.file, r.sections[morsel])
}

func (r *reader) Next(limit int) (int, error) {
	if r.to == r.rows.Len {
		if err := r.fill(limit); err != nil {
			return 0, err
		}
	}
	r.from, r.to = r.to, min(r.to+limit, r.rows.Len)
	return r.run.Slice(&r.rows.Batch, r.from, r.to).Len, nil
}

// fill decodes records until they have given limit rows or a batch's worth of text, or the morsel ends.
func (r *reader) fill(limit int) error {
	r.rows.Len, r.rows.room, r.to = 0, 0, 0
	for _, column := range r.rows.Cols {
		column.Reset(0)
	}
	enough := r.cursor.offset + vec.BatchBytes
	for r.rows.Len < limit && (r.rows.Len == 0 || r.cursor.offset < enough) && r.cursor.Next() {
		if err := r.decode(&r.cursor, &r.rows); err != nil {
			return err
		}
	}
	return r.cursor.err
}

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	if rows == nil {
		return r.run.Cols[i], nil
	}
	return r.picked[i].Gather(r.run.Cols[i], rows), nil
}

func (r *reader) Close() { r.cursor.close() }
