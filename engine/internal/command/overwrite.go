package command

import (
	"path/filepath"
	"slices"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// hiveText is the format of a Hive table that Spark writes through Hive's own code.
const hiveText = "textfile"

// isDynamic reports whether an overwrite replaces only the partitions that it has rows for.
func (r Runner) isDynamic(in insertion, target *datasource.Source) bool {
	stored := in.table.Storage
	if len(in.partition) == stored.Partitioned { // no value comes from the rows
		return false
	}
	return stored.Hive || stored.Format == hiveText || target.OverwritesDynamically(r.Settings.DynamicOverwrite)
}

// overwritten returns the files and folders that an INSERT OVERWRITE replaces.
func (r Runner) overwritten(in insertion, touches func(files.Partition) bool) ([]string, error) {
	target, err := r.Source(in.table)
	if err != nil {
		return nil, err
	}
	getsRows := func(p files.Partition) bool { return touches(r.respelled(in.table, p)) }
	found := r.partitionsAt(target.Path, in.table, in.partition)
	if r.isDynamic(in, target) {
		found = slices.DeleteFunc(found, func(p files.Partition) bool { return !getsRows(p) })
	}
	return target.Removal(found, getsRows)
}

// checkOverwrite refuses, before its query runs, an overwrite that would delete the query's own input. Spark allows
// that where only some partitions are replaced, and for Hive's text tables.
func (r Runner) checkOverwrite(in insertion) error {
	target, err := r.Source(in.table)
	if err != nil {
		return err
	}
	isDirectory := in.table.Name == catalog.Name{}
	if r.isDynamic(in, target) || !isDirectory && target.Format == hiveText {
		return nil
	}
	reads := in.rows.Uses.All[catalog.Reference{Kind: catalog.TableKind, Name: in.table.Name}]
	if !reads {
		doomed, err := target.Contents(r.partitionsAt(target.Path, in.table, in.partition))
		if err != nil {
			return err
		}
		reads = readsAny(in.rows.Uses.Files(), target.Path, doomed)
	}
	switch {
	case !reads:
		return nil
	case isDirectory:
		return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "%s cannot be overwritten by a query that reads its files.", target.Path).
			WithHint("Write the rows to another folder.")
	default:
		return sqlerr.New("UNSUPPORTED_OVERWRITE.TABLE", "%s cannot be overwritten by a query that reads it.", in.table.Name).
			WithHint("Write the rows to another table first.")
	}
}

// readsAny reports whether some files include any of those that are named within a folder, by whatever links.
func readsAny(read []files.File, folder string, names []string) bool {
	if len(names) == 0 {
		return false
	}
	inputs := map[string]bool{}
	for _, f := range read {
		if path, err := filepath.EvalSymlinks(f.Path); err == nil {
			inputs[path] = true
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		path, err := filepath.EvalSymlinks(filepath.Join(folder, name))
		return err == nil && inputs[path]
	})
}
