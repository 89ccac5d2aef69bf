// Package inspect has the metadata tables, such as t.snapshots, with the columns that Spark gives them.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/tree"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// subject is a table, and the snapshot of it, if any, whose files are reported on.
type subject struct {
	*tree.Tree
	snapshot *metadata.Snapshot
	name     string // of the metadata table
}

var tables = map[string]func(subject) source.Snapshot{
	"snapshots": snapshots, "history": history, "refs": refs, "metadata_log_entries": metadataLog,
	"manifests": manifests, "partitions": partitions,
	"files":        filesOf(func(manifest.Content) bool { return true }),
	"data_files":   filesOf(func(c manifest.Content) bool { return c == manifest.Data }),
	"delete_files": filesOf(func(c manifest.Content) bool { return c != manifest.Data }),
}

// lacking are Spark's others.
var lacking = []string{
	"entries", "position_deletes", "changes",
	"all_files", "all_data_files", "all_delete_files", "all_manifests", "all_entries",
}

// Exists reports whether Spark has a metadata table of that name, in any letter case.
func Exists(name string) bool {
	name = strings.ToLower(name)
	return tables[name] != nil || slices.Contains(lacking, name)
}

// Open returns the metadata table of a name in lower case. It reads no file.
func Open(name string, t *tree.Tree, s *metadata.Snapshot) (source.Snapshot, error) {
	if tables[name] == nil {
		return nil, sqlerr.NotImplemented("Iceberg's metadata table %s", name)
	}
	if strings.HasSuffix(name, "files") || name == "partitions" { // which show values of the table's columns
		if _, err := t.Schema().Columns(); err != nil {
			return nil, err
		}
	}
	return tables[name](subject{t, s, name}), nil
}

// column is one of a report whose rows are Rs. Its values are boxed.
type column[R any] struct {
	name  string
	t     *types.Type
	value func(R) any
}

// report is a metadata table. A scan computes only the columns that it asks for.
type report[R any] struct {
	subject
	columns []column[R]
	rows    func() ([]R, error)
}

// listed returns a report whose rows are at hand.
func listed[R any](s subject, rows []R, columns []column[R]) source.Snapshot {
	return &report[R]{s, columns, func() ([]R, error) { return rows, nil }}
}

func (r *report[R]) Schema() []types.Field {
	return slice.Map(r.columns, func(c column[R]) types.Field { return field(c.name, c.t) })
}

func (r *report[R]) Identity() string { return fmt.Sprintf("iceberg %q %s", r.Folder(), r.name) }

func (r *report[R]) Version() string {
	var id int64
	if r.snapshot != nil {
		id = r.snapshot.ID
	}
	return fmt.Sprintf("%s\x00%s %d %d", r.MetadataPath, r.UUID, r.UpdatedMillis, id)
}

func (r *report[R]) Stats() source.Stats {
	const bytesPerValue = 16
	rows, _ := r.rows() // a scan reports what is wrong
	return source.Stats{Rows: float64(len(rows)), Bytes: float64(len(rows) * len(r.columns) * bytesPerValue)}
}

func (r *report[R]) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	rows, err := r.rows()
	if err != nil {
		return nil, err
	}
	wanted := slice.Pick(r.columns, request.Columns())
	schema := slice.Pick(r.Schema(), request.Columns())
	var batches []*vec.Batch
	for some := range slices.Chunk(rows, vec.BatchSize) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		boxed := slice.Map(some, func(row R) []any {
			return slice.Map(wanted, func(c column[R]) any { return c.value(row) })
		})
		batches = append(batches, vec.BatchOf(types.Struct(schema...).Children(), boxed))
	}

	var all source.Request
	for c := range wanted {
		all.Fields = append(all.Fields, source.Field{Column: c})
	}
	return source.NewMemory(schema, batches).Scan(ctx, all)
}

func field(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

// optional boxes a value that may be absent.
func optional[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

// text boxes one that is absent if it is empty.
func text(value string) any {
	if value == "" {
		return nil
	}
	return value
}

func list[T any](values []T) any {
	if values == nil {
		return nil
	}
	return slice.Map(values, func(value T) any { return value })
}

func instant(millis int64) any { return millis * 1000 }
