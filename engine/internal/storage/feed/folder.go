package feed

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	foldertable "matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// maxHeldFiles bounds the files of a batch that are kept open, so that they may be renamed or deleted meanwhile.
const maxHeldFiles = 256

// folder reads the files that arrive at a path, and the lines that are added to them.
type folder struct {
	ctx        context.Context // of the query
	host       table.Host
	definition table.Definition
	columns    []types.Field
	layout     layout
	maxFiles   int64
	mode       lines.Mode
	corrupt    string // the column that is given malformed records, if the format has one
	spoolDir   string

	start  Start
	ledger ledger
	unread []*entry // of the latest listing, oldest first
	held   []io.Closer
}

func newFolder(d Definition, o *codec.Options) (opener, error) {
	for _, key := range lackingFileOptions {
		if _, given := o.Lookup(key); given {
			return nil, sqlerr.NotImplemented("the option %s of a stream", key)
		}
	}
	if d.Path == "" {
		return nil, invalid("A %s stream needs a folder.", d.Format).WithHint("Add OPTIONS (path 'incoming/').")
	}
	f := &folder{
		host: d.Host,
		definition: table.Definition{
			Format: d.Format, Options: maps.Clone(d.Options), Location: d.Path, Schema: d.Schema, ReadOnly: true,
		},
		maxFiles: positive(o, math.MaxInt64, "maxFilesPerTrigger"),
		layout:   layoutOf(d, o), spoolDir: d.SpoolDir, ledger: ledger{root: d.Path}, ctx: d.Context,
	}
	f.dropOption("maxFilesPerTrigger")
	if err := f.completeSchema(); err != nil {
		return nil, err
	}
	f.columns = f.definition.Schema
	if d.Format == "json" || d.Format == "csv" {
		policy := lines.PolicyOf(o)
		f.mode, f.corrupt = policy.Mode, policy.Column
	}
	if f.mode == lines.Drop {
		f.dropOption("mode") // they are counted first
	}
	if err := o.Err(); err != nil {
		return nil, err
	}
	files, err := foldertable.New(f.host, f.definition)
	if err != nil {
		return nil, err
	}
	return f, files.Check(f.ctx)
}

func (f *folder) completeSchema() error {
	switch {
	case f.definition.Schema != nil:
	case f.definition.Format == "text":
		f.definition.Schema = []types.Field{field("value", types.String)}
	default:
		inferred, err := foldertable.Provider{}.Infer(f.ctx, f.host, f.definition)
		if err != nil {
			return err
		}
		f.definition = inferred.Definition()
	}
	return nil
}

// lackingFileOptions are those that Spark has for a stream of files, and Matchbook has not.
var lackingFileOptions = []string{
	"lineSep", "latestFirst", "fileNameOnly", "maxFileAge", "maxBytesPerTrigger", "cleanSource", "sourceArchiveDir",
	"maxCachedFiles", "discardCachedInputRatio",
}

func (f *folder) dropOption(name string) {
	maps.DeleteFunc(f.definition.Options, func(key, _ string) bool { return strings.EqualFold(key, name) })
}

func (f *folder) schema() []types.Field { return f.columns }
func (f *folder) origin() string        { return f.definition.Format + " files" }
func (f *folder) Position() any         { return f.ledger.bookmarks }

func (f *folder) open(start Start) (Feed, error) {
	ctx := f.ctx
	f.start = start
	f.host.Warn = func(string) {} // its options were remarked on when they were checked
	listed, err := f.list(ctx)
	isMigrating := start.Format == 1 && string(start.Position) != "{}" // which would forget the files that it cannot see
	if errors.Is(err, listing.ErrNotFound) && !start.Once && !isMigrating {
		err = nil // it may yet be made
	}
	if err != nil {
		return nil, err
	}
	if err := f.resume(ctx, listed); err != nil {
		return nil, err
	}
	if start.Once {
		return f, f.enqueue(ctx, listed)
	}
	return f, nil
}

func (f *folder) resume(ctx context.Context, listed []listing.File) error {
	if f.start.Format != 1 {
		return f.start.resume(&f.ledger.bookmarks)
	}
	var read map[string]int64
	if err := f.start.resume(&read); err != nil {
		return err
	}
	return f.ledger.migrate(ctx, read, listed, f.layout, f.start.Now())
}

// list tries again after a failure, since a file that is renamed while its folder is listed causes one.
func (f *folder) list(ctx context.Context) (listed []listing.File, err error) {
	files, err := foldertable.New(f.host, f.definition)
	if err != nil {
		return nil, err
	}
	for range 3 {
		if listed, err = files.List(ctx); err == nil {
			break
		}
	}
	return listed, err
}

// enqueue finds the listed files that have more than has been read.
func (f *folder) enqueue(ctx context.Context, listed []listing.File) error {
	entries, err := f.ledger.match(ctx, listed, f.start)
	if err != nil {
		return err
	}
	f.unread = slices.DeleteFunc(entries, func(e *entry) bool { return e.Size <= e.bookmark.Read })
	slices.SortStableFunc(f.unread, func(a, b *entry) int { return a.Modified.Compare(b.Modified) })
	return nil
}

