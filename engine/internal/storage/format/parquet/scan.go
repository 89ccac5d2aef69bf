package parquet

import (
	"context"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// part is a file read as some of its columns. Each row group is a morsel.
type part struct {
	*footer
	ctx      context.Context
	calendar calendar
	schema   []types.Field
	stored   []*storedColumn // for each column of the schema
	rebasers []*rebaser      // likewise
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Scan(request source.Request) source.Scan {
	s := &scan{part: p, fields: request.Fields}
	for group, metadata := range p.metadata.RowGroups {
		summarize := func(column int) source.Summary { return p.summarize(column, group) }
		if metadata.NumRows > 0 && !request.Filter.Excludes(summarize) {
			s.groups = append(s.groups, group)
		}
	}
	return s
}

// comparable reports whether a column's recorded ranges hold for the type that it is read as.
func (p *part) comparable(column int) bool {
	natural := p.stored[column].natural
	return natural != nil && natural.Equal(p.schema[column].Type)
}

// summarize returns what the footer says of a column in a row group.
func (p *part) summarize(column, group int) source.Summary {
	if !p.comparable(column) {
		return source.Summary{}
	}
	r := p.stored[column].ranges()[group]
	s := source.Summary{
		Type:     p.schema[column].Type,
		Min:      r.least,
		Max:      r.greatest,
		NoNull:   r.countsNulls && r.nulls == 0,
		OnlyNull: r.nulls == p.metadata.RowGroups[group].NumRows,
	}
	if s.Type.IsFloating() {
		s.Max = nil // writers leave out NaN, which Spark puts above all numbers
	}
	if p.rebasers[column] != nil && isAncient(r.least) {
		s.Min, s.Max = nil, nil
	}
	if s.Type.Kind == types.NullKind || s.Type.Kind == types.VariantKind {
		s.NoNull = false // what is stored may be read as NULL
	}
	return s
}

type scan struct {
	*part
	fields []source.Field
	groups []int
}

func (s *scan) Morsels() int { return len(s.groups) }

func (s *scan) NewReader() source.Reader {
	return &reader{scan: s, open: make([]chunkReader, len(s.fields)), flat: make([]flatChunk, len(s.fields))}
}

// chunkReader decodes one column of one row group, from front to back.
type chunkReader interface {
	// read returns the listed rows, or all for nil, of the n rows that begin at start.
	read(start, n int, rows []int32) (*vec.Vector, error)
	close()
}

// reader opens a column's chunk only when the first of its values is asked for.
type reader struct {
	*scan
	handle  *format.Content
	library *file.Reader

	group      int
	start, end int // of the current run
	open       []chunkReader
	flat       []flatChunk // kept from one row group to the next, for their buffers
}

func (r *reader) Open(morsel int) (err error) {
	r.closeChunks()
	r.group = r.groups[morsel]
	r.start, r.end = 0, 0
	if r.handle != nil || len(r.fields) == 0 {
		return nil
	}

	r.handle, err = r.file.Open(r.ctx)
	if err != nil {
		return err
	}
	properties := pq.NewReaderProperties(&pageBuffers)
	properties.BufferedStreamEnabled = true // or else each chunk is read whole, into memory that is not pooled
	r.library, err = file.NewParquetReader(r.handle, file.WithMetadata(r.metadata), file.WithReadProps(properties))
	if err != nil {
		return r.file.Unreadable(err)
	}
	return nil
}

func (r *reader) Next(limit int) (int, error) {
	r.start, r.end = r.end, min(r.end+limit, int(r.metadata.RowGroups[r.group].NumRows))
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
	if r.open[i] == nil {
		chunk, err := r.openChunk(i)
		if err != nil {
			return nil, r.file.Unreadable(err)
		}
		if rebaser := r.rebasers[r.fields[i].Column]; rebaser != nil {
			chunk = rebasedChunk{chunk, rebaser}
		}
		r.open[i] = chunk
	}

	v, err = r.open[i].read(r.start, r.end-r.start, rows)
	if err != nil {
		return nil, r.file.Unreadable(err)
	}
	return v, nil
}

func (r *reader) openChunk(i int) (chunkReader, error) {
	column := r.stored[r.fields[i].Column]
	wanted := r.schema[r.fields[i].Column].Type
	if column.unsupported != nil {
		return nil, column.unsupported
	}
	if !readableAs(column.natural, wanted) {
		return nil, sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
			"The column `%s` is declared as %s, but %s stores it as %s.",
			column.name, wanted.SQL(), r.file.Path, column.natural.SQL())
	}
	if len(column.field.Children) > 0 || wanted.Kind == types.NullKind {
		return r.openArrowChunk(column, wanted, r.fields[i].Pruned)
	}
	group := r.library.RowGroup(r.group)
	chunk, err := group.MetaData().ColumnChunk(column.field.ColIndex)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(chunk.Encodings(), isRare) {
		return r.openArrowChunk(column, wanted, r.fields[i].Pruned)
	}
	pages, err := group.GetColumnPageReader(column.field.ColIndex)
	if err != nil {
		return nil, err
	}
	r.flat[i].begin(pages, r.metadata.Schema.Column(column.field.ColIndex), wanted)
	return &r.flat[i], nil
}

func (r *reader) closeChunks() {
	for i, chunk := range r.open {
		if chunk != nil {
			chunk.close()
			r.open[i] = nil
		}
	}
}

func (r *reader) Close() {
	r.closeChunks()
	if r.handle != nil {
		_ = r.handle.Close()
		r.handle = nil
	}
}
