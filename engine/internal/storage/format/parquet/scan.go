package parquet

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet/column"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// part is a file read as some of its columns. Each row group is a morsel.
type part struct {
	*footer
	file      format.File
	ctx       context.Context
	calendar  calendar
	truncates bool
	schema    []types.Field
	stored    []*storedColumn // for each column of the schema
	rebasers  []*rebaser      // likewise
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Scan(request source.Request) source.Scan {
	s := &scan{part: p, fields: request.Fields, account: request.Account}
	s.leaves = sync.OnceValue(s.findLeaves)
	for group, metadata := range p.metadata.RowGroups {
		summarize := func(c int) source.Summary { return p.summarize(c, group) }
		if metadata.NumRows > 0 && !request.Filter.Excludes(summarize) {
			s.groups = append(s.groups, group)
		}
	}
	return s
}

// comparable reports whether a column's recorded ranges hold for the type that it is read as.
func (p *part) comparable(c int) bool {
	node := p.stored[c].node
	return node != nil && node.Type.Equal(p.schema[c].Type)
}

// summarize returns what the footer says of a column in a row group.
func (p *part) summarize(c, group int) source.Summary {
	isRebased := p.rebasers[c] != nil
	return p.summarizeNode(p.stored[c].node, p.schema[c].Type, group, isRebased)
}

// summarizeNode does so for a column or a field that is read as a t.
func (p *part) summarizeNode(node *column.Node, t *types.Type, group int, isRebased bool) source.Summary {
	if node != nil && t.Kind == types.StructKind {
		return source.Summary{Field: func(name string) source.Summary {
			wanted := t.Fields[types.FindByName(t.Fields, name, func(f types.Field) string { return f.Name })]
			s := p.summarizeNode(node.Field(name), wanted.Type, group, isRebased)
			s.NoNull = false // some writers do not count the rows in which a struct around it is NULL
			return s
		}}
	}
	if node == nil || node.Leaf == nil || !node.Type.Equal(t) {
		return source.Summary{}
	}

	r := p.ranges(node)[group]
	s := source.Summary{
		Type:     t,
		Min:      r.least,
		Max:      r.greatest,
		NoNull:   r.countsNulls && r.nulls == 0,
		OnlyNull: r.nulls == p.metadata.RowGroups[group].NumRows,
	}
	if t.IsFloating() {
		s.Max = nil // writers leave out NaN, which Spark puts above all numbers
	}
	if isRebased && t.IsDatetime() && isAncient(r.least) {
		s.Min, s.Max = nil, nil
	}
	return s
}

type scan struct {
	*part
	fields  []source.Field
	account *mem.Account
	groups  []int
	leaves  func() []*column.Node
}

func (s *scan) Morsels() int { return len(s.groups) }

// Ranges implements format.Ranged. What is wrong with a column is left for its reader to report.
func (s *scan) Ranges(morsel int) (ranges []store.Range) {
	group := s.groups[morsel]
	for _, leaf := range s.leaves() {
		if s.hasChunk(group, leaf) {
			ranges = append(ranges, s.bytesOf(group, leaf))
		}
	}
	return ranges
}

// findLeaves returns those that a reader will open.
func (s *scan) findLeaves() (leaves []*column.Node) {
	for _, field := range s.fields {
		stored, wanted := s.stored[field.Column], s.schema[field.Column].Type
		if stored.unsupported == nil && readableAs(stored.node.Type, wanted) {
			leaves = append(leaves, column.NewReader(stored.node, wanted, field.Pruned, nil).Leaves()...)
		}
	}
	return leaves
}

// hasChunk reports whether a node is a leaf, and the footer says where its pages lie in a row group.
func (p *part) hasChunk(group int, node *column.Node) bool {
	chunks := p.metadata.RowGroups[group].Columns
	return node.Leaf != nil && node.Index < len(chunks) && chunks[node.Index].MetaData != nil
}

// bytesOf returns where a leaf's pages lie in a row group.
func (p *part) bytesOf(group int, leaf *column.Node) store.Range {
	stored := p.metadata.RowGroups[group].Columns[leaf.Index].MetaData
	start := stored.DataPageOffset
	if dictionary := stored.GetDictionaryPageOffset(); dictionary > 0 && dictionary < start {
		start = dictionary
	}
	const uncountedHeader = 100 // early writers left the dictionary's out of the size
	return store.Range{Start: start, End: min(start+stored.TotalCompressedSize+uncountedHeader, p.file.Size)}
}

func (s *scan) NewReader() source.Reader { return &reader{scan: s} }

// reader reads a column's pages only when one of their values is asked for.
type reader struct {
	*scan
	handle  *format.Content
	columns []*column.Reader

	group      int
	pace       pace
	start, end int // of the current run
}

func (r *reader) Open(morsel int) (err error) {
	defer r.file.Recover(&err)
	r.group = r.groups[morsel]
	r.pace = pace{}
	r.start, r.end = 0, 0
	if r.handle == nil && len(r.fields) > 0 {
		if err := r.openFile(); err != nil {
			return err
		}
	}

	for _, c := range r.columns {
		if err := c.Open(r.locate); err != nil {
			return r.file.Unreadable(err)
		}
	}
	return nil
}

func (r *reader) openFile() (err error) {
	r.columns = make([]*column.Reader, 0, len(r.fields))
	for _, field := range r.fields {
		stored, wanted := r.stored[field.Column], r.schema[field.Column].Type
		if stored.unsupported != nil {
			return stored.unsupported
		}
		if !readableAs(stored.node.Type, wanted) {
			return sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
				"The column `%s` is declared as %s, but %s stores it as %s.",
				stored.name, wanted.SQL(), r.file.Path, stored.node.Type.SQL())
		}
		values := column.NewReader(stored.node, wanted, field.Pruned, r.account)
		if !r.truncates {
			values.RefuseTruncation(func() error { return format.LostNanoseconds(r.file.Path, stored.name) })
		}
		r.columns = append(r.columns, values)
	}
	r.handle, err = r.file.Open(r.ctx)
	return err
}

