// Package parquet reads and writes Parquet files.
//
// The library parses footers. Pages are read by the package page, and decoded straight into vectors by
// column, which is several times faster than going through Arrow. The package encode writes files.
package parquet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet/column"
	"matchbook/engine/internal/storage/format/parquet/encode"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Format is Parquet.
type Format struct {
	job         format.Job
	merges      bool // the columns are those of every file, not of the first
	truncates   bool // nanoseconds
	compression string
	assumed     calendar // for the files that record none

	mapping format.Mapping // parallel to mapped
	mapped  []types.Field
}

// New returns the format that Spark's options describe.
func New(job format.Job, o *codec.Options, zone *time.Location) Format {
	return Format{
		job:       job,
		merges:    o.Flag(false, "mergeSchema"),
		truncates: o.Flag(false, format.TruncateOption),
		assumed:   calendarOf(o, zone),
		compression: o.Choice("compression",
			"SNAPPY", "ZSTD", "GZIP", "BROTLI", "LZ4", "LZ4_RAW", "NONE", "UNCOMPRESSED"),
	}
}

// NumbersRows implements format.Numbering.
func (Format) NumbersRows() bool { return true }

// Magic begins every file.
const Magic = encode.Magic

// footer is what is known of a file without reading its pages.
type footer struct {
	// path is all that is kept of the file, since its store may have one session's credentials.
	path     string
	metadata *metadata.FileMetaData
	columns  []*storedColumn

	declaredFields func() []types.Field
	leafRanges     sync.Map // of []chunkRange, by the index of each leaf that has been asked about
}

// storedColumn is a top-level column of a file.
type storedColumn struct {
	name string
	id   int32
	// node is nil if Spark cannot read the column, with the reason in unsupported.
	node        *column.Node
	unsupported error

	stats *atomic.Pointer[source.ColumnStats] // once they have been measured
}

var footers = format.NewMemo[*footer]()

func readFooter(ctx context.Context, f format.File) (*footer, error) {
	return footers.Read(ctx, f, func(content *format.Content) (*footer, error) {
		reader, err := file.NewParquetReader(content)
		if err != nil {
			return nil, sqlerr.New("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER",
				"%s is not a Parquet file, or is cut short: %v.", f.Path, err)
		}

		ft := &footer{path: f.Path, metadata: reader.MetaData()}
		ft.declaredFields = sync.OnceValue(ft.readDeclaredFields)
		ft.metadata.WriterVersion() // parsed on first use, which must not happen in several workers at once
		ft.describeColumns()
		return ft, nil
	})
}

// describeColumns leaves out an embedded Arrow schema, as Spark does.
func (ft *footer) describeColumns() {
	stored := ft.metadata.Schema
	nodes := column.NewSchema(ft.path, stored)
	for i := range stored.Root().NumFields() {
		node, err := nodes.Column(i)
		c := &storedColumn{name: stored.Root().Field(i).Name(), id: stored.Root().Field(i).FieldID(), node: node}
		c.stats = new(atomic.Pointer[source.ColumnStats])
		if err != nil {
			c.unsupported = store.Unreadable(ft.path, err)
		}
		ft.columns = append(ft.columns, c)
	}
}

// Infer returns the columns of the first file, or with mergeSchema those of all.
func (p Format) Infer(all []format.File) (schema []types.Field, err error) {
	read := make([]*footer, len(all))
	err = p.job.Each(all, func(i int) (err error) {
		read[i], err = readFooter(p.job.Context, all[i])
		if i > 0 && !p.merges {
			return nil // opening it says what is wrong
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, f := range all {
		ft := read[i]
		if i > 0 && !p.merges {
			if ft != nil {
				format.AdviseOnLoss(p.job, f, schema, ft.declaredFields())
			}
			continue
		}
		for _, c := range ft.columns {
			if c.unsupported != nil {
				return nil, c.unsupported
			}
		}
		schema, err = format.MergeSchemas(f, schema, ft.declaredFields(), format.WiderDecimal)
		if err != nil {
			return nil, err
		}
	}
	return schema, nil
}

// Open finds the wanted columns in f by name.
func (p Format) Open(f format.File, wanted []types.Field) (format.Part, error) {
	ft, err := readFooter(p.job.Context, f)
	if err != nil {
		return nil, err
	}
	opened := &part{footer: ft, file: f, ctx: p.job.Context, truncates: p.truncates}
	opened.calendar, err = ft.calendar(p.assumed)
	if err != nil {
		return nil, err
	}
	columns, err := p.columnsOf(ft)
	if err != nil {
		return nil, err
	}
	find := types.Finder(columns, func(c *storedColumn) string { return c.name })
	for _, field := range wanted {
		at := find(field.Name)
		if at >= 0 {
			opened.schema = append(opened.schema, field)
			opened.stored = append(opened.stored, columns[at])
			opened.rebasers = append(opened.rebasers, opened.rebaserFor(columns[at]))
		}
	}
	return opened, nil
}

// Holds reports whether Parquet can store t.
func (Format) Holds(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool {
		return t.Kind == types.CalendarIntervalKind || t.Kind == types.StructKind && len(t.Fields) == 0
	})
}

// Extension names the codec too, as Spark does.
func (p Format) Extension() string { return codecs[p.compression].extension + ".parquet" }
