package folder

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format/united"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// setOf returns the files of one listing, with the values that their folders name.
func (t *Table) setOf(ctx context.Context, listed []listing.File) (set fileset.Set, err error) {
	f, err := t.format(ctx)
	if err != nil {
		return set, err
	}
	if t.isSampled {
		f = united.Sampled{Format: f, Job: t.host.Job(ctx), Columns: t.def.Schema, IsStrict: t.detecting}
	}
	var files []*fileset.File
	var previous listing.Partition
	var values []any
	for _, file := range listed {
		if t.def.Partitioned > 0 && file.Partition == nil {
			continue // as in Spark, a file beside the partitions' folders is in none
		}
		if values == nil || !slices.Equal(file.Partition, previous) {
			previous = file.Partition
			values, err = t.partitionValues(file)
			if err != nil {
				return set, err
			}
		}
		files = append(files, &fileset.File{File: file.File, Partition: values})
	}

	if t.def.LargestFirst && t.def.Partitioned == 0 {
		slices.SortStableFunc(files, func(a, b *fileset.File) int { return cmp.Compare(b.Size, a.Size) })
	}
	return fileset.Set{
		Name:         cmp.Or(t.def.Name, t.def.Written, t.def.Location),
		Identity:     t.identity(),
		Version:      func() string { return versionOf(files) },
		Columns:      t.def.Schema,
		Partitioning: t.partitioning(),
		Missing:      t.def.Missing,
		Format:       f,
		Job:          t.host.Job(ctx),
		Files:        files,
		SkipsMissing: t.selection(t.options()).skipsMissing,
		CorrectStats: t.def.CorrectStats,
	}, nil
}

// versionOf lists files with their own versions, one on a line.
func versionOf(files []*fileset.File) string {
	return strings.Join(slice.Map(files, func(f *fileset.File) string { return f.Identity() }), "\n")
}

// partitioning returns the positions of the partition columns.
func (t *Table) partitioning() (columns []int) {
	for c := len(t.def.DataColumns()); c < len(t.def.Schema); c++ {
		columns = append(columns, c)
	}
	return columns
}

func (t *Table) partitionValues(f listing.File) ([]any, error) {
	columns := t.def.PartitionColumns()
	if err := f.CheckPartition(slice.Map(columns, func(c types.Field) string { return c.Name })); err != nil {
		return nil, err
	}
	env := t.env(t.host.Env.SessionMode())
	if t.detecting {
		env.Mode = plan.ANSI
	}
	values := make([]any, len(columns))
	for i, column := range columns {
		text := f.Partition[i].Value
		if text == nil {
			continue
		}
		value, err := cast.Value(*text, types.String, column.Type, env)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	return values, nil
}