// locate returns a leaf's chunk in the current row group, and counts it towards the size of a run.
func (r *reader) locate(leaf *column.Node) (page.Chunk, error) {
	group := r.metadata.RowGroups[r.group]
	if group.Columns[leaf.Index].CryptoMetadata != nil {
		return page.Chunk{}, sqlerr.NotImplemented("encrypted Parquet columns, such as `%s`", leaf.Leaf.Path())
	}

	stored, at := group.Columns[leaf.Index].MetaData, r.bytesOf(r.group, leaf)
	chunk := page.Chunk{
		File:        r.handle,
		Start:       at.Start,
		End:         at.End,
		Values:      stored.NumValues,
		Size:        stored.TotalUncompressedSize,
		Compression: compress.Compression(stored.Codec),
	}
	return chunk, r.pace.add(chunk, group.NumRows)
}

func (r *reader) Next(limit int) (int, error) {
	r.start = r.end
	left := int(r.metadata.RowGroups[r.group].NumRows) - r.start
	r.end += r.pace.limit(r.start, min(limit, left))
	return r.end - r.start, nil
}

// FirstRow implements format.Numbered.
func (r *reader) FirstRow() int64 {
	first := int64(r.start)
	for _, earlier := range r.metadata.RowGroups[:r.group] {
		first += earlier.NumRows
	}
	return first
}

func (r *reader) Column(i int, rows []int32) (v *vec.Vector, err error) {
	defer r.file.Recover(&err)
	v, err = r.columns[i].Read(r.start, r.end-r.start, rows)
	if err != nil {
		return nil, r.file.Unreadable(err)
	}
	if rebaser := r.rebasers[r.fields[i].Column]; rebaser != nil {
		v = v.Clone()
		return v, rebaser.apply(v)
	}
	return v, nil
}

func (r *reader) Close() {
	for _, c := range r.columns {
		c.Close()
	}
	if r.handle != nil {
		_ = r.handle.Close()
		r.handle = nil
	}
}