func (f *folder) Close() {
	for _, file := range f.held {
		_ = file.Close() // it was only read
	}
	f.held = nil
}

func (f *folder) Next(ctx context.Context) (Batch, error) {
	f.Close()
	if !f.start.Once {
		listed, err := f.list(ctx)
		if err != nil {
			return Batch{Trouble: err.Error()}, ctx.Err()
		}
		if err := f.enqueue(ctx, listed); err != nil {
			return Batch{}, err
		}
	}
	var taken []listing.File
	for len(f.unread) > 0 && int64(len(taken)) < f.maxFiles {
		if err := ctx.Err(); err != nil {
			return Batch{}, err
		}
		e := f.unread[0]
		f.unread = f.unread[1:]
		part, err := f.take(ctx, e)
		switch {
		case err != nil && e.hasChanged(ctx): // the next listing will tell what became of it
		case err != nil:
			return Batch{}, e.Unreadable(err)
		case part != nil:
			taken = append(taken, listing.File{File: *part, Partition: e.partition})
		}
	}
	batch := Batch{Moved: f.ledger.moved, Lag: int64(len(f.unread)), Ended: f.start.Once && len(f.unread) == 0}
	f.ledger.moved = false
	if taken == nil {
		return batch, nil
	}
	return f.reading(ctx, taken, batch)
}

// take returns, as a file, the complete records that follow an entry's bookmark, and moves that past them. It returns nil for none.
func (f *folder) take(ctx context.Context, e *entry) (*format.File, error) {
	file, from := e.File, e.bookmark.Read
	if len(f.unread) < maxHeldFiles { // the latest files are those that writers still rename
		held, closer, err := file.Hold(ctx)
		if err != nil {
			return nil, err
		}
		file, f.held = held, append(f.held, closer)
	}
	to, err := f.layout.readable(ctx, file, from, f.start)
	if err != nil || to == from {
		return nil, err
	}
	part := file.Head(to)
	if from > 0 {
		if part, err = f.spool(ctx, part, from); err != nil {
			return nil, err
		}
	}
	return &part, e.bookmark.advance(ctx, file, to)
}

// spool copies what follows the first bytes of a file to a file of its own.
func (f *folder) spool(ctx context.Context, file format.File, from int64) (format.File, error) {
	tail, err := spill.CreateNameless(f.spoolDir)
	if err != nil {
		return file, store.Unwritable(f.spoolDir, err)
	}
	f.held = append(f.held, tail)
	if err := f.layout.copyTail(tail, f.host.Job(ctx), file, from); err != nil {
		return file, err
	}
	size, err := tail.Seek(0, io.SeekCurrent)
	return format.Unstored(file.Path+" (new lines)", tail, size), err
}

// reading makes files the batch's table. Malformed records are counted by a column that holds their text.
func (f *folder) reading(ctx context.Context, taken []listing.File, batch Batch) (Batch, error) {
	stored, folders := f.columns, []types.Field(nil)
	for level := len(taken[0].Partition) - 1; level >= 0; level-- {
		name := taken[0].Partition[level].Column
		if last := len(stored) - 1; last > 0 && strings.EqualFold(stored[last].Name, name) {
			stored, folders = stored[:last], f.columns[last:]
		} else if len(folders) > 0 || slices.ContainsFunc(stored, func(c types.Field) bool { return strings.EqualFold(c.Name, name) }) {
			return batch, invalid("The files in %s lie in folders by `%s`.", f.definition.Location, name).WithHint("List the columns that folders name last, in their order.")
		}
	}
	corrupt := slices.IndexFunc(stored, func(c types.Field) bool { return c.Name == f.corrupt })
	added := corrupt < 0 && f.corrupt != ""
	if added {
		corrupt, stored = len(stored), append(slices.Clip(stored), field(f.corrupt, types.String))
	}
	definition := f.definition
	definition.Schema, definition.Partitioned = slices.Concat(stored, folders), len(folders)
	files, err := foldertable.New(f.host, definition)
	if err != nil {
		return batch, err
	}
	rows, err := files.SnapshotOf(ctx, taken)
	if err != nil {
		return batch, err
	}
	batch.Table = rows
	if corrupt < 0 {
		return batch, nil
	}
	var malformed atomic.Int64
	batch.Malformed = malformed.Load
	batch.Table = Watched{Snapshot: rows, Column: corrupt, See: func(records *vec.Vector, n int) []int32 {
		clean := 0
		for row := range n {
			clean += vec.Bit(records.IsNull(row))
		}
		malformed.Add(int64(n - clean))
		if clean == n || f.mode != lines.Drop {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(vec.Identity(n)), func(row int32) bool { return !records.IsNull(int(row)) })
	}}
	if added {
		batch.Table = without{batch.Table, corrupt}
	}
	return batch, nil
}
