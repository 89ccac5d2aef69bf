package files

import (
	"context"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Scan numbers the morsels of all files, leaving out the partitions that the bounds rule out.
func (t *Table) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	s := &scan{schema: t.layout.Schema, columns: request.Columns, metadata: t.metadata, skipsMissing: t.layout.SkipsMissing}
	for i := range t.members {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m := &t.members[i]
		own, ok := m.translate(request, t.layout.Schema)
		if !ok {
			continue
		}
		s.bytes += m.Size
		inner := &memberScan{member: m, Scan: m.part.Scan(own), requested: own.Columns}
		for number := range inner.Morsels() {
			s.morsels = append(s.morsels, morsel{inner, number})
		}
	}
	return s, nil
}

// translate returns a request in terms of the member's part, unless its constants rule it out.
func (m *member) translate(request source.Request, schema []types.Field) (own source.Request, ok bool) {
	for _, c := range request.Columns {
		if m.positions[c] != absent {
			own.Columns = append(own.Columns, m.positions[c])
		}
	}
	for _, bound := range request.Bounds {
		if at := m.positions[bound.Column]; at != absent {
			own.Bounds = append(own.Bounds, source.Bound{Column: at, Min: bound.Min, Max: bound.Max})
		} else if value := m.constants[bound.Column]; value == nil || bound.Excludes(schema[bound.Column].Type, value, value) {
			return own, false
		}
	}
	return own, true
}

type scan struct {
	schema   []types.Field
	columns  []int
	metadata int
	morsels  []morsel
	bytes    int64

	skipsMissing bool
}

type memberScan struct {
	*member
	source.Scan
	requested []int
}

type morsel struct {
	of     *memberScan
	number int
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) Bytes() int64 { return s.bytes }

func (s *scan) NewReader() source.Reader {
	return &reader{scan: s, constants: make([]vec.Vector, len(s.columns))}
}

type reader struct {
	*scan
	current   *memberScan
	inner     source.Reader
	run       int
	missing   bool // the morsel's file is gone, and is passed over
	constants []vec.Vector
}

func (r *reader) Open(number int) error {
	m := r.morsels[number]
	if m.of != r.current {
		r.Close()
		r.current, r.inner = m.of, m.of.NewReader()
	}
	err := r.inner.Open(m.number)
	r.missing = err != nil && r.skipsMissing && !exists(m.of.Path)
	if r.missing {
		return nil
	}
	return err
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
	if at := r.current.positions[c]; at != absent {
		return r.inner.Column(slices.Index(r.current.requested, at), rows)
	}
	n := r.run
	if rows != nil {
		n = len(rows)
	}
	values := r.constants[i].ResetAs(r.schema[c].Type, 0).Fill(r.current.constants[c], n)
	if numbered, ok := r.inner.(Numbered); ok && c == r.metadata && len(values.Kids) == len(metadataFields) {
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
