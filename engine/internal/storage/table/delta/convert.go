package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/stats"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fanout"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
)

var firstCommit = path.Join(txlog.FolderName, fmt.Sprintf("%020d.json", 0))

// LogPath implements table.Maintained.
func (t *Table) LogPath() string { return store.Join(t.def.Location, txlog.FolderName) }

// conversion is the first commit of a table whose files are already there.
type conversion struct {
	adoption
	plain   fileset.Set
	content []byte // of the commit
}

// Convert implements table.Maintained.
func (t *Table) Convert(ctx context.Context, plain table.Plain) (_ table.Pending, err error) {
	if err := t.load(ctx); err != nil {
		return nil, err
	}
	t.pending, err = plainDefinition(plain)
	if err != nil {
		return nil, err
	}
	tx, err := t.begin(ctx, commit{operation: "CONVERT"})
	if err != nil {
		return nil, err
	}
	c := &conversion{adoption: adoption{transaction: tx}, plain: fileset.SetOf(plain.Rows)}
	if err := c.stageLog(plain); err != nil {
		tx.Close()
		return nil, tx.unwritable(err)
	}
	return c, nil
}

func plainDefinition(plain table.Plain) (*definition.Definition, error) {
	d, err := definition.New(plain.Metadata, nil)
	if err == nil && d.Mapping() != nil {
		return nil, sqlerr.NotImplemented("column mapping among the properties of a Parquet table").
			WithHint("Unset that property, and set it again on the Delta table.")
	}
	return d, err
}

// stageLog puts the log in the stage, so that it enters the folder together with any files that are written anew.
func (c *conversion) stageLog(plain table.Plain) error {
	t := c.table
	if err := c.checkFolder(); err != nil {
		return err
	}
	_, isStaged := c.stage.(store.Stage)
	if !isStaged && len(c.plain.Missing) > 0 { // old files would be written anew, and be seen twice until the commit
		return sqlerr.NotImplemented("converting a table in a bucket that gained a column with a default").
			WithHint("Copy it with CREATE TABLE ... USING delta AS SELECT.")
	}
	files, err := c.describePlain(plain)
	if err != nil {
		return err
	}
	t.relativize(files)
	c.exchanged = t.exchange(&c.commit, append(files, c.data.Written()...))
	c.metrics["numConvertedFiles"] = int64(len(c.plain.Files))
	c.parameters = map[string]string{
		"numFiles":      fmt.Sprint(len(c.plain.Files)),
		"partitionedBy": spellJSON(t.pending.Metadata.PartitionColumns),
		"collectStats":  fmt.Sprint(!plain.NoStatistics),
		"sourceFormat":  "parquet",
	}
	if plain.Name != "" {
		c.parameters["catalogTable"] = plain.Name
	}

	actions, err := t.actionsOf(&c.commit, t.log)
	if err != nil {
		return err
	}
	c.content, err = txlog.Encode(actions)
	if err != nil || !isStaged {
		return err
	}
	return c.stageFile(firstCommit, bytes.NewReader(c.content))
}

func (c *conversion) Commit() error {
	if stage, ok := c.stage.(store.Stage); ok {
		return c.unwritable(stage.Commit(c.ctx, func() ([]string, error) { return nil, c.checkFolder() }))
	}
	if err := c.checkFolder(); err != nil {
		return c.unwritable(err)
	}
	t := c.table
	err := store.WriteFile(c.ctx, t.store, store.Join(t.def.Location, firstCommit), store.IfAbsent, c.content)
	if errors.Is(err, fs.ErrExist) {
		return t.conflict("DELTA_PROTOCOL_CHANGED", "converted it")
	}
	return c.unwritable(err)
}

// checkFolder reports an error unless the folder holds the table's files as they were listed, and nothing else that
// would be lost. It takes no lock.
func (c *conversion) checkFolder() error {
	t := c.table
	log, err := t.log.Again()
	if err != nil {
		return err
	}
	if log.Latest() != txlog.NoVersion {
		return t.conflict("DELTA_PROTOCOL_CHANGED", "converted it")
	}
	found := map[string]store.Entry{}
	if err := c.walk(t.def.Location, found); err != nil {
		return err
	}
	for _, file := range c.plain.Files {
		if found[file.Path].Version != file.Version {
			return t.conflict("DELTA_CONCURRENT_WRITE", "changed its files")
		}
		delete(found, file.Path)
	}
	// Where a streaming query of Spark's lists the files, the others are those of batches that failed.
	if len(found) == 0 || store.Exists(c.ctx, t.store, store.Join(t.def.Location, "_spark_metadata")) {
		return nil
	}
	return sqlerr.New("DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME",
		"The file %s was not read as a part of %s, so VACUUM would delete it.",
		slices.Min(slices.Collect(maps.Keys(found))), t.name()).
		WithHint("Move it away. If it has only just been written, run the statement again.")
}

// walk gathers the files that are neither hidden nor empty.
func (c *conversion) walk(folder string, found map[string]store.Entry) error {
	entries, err := c.table.store.List(c.ctx, folder)
	if err != nil {
		return store.Unreadable(folder, err)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "_stream-") && strings.HasSuffix(name, ".json"):
			return sqlerr.NotImplemented("converting a table that holds the checkpoint of a streaming query").
				WithHint("The query could not go on from it. If it has ended for good, delete %s.", entry.Path)
		case listing.IsHidden(name):
		case entry.IsFolder:
			if err := c.walk(entry.Path, found); err != nil {
				return err
			}
		case entry.Size > 0:
			found[entry.Path] = entry
		}
	}
	return nil
}

// describePlain returns actions, with absolute paths, for the files of a plain table. Delta reads a column that a file
// lacks as NULL, so a file in which it has another value is left out, and its rows are written anew.
func (a *adoption) describePlain(plain table.Plain) ([]*txlog.Add, error) {
	whole := fileset.SetOf(plain.Rows)
	files := make([]*txlog.Add, len(whole.Files))
	tasks := make([]func() error, len(whole.Files))
	for i := range whole.Files {
		one := whole
		one.Files = whole.Files[i : i+1]
		tasks[i] = func() (err error) {
			files[i], err = a.describeFile(one, !plain.NoStatistics)
			return err
		}
	}
	err := fanout.Run(a.ctx, a.table.host.Workers, tasks)
	return slices.DeleteFunc(files, func(file *txlog.Add) bool { return file == nil }), err
}

// describeFile takes a set of one file, and returns nil if it has written that anew.
func (a *adoption) describeFile(one fileset.Set, measures bool) (*txlog.Add, error) {
	held, err := one.Holds()
	if err != nil {
		return nil, err
	}
	for c, column := range one.Columns {
		if !held[c] && one.Missing[column.Name] != nil {
			return nil, a.rewrite(one)
		}
	}

	file := one.Files[0]
	add := &txlog.Add{Path: txlog.URIOf(file.Path), Size: file.Size, ModificationTime: file.Modified.UnixMilli()}
	add.PartitionValues, err = a.data.Partitioning.Logged(file.Partition)
	if !measures || err != nil {
		return add, err
	}
	collector := stats.NewCollector(one.Columns, a.table.definition().StatsPaths())
	err = one.Each(a.table.host.Memory, func(b *vec.Batch) error {
		collector.Add(b)
		return nil
	})
	if err != nil {
		return nil, err
	}
	add.Stats, err = collector.JSON()
	return add, err
}

func (a *adoption) rewrite(set fileset.Set) error {
	to := a.data.NewFanout()
	defer to.Release()
	if err := set.Each(a.table.host.Memory, to.Write); err != nil {
		return err
	}
	return to.Flush()
}
