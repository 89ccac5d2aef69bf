package folder

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
)

// writing is the options, common to all formats, that say how rows are written.
type writing struct {
	rowsPerFile   int
	overwriteMode string // empty if the session's applies
	marksSuccess  bool   // of a save
}

func writingOf(o *codec.Options) writing {
	w := writing{overwriteMode: o.Choice("partitionOverwriteMode", "", "STATIC", "DYNAMIC")}
	w.marksSuccess = o.Flag(true, "mapreduce.fileoutputcommitter.marksuccessfuljobs")
	written := o.Text("0", "maxRecordsPerFile")
	rows, err := strconv.Atoi(written)
	if err != nil {
		o.Refuse("maxRecordsPerFile", written, "a whole number")
	}
	w.rowsPerFile = rows
	if rows <= 0 {
		w.rowsPerFile = math.MaxInt
	}
	return w
}

// Sink implements table.Writable.
func (t *Table) Sink(ctx context.Context, change table.Change) (source.Sink, error) {
	if err := t.checkAtomic(ctx, change); err != nil {
		return nil, err
	}
	if change.Overwrite && !change.IsSave { // which may replace its own input, since that goes only at the commit
		if err := t.checkOverwrite(ctx, change); err != nil {
			return nil, err
		}
	}
	return sink{t, change}, nil
}

type sink struct {
	table  *Table
	change table.Change
}

// Operation has the names of Spark's plans.
func (s sink) Operation() string {
	switch {
	case !s.change.Overwrite:
		return "AppendData"
	case s.table.isDynamic(s.change):
		return "OverwritePartitionsDynamic"
	default:
		return "OverwriteByExpression"
	}
}

func (s sink) Begin(ctx context.Context) (source.Transaction, error) {
	tx, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	return tx, nil
}

func (s sink) begin(ctx context.Context) (*transaction, error) {
	t, spec := s.table, s.change.Partition
	tx, err := t.begin(ctx)
	if err != nil {
		return nil, err
	}
	tx.isSave = s.change.IsSave
	tx.marksSuccess = tx.isSave && writingOf(t.options()).marksSuccess
	if len(spec) > 0 && len(spec) == t.def.Partitioned {
		tx.named = t.foldersOf(spec).String()
	}
	if s.change.Overwrite {
		tx.replaced = func() ([]string, error) { return t.overwritten(ctx, s.change, tx.writer.Touched()) }
	}
	if s.change.IfAbsent {
		tx.replaced = func() ([]string, error) { return nil, t.checkUnclaimed(ctx) }
	}
	return tx, nil
}

// checkWritable reports an error unless new files would be as the options say, and be read with the old ones.
func (t *Table) checkWritable(ctx context.Context, f format.Format) error {
	if err := t.def.CheckChangeable(); err != nil {
		return err
	}
	if err := t.checkTypes(f); err != nil {
		return err
	}
	options := t.options()
	for _, key := range options.Unread() {
		if lacksForWriting(key) {
			return sqlerr.NotImplemented("writing with the option %s", key)
		}
	}
	picked := t.selection(options)
	if picked.base != "" {
		return sqlerr.NotImplemented("writing to a table that has the option basePath")
	}
	sample := format.File{Entry: store.Entry{Path: newFileName(f), Modified: time.Now()}}
	if !picked.admits(sample) {
		return sqlerr.NotImplemented(
			"writing to a table whose options would pass over a new file such as %s", sample.Path)
	}
	return t.checkFolder(ctx)
}

func (t *Table) checkFolder(ctx context.Context) error {
	path := t.def.Location
	if listing.IsGlob(ctx, t.store, path) {
		return store.Unwritable(path, errors.New("it is a glob, and rows can only be written to a folder"))
	}
	if !t.def.InCatalog && t.def.Partitioned > 0 {
		listed, _ := t.List(ctx) // reading says what is wrong with them
		if len(listed) > 0 && !strings.HasPrefix(listed[0].Path, store.Join(path, listed[0].Partition.String())) {
			return sqlerr.NotImplemented("writing to %s, whose partitions lie in a folder further down", path)
		}
	}
	return listing.RefuseOwnedFolder(ctx, t.store, path)
}

// Truncate implements table.Writable.
func (t *Table) Truncate(ctx context.Context, spec table.PartitionSpec) error {
	return t.deleteAtOnce(ctx, func() ([]string, error) {
		found, err := t.matching(ctx, spec)
		if err != nil {
			return nil, err
		}
		return t.contents(ctx, found)
	})
}

// deleteAtOnce deletes the files and folders that deleted names, all or none.
func (t *Table) deleteAtOnce(ctx context.Context, deleted func() ([]string, error)) error {
	tx, err := t.begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Close()
	tx.replaced = deleted
	return tx.Commit()
}
