package feed

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/source/datasource"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/internal/source/lines"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// folder reads the files that arrive at a path, and the lines that are added to them.
type folder struct {
	datasource.Source
	columns  []types.Field
	layout   textLayout
	maxFiles int64
	mode     lines.Mode
	corrupt  string // the column that is given malformed records, if the format has one
	spoolDir string

	start   Start
	read    map[string]int64 // how many bytes of each file, by its path within the folder
	listed  []files.File     // nil until the first batch
	spooled []string
}

func newFolder(d Definition, o *codec.Options) (opener, error) {
	if _, given := o.Lookup("lineSep"); given {
		return nil, sqlerr.NotImplemented("the option lineSep of a stream")
	}
	if d.Path == "" {
		return nil, invalid("A %s stream needs a folder.", d.Format).WithHint("Add OPTIONS (path 'incoming/').")
	}
	f := &folder{
		Source: datasource.Source{
			Format: d.Format, Options: maps.Clone(d.Options), Path: d.Path, Schema: d.Schema,
			Context: d.Context, Env: d.Env, Workers: d.Workers, Warn: d.Warn,
		},
		maxFiles: positive(o, math.MaxInt64, "maxFilesPerTrigger"), layout: layoutOf(d.Format, o), spoolDir: d.SpoolDir, read: map[string]int64{},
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
	if f.columns = f.Schema; d.Format == "json" || d.Format == "csv" {
		policy := lines.PolicyOf(o)
		f.mode, f.corrupt = policy.Mode, policy.Column
	}
	if f.mode == lines.Drop {
		f.dropOption("mode") // they are counted first
	}
	return f, cmp.Or(o.Err(), f.Check())
}

func (f *folder) dropOption(name string) {
	maps.DeleteFunc(f.Options, func(key, _ string) bool { return strings.EqualFold(key, name) })
}

func (f *folder) schema() []types.Field { return f.columns }
func (f *folder) origin() string        { return f.Format + " files" }
func (f *folder) Position() any         { return f.read }

func (f *folder) open(start Start) (Feed, error) {
	f.start, f.Warn = start, func(string) {} // its options were remarked on when they were checked
	_, err := f.List()
	if errors.Is(err, files.ErrNotFound) && !start.Once {
		err = nil // it may yet be made
	}
	return f, cmp.Or(err, start.resume(&f.read))
}

func (f *folder) Close() {
	for _, path := range f.spooled {
		_ = os.Remove(path) // a temporary file
	}
	f.spooled = nil
}

func (f *folder) Next(ctx context.Context) (batch Batch, err error) {
	if f.Close(); f.listed == nil || !f.start.Once {
		if f.listed, err = f.List(); err != nil {
			return Batch{Trouble: err.Error(), Ended: f.start.Once}, f.fatal(err)
		}
		slices.SortStableFunc(f.listed, func(a, b files.File) int { return a.Modified.Compare(b.Modified) })
	}
	var taken []files.File
	for _, file := range f.listed {
		name := strings.TrimPrefix(file.Path, f.Path)
		from := f.read[name]
		if file.Size < from && f.layout.grows(file) {
			from = 0 // another file has taken its name
		}
		to, err := f.layout.readable(file, from, f.start)
		switch {
		case errors.Is(err, os.ErrNotExist) || err == nil && to <= from:
			continue
		case err != nil:
			return batch, file.Unreadable(err)
		case int64(len(taken)) == f.maxFiles:
			batch.Lag++
			continue
		}
		if file = file.Head(to); from > 0 {
			if file, err = f.spool(file, from); err != nil {
				return batch, err
			}
		}
		taken, f.read[name] = append(taken, file), to
	}
	if batch.Ended = f.start.Once && batch.Lag == 0; taken == nil {
		return batch, ctx.Err()
	}
	return f.reading(taken, batch)
}

// fatal returns the error of a listing, unless it may pass: files come and go while a folder is listed.
func (f *folder) fatal(err error) error {
	if f.start.Once {
		return err
	}
	return nil
}

// spool copies what follows the first bytes of a file to a file of its own.
func (f *folder) spool(file files.File, from int64) (files.File, error) {
	_ = os.MkdirAll(f.spoolDir, 0o700) // a failure shows in the next line
	tail, err := os.CreateTemp(f.spoolDir, "matchbook-tail-")
	if err != nil {
		return file, files.Unwritable(f.spoolDir, err)
	}
	f.spooled = append(f.spooled, tail.Name())
	_, err = f.layout.copyTail(tail, file, from)
	if err = errors.Join(err, tail.Close()); err != nil {
		return file, file.Unreadable(err)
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
	if batch.Table = table; err != nil || corrupt < 0 {
		return batch, err
	}
	var malformed atomic.Int64
	batch.Malformed = malformed.Load
	batch.Table = Watched{Table: table, Column: corrupt, See: func(records *vec.Vector, n int) []int32 {
		clean := 0
		for row := range n {
			clean += vec.Bit(records.IsNull(row))
		}
		if malformed.Add(int64(n - clean)); clean == n || f.mode != lines.Drop {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(vec.Identity(n)), func(row int32) bool { return !records.IsNull(int(row)) })
	}}
	if added {
		batch.Table = without{batch.Table, corrupt}
	}
	return batch, nil
}
