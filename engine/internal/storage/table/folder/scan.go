package folder

import (
	"context"
	"path/filepath"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
)

// Scan numbers the morsels of the files. It opens none in a partition that the filter rules out.
func (s *snapshot) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	opened, err := s.openAll(s.wantedFiles(request))
	if err != nil {
		return nil, err
	}
	all := &scan{snapshot: s, columns: request.Columns()}
	for _, f := range opened {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		own := s.translate(request, f)
		if own.Filter.Excludes(func(int) source.Summary { return source.Summary{} }) {
			continue
		}
		all.bytes += f.Size
		inner := &fileScan{openFile: f, Scan: f.part.Scan(own), requested: map[int]int{}}
		for i, field := range slices.Backward(own.Fields) {
			inner.requested[field.Column] = i
		}
		for number := range inner.Morsels() {
			all.morsels = append(all.morsels, morsel{inner, number})
		}
	}
	return all, nil
}

// wantedFiles returns those that a request does not rule out by what is known without opening them.
func (s *snapshot) wantedFiles(request source.Request) (wanted []*dataFile) {
	stored := len(s.def.DataColumns())
	inWantedPartition := true
	for i, m := range s.files {
		entersPartition := i == 0 || filepath.Dir(m.Path) != filepath.Dir(s.files[i-1].Path)
		if entersPartition && request.WantsPartition != nil {
			values := slice.Map(s.PartitionColumns(), func(c int) any { return s.constant(m, c) })
			inWantedPartition = request.WantsPartition(values)
		}
		summarize := func(c int) source.Summary {
			if c < stored {
				return source.Summary{}
			}
			return s.summarize(m, c)
		}
		if inWantedPartition && !request.Filter.Excludes(summarize) {
			wanted = append(wanted, m)
		}
	}
	return wanted
}

// CanSeek implements source.Seeker. A format that numbers its rows knows where each lies.
func (s *snapshot) CanSeek() bool {
	numbering, ok := s.format.(format.Numbering)
	return ok && numbering.NumbersRows()
}

// constant returns the value that a column has throughout a file which does not hold it.
func (s *snapshot) constant(m *dataFile, c int) any {
	stored, defined := len(s.def.DataColumns()), len(s.def.Schema)
	switch {
	case c < stored:
		return cast.Pad(s.def.Missing[s.schema[c].Name], s.schema[c].Type)
	case c < defined:
		return cast.Pad(m.partition[c-stored], s.schema[c].Type)
	default:
		return valueOf(s.fileColumns[c-defined], s.schema[c].Type, m.File)
	}
}

func (s *snapshot) summarize(m *dataFile, c int) source.Summary {
	return source.Constant(s.schema[c].Type, s.constant(m, c))
}

// position returns where a column of the snapshot is in the file.
func (f *openFile) position(c int) int {
	if c >= len(f.positions) {
		return absent
	}
	return f.positions[c]
}

// translate returns a request in terms of the columns that a file holds.
func (s *snapshot) translate(request source.Request, f *openFile) (own source.Request) {
	own.Account = request.Account
	for _, field := range request.Fields {
		field.Column = f.position(field.Column)
		if field.Column != absent {
			own.Fields = append(own.Fields, field)
		}
	}
	own.Filter = request.Filter.Rewrite(func(test source.Predicate) source.Predicate {
		at := f.position(test.Column)
		switch {
		case at != absent && hasChar(s.schema[test.Column].Type): // its statistics are of unpadded values
			return source.Always
		case at != absent:
			test.Column = at
			return test
		case test.Excludes(func(c int) source.Summary { return s.summarize(f.dataFile, c) }):
			return source.Never
		default:
			return source.Always
		}
	})
	return own
}

type scan struct {
	snapshot *snapshot
	columns  []int
	morsels  []morsel
	bytes    int64
}

type fileScan struct {
	*openFile
	source.Scan
	requested map[int]int // where each column of the file is in the request
}

type morsel struct {
	of     *fileScan
	number int
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) Bytes() int64 { return s.bytes }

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
	run     int
	missing bool // the morsel's file is gone, and is passed over

	// These are for the columns that the current file does not hold.
	constants []any
	repeated  []vec.Vector
}

func (r *reader) Open(number int) error {
	m := r.morsels[number]
	if m.of != r.current {
		r.enter(m.of)
	}
	err := r.inner.Open(m.number)
	r.missing = err != nil && r.snapshot.ignoresMissing(m.of.dataFile)
	if r.missing {
		return nil
	}
	return err
}

func (r *reader) enter(file *fileScan) {
	r.Close()
	r.current = file
	r.inner = file.NewReader()
	for i, c := range r.columns {
		if file.position(c) == absent {
			r.constants[i] = r.snapshot.constant(file.dataFile, c)
		}
	}
}

func (r *reader) Next(limit int) (n int, err error) {
	if r.missing {
		return 0, nil
	}
	r.run, err = r.inner.Next(limit)
	return r.run, err
}

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	c := r.columns[i]
	if at := r.current.position(c); at != absent {
		values, err := r.inner.Column(r.current.requested[at], rows)
		if err == nil && r.padded[i] {
			values = padVector(values, r.snapshot.schema[c].Type)
		}
		return values, err
	}

	n := r.run
	if rows != nil {
		n = len(rows)
	}
	values := r.repeated[i].ResetAs(r.snapshot.schema[c].Type, 0).Fill(r.constants[i], n)
	isMetadata := c >= len(r.snapshot.def.Schema) && len(values.Kids) == len(metadataFields)
	if numbered, ok := r.inner.(format.Numbered); ok && isMetadata {
		numberRows(values, numbered.FirstRow(), rows)
	}
	return values, nil
}

func (r *reader) Close() {
	if r.inner != nil {
		r.inner.Close()
		r.current, r.inner = nil, nil
	}
}
