package command

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// partitionSpec is a PARTITION clause: by column, the values that it fixes, boxed.
type partitionSpec map[string]any

func (r Runner) partitionSpec(t *catalog.Table, written []statement.PartitionValue) (partitionSpec, error) {
	columns, spec := t.PartitionColumns(), partitionSpec{}
	env := r.Env()
	env.Mode = plan.ANSI
	for _, w := range written {
		at := catalog.FindColumn(columns, w.Column)
		if at < 0 {
			return nil, sqlerr.New("PARTITIONS_NOT_FOUND", "%s is not partitioned by `%s`.", t.Name, w.Column).Suggesting(w.Column, catalog.ColumnNames(columns))
		}
		if w.Dynamic {
			continue
		}
		var value any
		if w.Value != nil {
			converted, err := cast.Value(*w.Value, types.String, columns[at].Type.Type, env)
			if err != nil {
				return nil, err
			}
			if value, err = fit(converted, columns[at].Type.Type); err != nil {
				return nil, err
			}
		}
		spec[columns[at].Name] = value
	}
	return spec, nil
}

// folders returns the values that a spec fixes, as the names of folders spell them.
func (r Runner) folders(t *catalog.Table, spec partitionSpec) (partition files.Partition) {
	for _, c := range t.PartitionColumns() {
		if value, fixed := spec[c.Name]; fixed {
			folder := files.PartitionValue{Column: c.Name}
			if value != nil {
				folder.Value = new(cast.Text(value, c.Type.Type, r.Env()))
			}
			partition = append(partition, folder)
		}
	}
	return partition
}

// partitions returns a table's folder, and those of its partitions that agree with a spec.
func (r Runner) partitions(t *catalog.Table, spec partitionSpec) (path string, found []files.Partition, err error) {
	if path, err = r.Catalog.Location(t); err != nil {
		return "", nil, err
	}
	if err = files.Settle(path); err != nil {
		return "", nil, err
	}
	return path, r.partitionsAt(path, t, spec), nil
}

func (r Runner) partitionsAt(path string, t *catalog.Table, spec partitionSpec) []files.Partition {
	found := files.Partitions(path, len(t.PartitionColumns()))
	for _, wanted := range r.folders(t, spec) {
		level := catalog.FindColumn(t.PartitionColumns(), wanted.Column)
		found = slices.DeleteFunc(found, func(p files.Partition) bool { return r.respelled(t, p)[level].Folder() != wanted.Folder() })
	}
	return found
}

// respelled returns a partition as Matchbook would name its folders: month=1 for another program's MONTH=01.
func (r Runner) respelled(t *catalog.Table, found files.Partition) files.Partition {
	env := r.Env()
	env.Mode = plan.Try
	own := slices.Clone(found)
	for level, c := range t.PartitionColumns() {
		folder := found[level]
		if !strings.EqualFold(folder.Column, c.Name) {
			continue
		}
		own[level] = files.PartitionValue{Column: c.Name, Value: folder.Value}
		if folder.Value == nil {
			continue
		}
		if value, _ := cast.Value(*folder.Value, types.String, c.Type.Type, env); value != nil { // TRY mode gives NULL for an error
			own[level].Value = new(cast.Text(value, c.Type.Type, env))
		}
	}
	return own
}

func folderNames(partitions []files.Partition) []string {
	names := make([]string, len(partitions))
	for i, p := range partitions {
		names[i] = p.String()
	}
	return names
}

// existingPartitions is partitions for a clause that must match at least one.
func (r Runner) existingPartitions(t *catalog.Table, written []statement.PartitionValue) ([]files.Partition, error) {
	spec, err := r.partitionSpec(t, written)
	if err != nil {
		return nil, err
	}
	_, found, err := r.partitions(t, spec)
	if err == nil && len(found) == 0 && written != nil {
		err = sqlerr.New(errNoPartition.Class, "%s has no partition %s.", t.Name, r.folders(t, spec))
	}
	return found, err
}

var errNoPartition = &sqlerr.Error{Class: "PARTITIONS_NOT_FOUND"}

// onePartition returns the folder that a clause names, which must give every partition column a value.
func (r Runner) onePartition(t *catalog.Table, written []statement.PartitionValue) (path string, exists bool, err error) {
	spec, err := r.partitionSpec(t, written)
	if err != nil {
		return "", false, err
	}
	if len(spec) != len(t.PartitionColumns()) {
		return "", false, sqlerr.New("_LEGACY_ERROR_TEMP_1232", "Give a value for each of the partition columns %q.", catalog.ColumnNames(t.PartitionColumns()))
	}
	path, found, err := r.partitions(t, spec)
	if len(found) > 0 {
		return filepath.Join(path, found[0].String()), true, err
	}
	return filepath.Join(path, r.folders(t, spec).String()), false, err
}

// checkPartition reports an error unless a clause is absent, or names one partition that exists.
func (r Runner) checkPartition(t *catalog.Table, written []statement.PartitionValue) error {
	if written == nil {
		return nil
	}
	if _, _, err := r.onePartition(t, written); err != nil {
		return err
	}
	_, err := r.existingPartitions(t, written)
	return err
}

func partitionExists(path string) error {
	return sqlerr.New("PARTITIONS_ALREADY_EXIST", "The partition at %s already exists.", path)
}

