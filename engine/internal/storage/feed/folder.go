package feed

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"matchbook/engine/internal/data/spill"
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
	host       table.Host
	definition table.Definition
	columns    []types.Field
	layout     layout
	maxFiles   int64
	mode       lines.Mode
	corrupt    string // the column that is given malformed records, if the format has one
	spoolDir   string

	start  Start
	log    fileLog
	unread []*entry // of the latest listing, oldest first
	held   []io.Closer
}

func newFolder(ctx context.Context, d Definition, o *codec.Options) (opener, error) {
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
			Format:   d.Format,
			Options:  maps.Clone(d.Options),
			Location: d.Path,
			Schema:   d.Schema,
			ReadOnly: true,
		},
		maxFiles: positiveOption(o, math.MaxInt64, "maxFilesPerTrigger"),
		layout:   layoutOf(d, o),
		spoolDir: d.SpoolDir,
		log:      fileLog{root: d.Path},
	}
	f.dropOption("maxFilesPerTrigger")
	if err := f.completeSchema(ctx); err != nil {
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
	return f, files.Check(ctx)
}

func (f *folder) completeSchema(ctx context.Context) error {
	switch {
	case f.definition.Schema != nil:
	case f.definition.Format == "text":
		f.definition.Schema = []types.Field{field("value", types.String)}
	default:
		inferred, err := foldertable.Provider{}.Infer(ctx, f.host, f.definition)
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
func (f *folder) Position() any         { return f.log.offsets }

func (f *folder) open(ctx context.Context, start Start) (Feed, error) {
	f.start = start
	f.host.Warn = func(string) {} // its options were remarked on when they were checked

	listed, err := f.list(ctx)
	// A migration would forget the files that it cannot see.
	isMigrating := start.Version == 1 && string(start.Position) != "{}"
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
	if f.start.Version != 1 {
		return f.start.resume(&f.log.offsets)
	}
	var read map[string]int64
	if err := f.start.resume(&read); err != nil {
		return err
	}
	return f.log.migrate(ctx, read, listed, f.layout, f.start.Now())
}

// list tries again after a failure, since a file that is renamed while its folder is listed causes one.
func (f *folder) list(ctx context.Context) (listed []listing.File, err error) {
	files, err := foldertable.New(f.host, f.definition)
	if err != nil {
		return nil, err
	}
	for range 3 {
		listed, err = files.List(ctx)
		if err == nil {
			break
		}
	}
	return listed, err
}

// enqueue finds the listed files that have more than has been read.
func (f *folder) enqueue(ctx context.Context, listed []listing.File) error {
	entries, err := f.log.match(ctx, listed, f.start)
	if err != nil {
		return err
	}
	f.unread = slices.DeleteFunc(entries, func(e *entry) bool { return e.Size <= e.offset.Read })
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
			return Batch{Outage: err.Error()}, ctx.Err()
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

	batch := Batch{Moved: f.log.moved, Lag: int64(len(f.unread)), Ended: f.start.Once && len(f.unread) == 0}
	f.log.moved = false
	if taken == nil {
		return batch, nil
	}
	return f.withRows(ctx, batch, taken)
}

// take returns, as a file, the complete records that follow an entry's offset, and moves that past them.
// It returns nil for none.
func (f *folder) take(ctx context.Context, e *entry) (*format.File, error) {
	file, from := e.File, e.offset.Read
	if len(f.unread) < maxHeldFiles { // the latest files are those that writers still rename
		held, closer, err := file.Hold(ctx)
		if err != nil {
			return nil, err
		}
		file = held
		f.held = append(f.held, closer)
	}

	to, err := f.layout.readable(ctx, file, from, f.start)
	if err != nil || to == from {
		return nil, err
	}
	part := file.Head(to)
	if from > 0 {
		part, err = f.spool(ctx, part, from)
		if err != nil {
			return nil, err
		}
	}
	return &part, e.offset.advance(ctx, file, to)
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
