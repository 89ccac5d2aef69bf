package folder

import (
	"context"
	"slices"

	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
)

// isDynamic reports whether an overwrite replaces only the partitions that it has rows for.
func (t *Table) isDynamic(change table.Change) bool {
	if len(change.Partition) == t.def.Partitioned { // no value comes from the rows
		return false
	}
	mode := writingOf(t.options()).overwriteMode
	isHive := t.def.Hive || formats.IsHiveText(t.def.Format)
	return isHive || mode == "DYNAMIC" || mode == "" && t.host.DynamicOverwrite
}

// checkOverwrite refuses, before its query runs, an overwrite that would delete the query's own input.
// Spark allows that where only some partitions are replaced, and for Hive's text tables.
func (t *Table) checkOverwrite(ctx context.Context, change table.Change) error {
	isDirectory := t.def.Name == ""
	if t.isDynamic(change) || !isDirectory && formats.IsHiveText(t.def.Format) {
		return nil
	}
	if !change.ReadsItself {
		reads, err := t.readsOverwritten(ctx, change)
		if err != nil || !reads {
			return err
		}
	}
	if isDirectory {
		return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH",
			"%s cannot be overwritten by a query that reads its files.", t.def.Location).
			WithHint("Write the rows to another folder.")
	}
	return sqlerr.New("UNSUPPORTED_OVERWRITE.TABLE", "%s cannot be overwritten by a query that reads it.", t.def.Name).
		WithHint("Write the rows to another table first.")
}

// readsOverwritten reports whether a change's inputs include a file that it replaces, by whatever links.
func (t *Table) readsOverwritten(ctx context.Context, change table.Change) (bool, error) {
	release, err := store.LockShared(ctx, t.store, t.def.Location) // another kernel may be replacing them
	if err != nil {
		return false, store.Unwritable(t.def.Location, err)
	}
	defer release()

	found, err := t.matching(ctx, change.Partition)
	if err != nil {
		return false, err
	}
	deleted, err := t.contents(ctx, found)
	if err != nil || len(deleted) == 0 {
		return false, err
	}
	inputs := map[string]bool{}
	for _, input := range change.Inputs {
		if files, ok := input.(source.FileSnapshot); ok {
			for _, path := range files.Paths() {
				inputs[store.RealPath(t.store, path)] = true
			}
		}
	}
	return slices.ContainsFunc(deleted, func(name string) bool {
		return inputs[store.RealPath(t.store, store.Join(t.def.Location, name))]
	}), nil
}

// overwritten returns the files and folders that an overwrite replaces, given the partitions that it has rows for.
// The folder of a partition stays if it may hold other files, or is a link to where its new rows belong.
func (t *Table) overwritten(ctx context.Context, change table.Change, touched map[string]bool) ([]string, error) {
	if change.IsSave && !t.isDynamic(change) {
		return t.allEntries(ctx)
	}
	found, err := t.matching(ctx, change.Partition)
	if err != nil {
		return nil, err
	}
	isDynamic := t.isDynamic(change)
	isFiltered := t.selection(t.options()).filters()
	var folders []string
	var emptied []listing.Partition
	for _, p := range found {
		getsRows := touched[t.respelled(p).String()]
		if isDynamic && !getsRows {
			continue
		}
		folder, _ := t.store.Stat(ctx, store.Join(t.def.Location, p.String())) // it need not exist
		if p == nil || isFiltered || folder.IsLink && getsRows {
			emptied = append(emptied, p)
			continue
		}
		if err := t.spareWorkingFolder(p); err != nil {
			return nil, err
		}
		folders = append(folders, p.String())
	}
	contents, err := t.contents(ctx, emptied)
	return append(folders, contents...), err
}

// contents returns the names of the files that the table reads in some partitions, which are about to be deleted.
func (t *Table) contents(ctx context.Context, partitions []listing.Partition) ([]string, error) {
	lister, err := t.lister()
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		if err := t.spareWorkingFolder(p); err != nil {
			return nil, err
		}
	}
	lister.InCatalog = true
	return lister.DataFiles(ctx, t.def.Location, partitions)
}

// spareWorkingFolder refuses to empty a partition that the notebook runs in or under.
func (t *Table) spareWorkingFolder(p listing.Partition) error {
	folder := store.Join(t.def.Location, p.String())
	if disk, ok := t.store.(store.Disk); ok && disk.HoldsWorkingFolder(folder) {
		return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH",
			"%s is the working folder, or holds it, so its files are not deleted.", folder).
			WithHint("Give the rows a folder of their own.")
	}
	return nil
}