func (r Runner) addPartitions(t *catalog.Table, change statement.AddPartitions) error {
	var paths []string
	locations := map[string]string{}
	for i, written := range change.Partitions {
		path, exists, err := r.onePartition(t, written)
		if err != nil {
			return err
		}
		if exists && !change.IfNotExists {
			return partitionExists(path)
		}
		if !exists {
			paths, locations[path] = append(paths, path), change.Locations[i]
		}
	}
	return eachPath(paths, func(path string) error { return r.makePartition(t, path, locations[path]) })
}

// makePartition creates a partition's folder at path, or a link there if its files are at another location.
// Dropping the partition or its table then deletes only the link.
func (r Runner) makePartition(t *catalog.Table, path, location string) error {
	if location == "" {
		return os.MkdirAll(path, 0o777)
	}
	table, err := r.Catalog.Location(t)
	if err != nil {
		return err
	}
	if filepath.IsLocal(location) && !strings.ContainsAny(location, ":~") {
		location = filepath.Join(table, location) // as in Spark
	}
	target, err := files.Resolve(location)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(target, 0o777); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || sameFolder(path, target) {
		return err
	}
	return os.Symlink(target, path)
}

func sameFolder(a, b string) bool {
	first, _ := os.Stat(a) // what is not there is the same as nothing
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func (r Runner) relocatePartition(t *catalog.Table, change statement.SetLocation) error {
	if err := r.checkPartition(t, change.Partition); err != nil {
		return err
	}
	path, _, _ := r.onePartition(t, change.Partition) // checked above
	// This takes away a link or an empty folder, and never a file.
	if err := os.Remove(path); err != nil {
		return sqlerr.NotImplemented("a new location for a partition whose folder, %s, holds files", path)
	}
	return files.Unwritable(path, r.makePartition(t, path, change.Location))
}

func (r Runner) dropPartitions(t *catalog.Table, change statement.DropPartitions) error {
	if !t.IsManaged() {
		return sqlerr.NotImplemented("dropping a partition of an external table, whose partitions are its folders")
	}
	var folders []string
	for _, written := range change.Partitions {
		found, err := r.existingPartitions(t, written)
		if err != nil && (!change.IfExists || !errors.Is(err, errNoPartition)) {
			return err
		}
		folders = append(folders, folderNames(found)...)
	}
	return r.deleteFrom(t, func(*datasource.Source) ([]string, error) { return folders, nil })
}

// deleteFrom deletes some files and folders of a table, all at once.
func (r Runner) deleteFrom(t *catalog.Table, doomed func(*datasource.Source) ([]string, error)) error {
	source, err := r.Source(t)
	if err != nil {
		return err
	}
	draft, err := source.Draft()
	if err != nil {
		return err
	}
	defer draft.Discard()
	return draft.Commit(func() ([]string, error) { return doomed(source) })
}

func eachPath(paths []string, act func(string) error) error {
	for _, path := range paths {
		if err := act(path); err != nil {
			return files.Unwritable(path, err)
		}
	}
	return nil
}

func (r Runner) renamePartition(t *catalog.Table, change statement.RenamePartition) error {
	if err := r.checkPartition(t, change.From); err != nil {
		return err
	}
	from, _, _ := r.onePartition(t, change.From) // checked above
	to, exists, err := r.onePartition(t, change.To)
	switch {
	case err != nil:
		return err
	case exists:
		return partitionExists(to)
	}
	if err := files.RefuseOwnedFolder(from); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return files.Unwritable(to, err)
	}
	return files.Unwritable(to, os.Rename(from, to))
}

func (r Runner) truncateTable(s *statement.TruncateTable) (*Outcome, error) {
	t, err := r.storedTable(s.Table, "TRUNCATE TABLE")
	if err != nil {
		return nil, err
	}
	if !t.IsManaged() {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1266", "%s is an external table, whose files are not Matchbook's to delete.", t.Name).At(s.Table.Span)
	}
	found, err := r.existingPartitions(t, s.Partition)
	if err != nil {
		return nil, err
	}
	err = r.deleteFrom(t, func(source *datasource.Source) ([]string, error) { return source.Contents(found) })
	return confirmUnless(err, "Truncated %s", t.Name)
}

// repairTable has nothing to mend: a table's partitions are whatever folders it has.
func (r Runner) repairTable(s *statement.RepairTable) (*Outcome, error) {
	t, err := r.storedTable(s.Table, "REPAIR TABLE")
	if err != nil {
		return nil, err
	}
	if t.Storage.Partitioned == 0 {
		return nil, sqlerr.New("NOT_A_PARTITIONED_TABLE", "%s has no partitions to recover.", t.Name).At(s.Table.Span)
	}
	return confirm("The partitions of %s are current", t.Name)
}

func (r Runner) showPartitions(s *statement.ShowPartitions) (*Outcome, error) {
	t, err := r.storedTable(s.Table, "SHOW PARTITIONS")
	if err != nil {
		return nil, err
	}
	if t.Storage.Partitioned == 0 {
		return nil, sqlerr.New("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "%s is not partitioned.", t.Name).At(s.Table.Span)
	}
	spec, err := r.partitionSpec(t, s.Partition)
	if err != nil {
		return nil, err
	}
	_, found, err := r.partitions(t, spec)
	return column("partition", folderNames(found)), err
}
