package delta

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/stats"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/types"
)

// usualFileSize is where a file ends, unless the table says otherwise.
const usualFileSize = 128 << 20

// changeFolder holds the files of the change feed.
const changeFolder = "_change_data"

// fileWriter makes the data files of one commit, or its files of changes. Several goroutines may write through it.
type fileWriter struct {
	ctx        context.Context
	table      *Table
	stage      store.Stage
	encoders   *format.Encoders
	format     format.Format
	partitions *partitioning
	layout     fanout.Layout

	folder      string
	columns     []types.Field // those that the files hold
	storedAs    []types.Field // the same, under the names that the files give them
	measured    [][]int       // the leaves of those that get statistics
	bytesInFile int64

	lock  sync.Mutex
	files []*txlog.Add
	rows  int64
}

// newFileWriter returns one for rows of a definition, which may have further columns. Its encoders must be closed.
func (tx *transaction) newFileWriter(d *definition.Definition, folder string, further ...types.Field) *fileWriter {
	w := &fileWriter{
		ctx:         tx.ctx,
		table:       tx.table,
		stage:       tx.stage,
		encoders:    format.NewEncoders(tx.table.host.Workers, tx.table.host.Memory),
		format:      tx.table.parquet(tx.ctx, d, further...),
		partitions:  tx.table.partitioningOf(d),
		folder:      folder,
		bytesInFile: cmp.Or(d.Settings.TargetFileSize, usualFileSize),
	}
	w.layout = fanout.Layout{Partitioning: d.PartitionColumns(), Name: w.partitions.keyOf, Open: w.open}

	renamed := d.Mapping().Rename(d.Fields())
	places := make([]int, len(renamed)) // in a file, of each column
	for c, column := range d.Fields() {
		places[c] = len(w.columns)
		if !slices.Contains(d.PartitionColumns(), c) {
			w.columns = append(w.columns, column)
			w.storedAs = append(w.storedAs, renamed[c])
		}
	}
	w.columns = append(w.columns, further...)
	if folder != changeFolder {
		for _, leaf := range d.StatsPaths() {
			w.measured = append(w.measured, slices.Concat([]int{places[leaf[0]]}, leaf[1:]))
		}
	}
	return w
}

// newFanout returns a writer, for one goroutine, whose rows share their files with no others. It must be released.
func (w *fileWriter) newFanout() *fanout.Writer {
	return fanout.NewWriter(w.ctx, w.layout, w.table.host.Workers, w.table.host.Memory)
}

func (w *fileWriter) open(key string) format.Writer {
	return &partitionWriter{fileWriter: w, values: textsOf(key)}
}

// written returns the files that have been closed, in the order of their names.
func (w *fileWriter) written() []*txlog.Add {
	slices.SortFunc(w.files, func(a, b *txlog.Add) int { return strings.Compare(path.Base(a.Path), path.Base(b.Path)) })
	return w.files
}

// partitionWriter writes the files of one partition, one after another.
type partitionWriter struct {
	*fileWriter
	values []string

	add       *txlog.Add // nil between files
	file      countingFile
	encoder   format.Writer
	collector *stats.Collector
	rowCount  int
}

func (p *partitionWriter) Write(b *vec.Batch) error {
	for from := 0; from < b.Len; {
		if err := p.makeRoom(); err != nil {
			return err
		}
		n := min(b.Len-from, p.table.options.rowsPerFile-p.rowCount)
		if err := p.encoder.Write(new(vec.Batch).Slice(b, from, from+n)); err != nil {
			return err
		}
		p.rowCount += n
		from += n
	}
	return nil
}

func (p *partitionWriter) makeRoom() error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	if p.add != nil && p.rowCount < p.table.options.rowsPerFile && p.file.size < p.bytesInFile {
		return nil
	}
	if err := p.Close(); err != nil {
		return err
	}
	return p.begin()
}

func (p *partitionWriter) begin() error {
	logged, folder, err := p.partitions.locate(p.values)
	if err != nil {
		return err
	}
	// Names sort by time, so that rows are read in the order of their arrival.
	name := fmt.Sprintf("part-%019d-%s%s", time.Now().UnixNano(), uuid.NewString(), p.format.Extension())
	name = path.Join(p.folder, folder, name)
	file, err := p.stage.Create(name)
	if err != nil {
		return err
	}
	p.file = countingFile{WriteCloser: file}
	encoder, err := p.format.NewWriter(&p.file, p.columns)
	if err != nil {
		return err
	}

	p.add = &txlog.Add{Path: txlog.URIOf(name), PartitionValues: logged, DataChange: true}
	p.collector = stats.NewCollector(p.storedAs, p.measured)
	p.encoder = p.encoders.Parallel(measuringWriter{encoder.(format.BlockWriter), p.collector})
	p.rowCount = 0
	return nil
}

func (p *partitionWriter) Close() (err error) {
	add := p.add
	if add == nil {
		return nil
	}
	p.add = nil
	if err := p.encoder.Close(); err != nil {
		return err
	}
	if err := p.file.Close(); err != nil {
		return err
	}
	add.Size = p.file.size
	add.ModificationTime = time.Now().UnixMilli()
	add.Stats, err = p.collector.JSON()

	p.lock.Lock()
	defer p.lock.Unlock()
	p.files = append(p.files, add)
	p.rows += int64(p.rowCount)
	return err
}

// measuringWriter has the workers that encode a file's blocks measure them too.
type measuringWriter struct {
	format.BlockWriter
	collector *stats.Collector
}

func (w measuringWriter) Encode(rows *vec.Batch) (format.Block, error) {
	w.collector.Add(rows)
	return w.BlockWriter.Encode(rows)
}

type countingFile struct {
	io.WriteCloser
	size int64
}

func (f *countingFile) Write(content []byte) (int, error) {
	f.size += int64(len(content))
	return f.WriteCloser.Write(content)
}
