package feed

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// maxHeldFiles bounds the files of a batch that are kept open, so that they may be renamed or deleted meanwhile.
const maxHeldFiles = 256

// folder reads the files that arrive at a path, and the lines that are added to them.
type folder struct {
	datasource.Source
	columns  []types.Field
	layout   layout
	maxFiles int64
	mode     lines.Mode
	corrupt  string // the column that is given malformed records, if the format has one
	spoolDir string

	start   Start
	ledger  ledger
	unread  []*entry // of the latest listing, oldest first
	held    []io.Closer
	spooled []string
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
		Source: datasource.Source{
			Format: d.Format, Options: maps.Clone(d.Options), Path: d.Path, Schema: d.Schema, OnlyRead: true,
			Context: d.Context, Env: d.Env, Workers: d.Workers, Warn: d.Warn,
		},
		maxFiles: positive(o, math.MaxInt64, "maxFilesPerTrigger"), layout: layoutOf(d, o), spoolDir: d.SpoolDir, ledger: ledger{root: d.Path},
	}
	f.dropOption("maxFilesPerTrigger")
	if f.Schema == nil && d.Format == "text" {
		f.Schema = []types.Field{field("value", types.String)}
	}
	if f.Schema == nil {
		if err := f.Infer(); err != nil {
			return nil, err
		}
	}
	f.columns = f.Schema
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
	return f, f.Check()
}

// lackingFileOptions are those that Spark has for a stream of files, and Matchbook has not.
var lackingFileOptions = []string{
	"lineSep", "latestFirst", "fileNameOnly", "maxFileAge", "maxBytesPerTrigger", "cleanSource", "sourceArchiveDir",
	"maxCachedFiles", "discardCachedInputRatio",
}

func (f *folder) dropOption(name string) {
	maps.DeleteFunc(f.Options, func(key, _ string) bool { return strings.EqualFold(key, name) })
}

func (f *folder) schema() []types.Field { return f.columns }
func (f *folder) origin() string        { return f.Format + " files" }
func (f *folder) Position() any         { return f.ledger.bookmarks }

func (f *folder) open(start Start) (Feed, error) {
	f.start, f.Warn = start, func(string) {} // its options were remarked on when they were checked
	listed, err := f.list()
	isMigrating := start.Format == 1 && string(start.Position) != "{}" // which would forget the files that it cannot see
	if errors.Is(err, files.ErrNotFound) && !start.Once && !isMigrating {
		err = nil // it may yet be made
	}
	if err != nil {
		return nil, err
	}
	if err := f.resume(listed); err != nil {
		return nil, err
	}
	if start.Once {
		return f, f.enqueue(listed)
	}
	return f, nil
}

func (f *folder) resume(listed []files.File) error {
	if f.start.Format != 1 {
		return f.start.resume(&f.ledger.bookmarks)
	}
	var read map[string]int64
	if err := f.start.resume(&read); err != nil {
		return err
	}
	return f.ledger.migrate(read, listed, f.layout, f.start.Now())
}

// list tries again after a failure, since a file that is renamed while its folder is listed causes one.
func (f *folder) list() (listed []files.File, err error) {
	for range 3 {
		if listed, err = f.List(); err == nil {
			break
		}
	}
	return listed, err
}

// enqueue finds the listed files that have more than has been read.
func (f *folder) enqueue(listed []files.File) error {
	entries, err := f.ledger.match(listed, f.start)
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
	for _, path := range f.spooled {
		_ = os.Remove(path) // a temporary file
	}
	f.held, f.spooled = nil, nil
}

func (f *folder) Next(ctx context.Context) (Batch, error) {
	f.Close()
	if !f.start.Once {
		listed, err := f.list()
		if err != nil {
			return Batch{Trouble: err.Error()}, ctx.Err()
		}
		if err := f.enqueue(listed); err != nil {
			return Batch{}, err
		}
	}
	var taken []files.File
	for len(f.unread) > 0 && int64(len(taken)) < f.maxFiles {
		if err := ctx.Err(); err != nil {
			return Batch{}, err
		}
		e := f.unread[0]
		f.unread = f.unread[1:]
		part, err := f.take(e)
		switch {
		case err != nil && e.hasChanged(): // the next listing will tell what became of it
		case err != nil:
			return Batch{}, e.Unreadable(err)
		case part != nil:
			taken = append(taken, *part)
		}
	}
	batch := Batch{Moved: f.ledger.moved, Lag: int64(len(f.unread)), Ended: f.start.Once && len(f.unread) == 0}
	f.ledger.moved = false
	if taken == nil {
		return batch, nil
	}
	return f.reading(taken, batch)
}

// take returns, as a file, the complete records that follow an entry's bookmark, and moves that past them. It returns nil for none.
func (f *folder) take(e *entry) (*files.File, error) {
	file, from := e.File, e.bookmark.Read
	if len(f.unread) < maxHeldFiles { // the latest files are those that writers still rename
		held, closer, err := file.Hold()
		if err != nil {
			return nil, err
		}
		file, f.held = held, append(f.held, closer)
	}
	to, err := f.layout.readable(file, from, f.start)
	if err != nil || to == from {
		return nil, err
	}
	part := file.Head(to)
	if from > 0 {
		if part, err = f.spool(part, from); err != nil {
			return nil, err
		}
	}
	return &part, e.bookmark.advance(file, to)
}

// spool copies what follows the first bytes of a file to a file of its own.
func (f *folder) spool(file files.File, from int64) (files.File, error) {
	_ = os.MkdirAll(f.spoolDir, 0o700) // a failure shows in the next line
	tail, err := os.CreateTemp(f.spoolDir, "matchbook-tail-")
	if err != nil {
		return file, files.Unwritable(f.spoolDir, err)
	}
	f.spooled = append(f.spooled, tail.Name())
	err = f.layout.copyTail(tail, files.NewJob(f.Context, f.Workers, f.Warn), file, from)
	if err = errors.Join(err, tail.Close()); err != nil {
		return file, err
	}
	spooled, err := files.Stat(tail.Name())
	spooled.Partition = file.Partition
	return spooled, err
}

// reading makes files the batch's table. Malformed records are counted by a column that holds their text.
func (f *folder) reading(taken []files.File, batch Batch) (Batch, error) {
	stored, folders := f.columns, []types.Field(nil)
	for level := len(taken[0].Partition) - 1; level >= 0; level-- {
		name := taken[0].Partition[level].Column
		if last := len(stored) - 1; last > 0 && strings.EqualFold(stored[last].Name, name) {
			stored, folders = stored[:last], f.columns[last:]
		} else if len(folders) > 0 || slices.ContainsFunc(stored, func(c types.Field) bool { return strings.EqualFold(c.Name, name) }) {
			return batch, invalid("The files in %s lie in folders by `%s`.", f.Path, name).WithHint("List the columns that folders name last, in their order.")
		}
	}
	corrupt := slices.IndexFunc(stored, func(c types.Field) bool { return c.Name == f.corrupt })
	added := corrupt < 0 && f.corrupt != ""
	if added {
		corrupt, stored = len(stored), append(slices.Clip(stored), field(f.corrupt, types.String))
	}
	f.Schema, f.Partitioned = slices.Concat(stored, folders), len(folders)
	table, err := f.OpenFiles(taken)
	if err != nil {
		return batch, err
	}
	batch.Table = table
	if corrupt < 0 {
		return batch, nil
	}
	var malformed atomic.Int64
	batch.Malformed = malformed.Load
	batch.Table = Watched{Table: table, Column: corrupt, See: func(records *vec.Vector, n int) []int32 {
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
