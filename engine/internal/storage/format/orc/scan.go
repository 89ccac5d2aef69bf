package orc

import (
	"context"
	"errors"
	"fmt"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/column"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// part is a file read as some of its columns. Each stripe is a morsel.
type part struct {
	*tail
	file        format.File
	ctx         context.Context
	conventions column.Conventions
	schema      []types.Field
	columns     []*column.Column // for each of the schema
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Scan(request source.Request) source.Scan {
	s := &scan{part: p, filter: request.Filter}
	for _, field := range request.Fields {
		c := p.columns[field.Column].Pruned(field.Pruned)
		s.fields = append(s.fields, c)
		s.nodes = c.Nodes(s.nodes)
	}
	for i, stripe := range p.footer.Stripes {
		if stripe.Rows > 0 && !p.excludes(request.Filter, stripe.Rows, p.ofStripe(i)) {
			s.stripes = append(s.stripes, i)
		}
	}
	return s
}

type scan struct {
	*part
	filter  source.Predicate
	fields  []*column.Column
	nodes   []*column.Node // of the fields, at every depth
	stripes []int
}

func (s *scan) Morsels() int { return len(s.stripes) }

// Ranges implements format.Ranged.
func (s *scan) Ranges(morsel int) (ranges []store.Range) {
	stripe := s.footer.Stripes[s.stripes[morsel]]
	layout := s.layouts[s.stripes[morsel]].Load()
	if layout == nil && len(s.nodes) > 0 {
		return []store.Range{{Start: stripe.Offset, End: stripe.End()}}
	}
	for _, node := range s.nodes {
		ranges = layout.Ranges(ranges, node)
	}
	return ranges
}

func (s *scan) NewReader() source.Reader { return &reader{scan: s} }

// reader reads a column's streams only when one of their values is asked for.
type reader struct {
	*scan
	content *format.Content
	readers []*column.Reader // for each field

	number     int // of the stripe
	stripe     *column.Stripe
	excluded   []bool // for each row group, whether the filter rules it out; nil if it was not asked
	runRows    int    // how many rows make about vec.BatchBytes
	start, end int    // of the current run
}

func (r *reader) Open(morsel int) (err error) {
	defer r.file.Recover(&err)
	r.number = r.stripes[morsel]
	rows := int(r.footer.Stripes[r.number].Rows)
	r.stripe = &column.Stripe{Compression: r.compression, Rows: rows, Stride: int(r.footer.RowIndexStride)}
	r.excluded = nil
	r.runRows = r.rowsOfRun()
	r.start, r.end = 0, 0
	if len(r.fields) == 0 {
		return nil
	}
	if r.content == nil {
		if err := r.openFile(); err != nil {
			return err
		}
	}

	r.stripe.File = r.content
	r.stripe.Layout, err = r.layout(r.content, r.number)
	if err == nil {
		r.excluded, err = r.excludedGroups(r.filter, r.stripe)
	}
	if err != nil {
		return r.file.Unreadable(err)
	}
	for _, c := range r.readers {
		c.Open(r.stripe)
	}
	return nil
}

func (r *reader) openFile() (err error) {
	r.readers = nil
	for _, field := range r.fields {
		c, err := column.NewReader(field, r.conventions)
		if _, isKnown := errors.AsType[*sqlerr.Error](err); isKnown {
			return err
		}
		if err != nil {
			return r.file.Unreadable(fmt.Sprintf("its column `%s` holds %v", field.Name, err))
		}
		r.readers = append(r.readers, c)
	}
	r.content, err = r.file.Open(r.ctx)
	return err
}

// rowsOfRun goes by the average row of the stripe.
func (r *reader) rowsOfRun() int {
	const valueBytes = 8
	var bytes float64
	for _, node := range r.nodes {
		recorded := r.ofStripe(r.number)(node).Parse(node.Stored.Kind)
		bytes += valueBytes*float64(recorded.Values) + float64(max(recorded.Bytes, 0))
	}
	bytesPerRow := max(1, bytes/float64(r.stripe.Rows))
	return int(max(1, vec.BatchBytes/bytesPerRow))
}

func (r *reader) Next(limit int) (int, error) {
	r.start = r.end
	for r.isExcluded(r.start) {
		r.start = r.endOfGroup(r.start)
	}
	r.end = min(r.start+min(limit, r.runRows), r.stripe.Rows)
	if r.end > r.start && r.isExcluded(r.end-1) {
		r.end = r.endOfGroup(r.start)
	}
	return r.end - r.start, nil
}

func (r *reader) isExcluded(row int) bool {
	return r.excluded != nil && row < r.stripe.Rows && r.excluded[row/r.stripe.Stride]
}

func (r *reader) endOfGroup(row int) int {
	return min(row-row%r.stripe.Stride+r.stripe.Stride, r.stripe.Rows)
}

// FirstRow implements format.Numbered.
func (r *reader) FirstRow() int64 { return r.firstRows[r.number] + int64(r.start) }

func (r *reader) Column(i int, rows []int32) (v *vec.Vector, err error) {
	defer r.file.Recover(&err)
	v, err = r.readers[i].Read(r.start, r.end-r.start, rows)
	if err != nil {
		return nil, r.file.Unreadable(err)
	}
	return v, nil
}

func (r *reader) Close() {
	for _, c := range r.readers {
		c.Close()
	}
	if r.content != nil {
		_ = r.content.Close()
		r.content = nil
	}
}
