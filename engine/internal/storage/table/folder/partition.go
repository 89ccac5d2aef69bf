package folder

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/clones"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Partitions returns whatever folders the table has.
func (t *Table) Partitions(ctx context.Context, spec table.PartitionSpec) ([]table.Partition, error) {
	release, err := store.LockShared(ctx, t.store, t.def.Location)
	if err != nil {
		return nil, store.Unwritable(t.def.Location, err)
	}
	defer release()
	found, err := t.matching(ctx, spec)
	described := slice.Map(found, t.describe)
	if err != nil || t.def.Register == nil || len(found) != 1 {
		return described, err
	}
	// Only of a single partition is the location ever shown.
	named, err := t.def.Register.Named(ctx, []string{t.renamed(found[0], strings.ToLower).String()})
	for _, p := range named {
		described[0].Location = strings.TrimPrefix(p.Location, store.LocalScheme+":")
	}
	return described, err
}

// Locate implements table.Partitioned.
func (t *Table) Locate(spec table.PartitionSpec) table.Partition {
	return t.describe(t.foldersOf(spec))
}

func (t *Table) describe(p listing.Partition) table.Partition {
	return table.Partition{Name: p.String(), Location: store.Join(t.def.Location, p.String())}
}

// foldersOf returns the values that a spec fixes, as the names of folders spell them.
func (t *Table) foldersOf(spec table.PartitionSpec) (folders listing.Partition) {
	for _, column := range t.def.PartitionColumns() {
		if value, fixed := spec[column.Name]; fixed {
			folders = append(folders, folderOf(column, value, t.host.Env))
		}
	}
	return folders
}

// matching returns the partitions that agree with a spec. It takes no lock.
func (t *Table) matching(ctx context.Context, spec table.PartitionSpec) ([]listing.Partition, error) {
	found, err := t.allPartitions(ctx)
	for level, column := range t.def.PartitionColumns() {
		value, fixed := spec[column.Name]
		if !fixed {
			continue
		}
		wanted := folderOf(column, value, t.host.Env).Folder()
		found = slices.DeleteFunc(found, func(p listing.Partition) bool {
			return t.respelled(p)[level].Folder() != wanted
		})
	}
	return found, err
}

func (t *Table) allPartitions(ctx context.Context) ([]listing.Partition, error) {
	if t.def.Register == nil {
		return listing.Partitions(ctx, t.store, t.def.Location, t.def.Partitioned)
	}
	names, err := t.def.Register.Names(ctx)
	var all []listing.Partition
	for _, name := range names {
		if p := listing.ParsePartition(name); len(p) == t.def.Partitioned {
			all = append(all, t.renamed(p, strings.Clone))
		}
	}
	return all, err
}

// renamed returns a partition under the names of the table's columns, in some letter case.
func (t *Table) renamed(p listing.Partition, inCase func(string) string) (own listing.Partition) {
	for level, column := range t.def.PartitionColumns() {
		own = append(own, listing.PartitionValue{Column: inCase(column.Name), Value: p[level].Value})
	}
	return own
}

// respelled returns a partition as Matchbook would name its folders: month=1 for another program's MONTH=01.
func (t *Table) respelled(found listing.Partition) listing.Partition {
	env := t.env(plan.Try)
	own := slices.Clone(found)
	for level, column := range t.def.PartitionColumns() {
		folder := found[level]
		if !strings.EqualFold(folder.Column, column.Name) {
			continue
		}
		own[level] = listing.PartitionValue{Column: column.Name, Value: folder.Value}
		if folder.Value == nil {
			continue
		}
		value, _ := cast.Value(*folder.Value, types.String, column.Type, env) // TRY mode gives NULL for an error
		if value != nil {
			own[level] = folderOf(column, value, env)
		}
	}
	return own
}

// AddPartition makes a folder, or a link if the files are at another location.
// Dropping the partition or its table then deletes only the link.
func (t *Table) AddPartition(ctx context.Context, p table.Partition, location string) error {
	if _, isRemote := t.store.(store.Remote); isRemote && !t.def.IsFrozen {
		return sqlerr.NotImplemented("adding a partition to a table in a bucket").
			WithHint("Its partitions are the folders named column=value that have files, as soon as they have them.")
	}
	system, err := t.fileSystem()
	if err != nil {
		return err
	}
	if location == "" {
		return store.Unwritable(p.Location, system.MakeFolder(ctx, p.Location))
	}
	disk, target, err := t.linkTarget(location)
	if err != nil {
		return err
	}
	return store.Unwritable(p.Location, link(ctx, disk, target, p.Location))
}

// linkTarget returns the path that a user means by the location of a partition.
func (t *Table) linkTarget(location string) (store.Disk, string, error) {
	if err := t.def.CheckChangeable(); err != nil {
		return nil, "", err
	}
	if filepath.IsLocal(location) && !strings.ContainsAny(location, ":~") {
		location = store.Join(t.def.Location, location) // as in Spark
	}
	target, err := t.host.Stores.Resolve(location)
	if err != nil {
		return nil, "", err
	}
	disk, ok := t.store.(store.Disk)
	if !ok || !store.IsLocal(target) {
		return nil, "", sqlerr.NotImplemented("a partition with a location of its own, except on the local disk")
	}
	return disk, target, nil
}

func link(ctx context.Context, disk store.Disk, target, path string) error {
	for _, folder := range []string{target, store.Dir(path)} {
		if err := disk.MakeFolder(ctx, folder); err != nil {
			return err
		}
	}
	if disk.Same(path, target) {
		return nil
	}
	return disk.Link(target, path)
}

// RelocatePartition takes away a link or an empty folder, and never a file.
func (t *Table) RelocatePartition(ctx context.Context, p table.Partition, location string) error {
	disk, target, err := t.linkTarget(location)
	if err != nil {
		return err
	}
	if err := disk.DeleteIfEmpty(ctx, p.Location); err != nil {
		return sqlerr.NotImplemented("a new location for a partition whose folder, %s, holds files", p.Location)
	}
	return store.Unwritable(p.Location, link(ctx, disk, target, p.Location))
}

// RenamePartition implements table.Partitioned.
func (t *Table) RenamePartition(ctx context.Context, from, to table.Partition) error {
	system, err := t.fileSystem()
	if err != nil {
		return err
	}
	if err := listing.RefuseOwnedFolder(ctx, t.store, from.Location); err != nil {
		return err
	}
	if err := clones.CheckUnneeded(ctx, t.host, t.def.Location, from.Location); err != nil {
		return err
	}
	return store.Unwritable(to.Location, system.Rename(ctx, from.Location, to.Location))
}

// DropPartitions implements table.Partitioned.
func (t *Table) DropPartitions(ctx context.Context, dropped []table.Partition) error {
	names := slice.Map(dropped, func(p table.Partition) string { return p.Name })
	return t.deleteAtOnce(ctx, func() ([]string, error) { return names, nil })
}
