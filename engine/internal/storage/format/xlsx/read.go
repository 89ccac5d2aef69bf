// Package xlsx reads and writes Excel's workbooks.
// A cell is read as what it is stored as: text is never taken for a number or a date.
//
// The XML is handled here because excelize streams a sheet's cells only as text, without their types,
// and replaces control characters.
package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Format is one sheet of each workbook.
type Format struct {
	job      format.Job
	env      plan.Env
	sheet    string
	layout   grid.Options
	null     string
	textOnly bool
	key      string // all options, to tell apart what is inferred from a file
}

// New returns the format that the options describe. The schema is nil unless the user has listed the columns.
func New(job format.Job, o *codec.Options, env plan.Env, schema []types.Field) *Format {
	o.Exclude("CSV: a cell has its type already",
		"dateFormat", "timestampFormat", "timestampNTZFormat", "decimal", "dayFirst")
	env = codec.ValuesOf(o, env).Env
	return &Format{
		job:      job,
		env:      env,
		sheet:    o.Text("", "sheet"),
		layout:   grid.OptionsOf(o, schema),
		null:     o.Text("", "nullValue"),
		textOnly: !o.Flag(true, "inferSchema"),
		key:      fmt.Sprint(o, env.Zone, env.LegacyTime),
	}
}

// Extension implements format.Format.
func (*Format) Extension() string { return ".xlsx" }

// Holds reports whether a cell can be read as t.
func (*Format) Holds(t *types.Type) bool { return !t.IsNested() && t.Kind != types.VariantKind }

func (x *Format) isNull(c cell) bool { return x.null != "" && c.Text == x.null }

var inferences = format.NewMemo[*inference]()

func (x *Format) inferenceOf(f format.File) (*inference, error) {
	return inferences.Get(f, x.key, func() (*inference, error) { return x.inferFile(f) })
}

// Infer returns the columns of all the files, matched by name.
func (x *Format) Infer(all []format.File) ([]types.Field, error) {
	return grid.Unite(x.job, all, x.inferenceOf)
}

// Fits implements format.Fitting.
func (x *Format) Fits(f format.File, column types.Field) (bool, error) {
	s, err := x.inferenceOf(f)
	return err == nil && s.Fits(column), err
}

// Open finds the wanted columns in f.
func (x *Format) Open(f format.File, wanted []types.Field) (format.Part, error) {
	s, err := x.inferenceOf(f)
	if err != nil {
		return nil, err
	}
	p := &part{format: x, file: f, inference: s}
	p.schema, p.found = s.Match(wanted, x.layout.Schema != nil)
	return p, nil
}

// part is a sheet, which is one morsel.
type part struct {
	format    *Format
	file      format.File
	inference *inference
	schema    []types.Field
	found     []int // which of the inference's columns each is
}

func (p *part) Schema() []types.Field { return p.schema }

func (p *part) Stats() source.Stats {
	return format.Estimate(p.file, p, float64(p.inference.rows))
}

func (p *part) Scan(request source.Request) source.Scan { return scan{p, request.Columns()} }

type scan struct {
	*part
	columns []int
}

func (s scan) Morsels() int { return min(1, s.inference.rows) }

func (s scan) NewReader() source.Reader {
	r := &reader{scan: s}
	values := codec.ValuesOf(codec.NewOptions(nil), s.format.env)
	for _, c := range s.columns {
		r.run = append(r.run, vec.New(s.schema[c].Type))
		r.setters = append(r.setters, values.Setter(s.schema[c].Type))
	}
	return r
}

type reader struct {
	scan
	book    *book
	rows    *rowReader
	setters []codec.Setter
	run     []*vec.Vector
}

func (r *reader) Open(int) (err error) {
	r.Close()
	r.book, err = openBook(r.format.job, r.file)
	if err != nil {
		return err
	}
	r.rows, err = r.book.rows(r.inference.sheet)
	return err
}

func (r *reader) Next(limit int) (n int, err error) {
	for _, column := range r.run {
		column.Reset(0)
	}
	for size := 0; n < limit && size < vec.BatchBytes; {
		next, err := r.rows.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return 0, err
		}
		if !r.inference.isRow(next) {
			continue
		}
		size = 0
		for i, column := range r.run {
			if err := r.appendValue(next, i); err != nil {
				return 0, err
			}
			size += len(column.Heap)
		}
		n++
	}
	return n, nil
}

// appendValue adds a row's value to the i-th of the columns that are read.
func (r *reader) appendValue(from row, i int) error {
	column, to := r.schema[r.columns[i]], r.run[i]
	at := r.found[r.columns[i]]
	var c cell
	if position := r.inference.Columns[at].Position; position < len(from.cells) {
		c = from.cells[position]
	}

	switch last := to.Extend(1); {
	case c == cell{} || r.format.isNull(c):
		to.SetNull(last)
	case vec.IsText(column.Type) && r.inference.padded[at]:
		to.SetStr(last, cmp.Or(c.padded, c.Text))
	case vec.IsText(column.Type):
		to.SetStr(last, c.Text)
	case c.Kind <= grid.NullMarker:
		to.SetNull(last)
	case strings.Contains(c.Text, ",") || !r.setters[i](to, last, c.Text): // Spark's parser reads 1,5 as 15
		return sqlerr.New("FAILED_READ_FILE.NO_HINT", "Row %d of %s has %.60q for `%s`, which is not of the type %s.",
			from.line, r.file.Path, c.Text, column.Name, column.Type.SQL())
	}
	return nil
}

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	if rows == nil {
		return r.run[i], nil
	}
	return new(vec.Vector).Gather(r.run[i], rows), nil
}

func (r *reader) Close() {
	if r.book != nil {
		r.book.close()
		r.book = nil
	}
}
