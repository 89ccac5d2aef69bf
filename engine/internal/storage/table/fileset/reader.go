package fileset

import (
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
)

// CanSeek implements source.Seeker. A format that numbers its rows knows where each lies.
func (s *snapshot) CanSeek() bool { return format.NumbersRows(s.set.Format) }

func (s *scan) NewReader() source.Reader {
	return &reader{
		scan:      s,
		padded:    slice.Map(s.columns, func(c int) bool { return hasChar(s.snapshot.schema[c].Type) }),
		constants: make([]any, len(s.columns)),
		repeated:  make([]vec.Vector, len(s.columns)),
	}
}

type reader struct {
	*scan
	padded  []bool // for each column, whether it holds a CHAR
	current *fileScan
	inner   source.Reader
	missing bool // the morsel's file is gone, and is passed over

	run     int // the length of the inner reader's
	cursor  maskCursor
	visible []int32 // the rows of that run which no mask hides; nil for all
	picked  []int32

	// These are for the columns that the current file does not hold.
	constants []any
	repeated  []vec.Vector
}

func (r *reader) Open(number int) error {
	m := r.morsels[number]
	r.ahead.reach(number)
	if m.of != r.current {
		r.enter(m.of)
	}
	r.cursor.begin(m.of.mask)
	err := r.inner.Open(m.number)
	r.missing = err != nil && r.snapshot.ignoresMissing(m.of.File.File)
	if r.missing {
		return nil
	}
	return err
}

func (r *reader) enter(file *fileScan) {
	r.leave()
	r.current = file
	r.inner = file.NewReader()
	for i, c := range r.columns {
		if file.position(c) == absent {
			r.constants[i] = r.snapshot.constant(file.File, c)
		}
	}
}

func (r *reader) Next(limit int) (n int, err error) {
	for !r.missing {
		r.run, err = r.inner.Next(limit)
		r.visible = nil
		if r.run == 0 || err != nil || r.current.mask.Rows == nil {
			return r.run, err
		}
		r.visible = r.cursor.visibleIn(r.inner.(format.Numbered).FirstRow(), r.run)
		if r.visible == nil {
			return r.run, nil
		}
		if len(r.visible) > 0 {
			return len(r.visible), nil
		}
	}
	return 0, nil
}

// innerRows returns where some visible rows, or all for nil, are in the inner reader's run.
func (r *reader) innerRows(rows []int32) []int32 {
	switch {
	case r.visible == nil:
		return rows
	case rows == nil:
		return r.visible
	}
	r.picked = vec.Resize(r.picked, len(rows))
	simd.Gather(r.picked, r.visible, rows)
	return r.picked
}

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	c := r.columns[i]
	t := r.snapshot.schema[c].Type
	rows = r.innerRows(rows)
	if at := r.current.position(c); at != absent {
		values, err := r.inner.Column(r.current.requested[at], rows)
		if err == nil && r.padded[i] {
			values = padVector(values, t)
		}
		return values, err
	}

	n := r.run
	if rows != nil {
		n = len(rows)
	}
	values := r.repeated[i].ResetAs(t, 0).Fill(r.constants[i], n)
	if numbered, ok := r.inner.(format.Numbered); ok && r.snapshot.isNumbered(c) {
		numberRows(values, r.current.number, numbered.FirstRow(), rows)
	}
	return values, nil
}

// Close is called when the whole scan is over.
func (r *reader) Close() {
	r.ahead.stop()
	r.leave()
}

func (r *reader) leave() {
	if r.inner != nil {
		r.inner.Close()
		r.current, r.inner = nil, nil
	}
}
