// Package datafile writes the Parquet files of a Delta table, and describes them for its log.
package datafile

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/types"
)

// Config says what a Writer writes, and where.
type Config struct {
	Host       table.Host
	Definition *definition.Definition
	Stage      store.Draft
	// ChangeType, if set, is the column that follows the table's in the files of its change feed.
	ChangeType  *types.Field
	RowsPerFile int
	TargetSize  int64 // zero if any will do
}

// Writer makes the data files of one commit, or its files of changes. Several goroutines may write through it.
type Writer struct {
	Config
	Format       format.Format
	Partitioning *Partitioning

	ctx      context.Context
	encoders *format.Encoders
	columns  []types.Field // those that the files hold
	storedAs []types.Field // the same, under the names that the files give them
	measured [][]int       // the leaves of those that get statistics

	lock  sync.Mutex
	files []*txlog.Add
	rows  int64
}

// NewWriter returns one that must be released.
func NewWriter(ctx context.Context, c Config) *Writer {
	d := c.Definition
	w := &Writer{
		Config:       c,
		Format:       Format(ctx, c.Host, d),
		Partitioning: NewPartitioning(d, c.Host.Env),
		ctx:          ctx,
		encoders:     format.NewEncoders(c.Host.Workers, c.Host.Memory),
	}
	renamed := d.Mapping().Rename(d.Fields())
	places := make([]int, len(renamed)) // in a file, of each column
	for i, column := range d.Fields() {
		places[i] = len(w.columns)
		if !slices.Contains(d.PartitionColumns(), i) {
			w.columns = append(w.columns, column)
			w.storedAs = append(w.storedAs, renamed[i])
		}
	}

	if c.ChangeType != nil {
		w.columns = append(w.columns, *c.ChangeType)
		w.Format = Format(ctx, c.Host, d, *c.ChangeType)
		return w
	}
	for _, leaf := range d.StatsPaths() {
		w.measured = append(w.measured, slices.Concat([]int{places[leaf[0]]}, leaf[1:]))
	}
	return w
}

// Release gives back the memory of the rows that are being encoded.
func (w *Writer) Release() { w.encoders.Close() }

// NewFanout returns a writer, for one goroutine, whose rows share their files with no others. It must be released.
func (w *Writer) NewFanout() *fanout.Writer {
	layout := fanout.Layout{Partitioning: w.Definition.PartitionColumns(), Name: w.Partitioning.KeyOf, Open: w.open}
	return fanout.NewWriter(w.ctx, layout, w.Host.Workers, w.Host.Memory)
}

func (w *Writer) open(key string) format.Writer {
	files := &partitionWriter{Writer: w, values: textsOf(key)}
	if w.TargetSize == 0 {
		return files
	}
	return &sizedWriter{to: files, target: w.TargetSize}
}

// folder is where the files go, within their table's.
func (w *Writer) folder() string {
	if w.ChangeType != nil {
		return "_change_data"
	}
	return ""
}

// Written returns the files that have been closed, in the order of their names.
func (w *Writer) Written() []*txlog.Add {
	byName := func(a, b *txlog.Add) int { return strings.Compare(path.Base(a.Path), path.Base(b.Path)) }
	slices.SortFunc(w.files, byName)
	return w.files
}

// Rows returns how many those files have.
func (w *Writer) Rows() int64 { return w.rows }
