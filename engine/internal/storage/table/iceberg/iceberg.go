// Package iceberg reads the table format of Apache Iceberg: data files, and a tree of metadata that says which count.
package iceberg

import (
	"cmp"
	"context"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/iceberg/inspect"
	"matchbook/engine/internal/storage/table/iceberg/tree"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// FormatName follows USING.
const FormatName = "iceberg"

// Provider implements table.Provider. A Location is a table's folder, or one of its metadata files.
type Provider struct{}

// KeepsLog implements table.VersionedProvider.
func (Provider) KeepsLog() {}

// IsSelector implements table.Selecting.
func (Provider) IsSelector(suffix string) bool { return isSelector(suffix) }

// Claims takes a metadata file, or a folder that has some, unless another format is asked for.
func (Provider) Claims(ctx context.Context, host table.Host, d table.Definition) bool {
	if d.Format != "" {
		return d.Format == FormatName
	}
	if asked, isAsked := codec.NewOptions(d.Options).Lookup("format"); isAsked {
		return strings.EqualFold(asked, FormatName)
	}
	path, _ := cutSelector(d.Location)
	s, err := host.Stores.Of(path)
	if err != nil {
		return false
	}
	if IsMetadataFile(store.Base(path)) {
		return store.Base(store.Dir(path)) == tree.MetadataFolder
	}
	isTable, _ := IsTable(ctx, s, path) // whoever takes the path reports what is wrong with it
	return isTable
}

// Open implements table.Provider. Whatever columns are declared, those of the metadata count.
func (Provider) Open(_ context.Context, host table.Host, d table.Definition) (table.Table, error) {
	return open(host, d)
}

// Infer implements table.Provider.
func (Provider) Infer(ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	if d.Schema != nil && !d.InCatalog {
		return nil, sqlerr.NotImplemented("declaring the columns of an Iceberg table").
			WithHint("Leave out the list of columns.")
	}
	t, err := open(host, d)
	if err != nil {
		return nil, err
	}
	_, rows, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	t.def.Schema = rows.Schema()
	return t, nil
}

// Table is an Iceberg table, as one statement sees it.
type Table struct {
	host      table.Host
	def       table.Definition
	path      string // the Location, without a selector
	selection selection

	root  *tree.Root    // nil until it is loaded, or if there is no table
	shown []types.Field // the columns of the first snapshot
}

var _ table.Versioned = (*Table)(nil)

func open(host table.Host, d table.Definition) (_ *Table, err error) {
	d.Format = FormatName
	d.Partitioned = 0
	t := &Table{host: host, def: d, path: d.Location}
	selector := d.Selector
	if selector == "" {
		t.path, selector = cutSelector(d.Location)
	}
	t.selection, err = selectionOf(selector, d.Options, host.Env)
	return t, err
}

// Definition implements table.Table.
func (t *Table) Definition() table.Definition { return t.def }

// Check implements table.Table. The options were checked when it was opened.
func (t *Table) Check(context.Context) error { return nil }

// load settles which metadata file the statement sees.
func (t *Table) load(ctx context.Context) (err error) {
	if t.root != nil {
		return nil
	}
	handout := cmp.Or(t.def.Handout, new(table.Handout))
	isStale := handout.Metadata == nil || t.shown != nil
	if handout.IsServed() && isStale {
		handout, err = handout.Renew(ctx)
		if err != nil {
			return err
		}
	}

	stores := tree.Stores{"": t.host.Stores}
	for prefix, settings := range handout.Settings {
		stores[prefix] = t.host.Stores.With(settings)
	}
	if handout.Metadata != nil {
		t.root, err = tree.RootOf(handout.Metadata, handout.MetadataPath, stores)
	} else {
		t.root, err = findRoot(ctx, t.path, stores)
	}
	return err
}

// Snapshot implements table.Table. A streaming query that joins the table asks again, and gets what has come since.
func (t *Table) Snapshot(ctx context.Context) (source.Snapshot, error) {
	if t.shown != nil {
		t.root = nil
	}
	_, rows, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	if t.shown != nil && !types.Struct(t.shown...).Equal(types.Struct(rows.Schema()...)) {
		return nil, sqlerr.New("INCOMPATIBLE_TABLE_CHANGE_AFTER_ANALYSIS.COLUMNS_MISMATCH",
			"The columns of %s have changed since the query began.", t.name()).WithHint("Start the query again.")
	}
	t.shown = rows.Schema()
	return rows, nil
}

// rows returns what the statement has selected of the table. It reads no manifest.
func (t *Table) rows(ctx context.Context) (v version, rows source.Snapshot, err error) {
	if err := t.load(ctx); err != nil {
		return v, nil, err
	}
	if t.root == nil {
		return v, nil, t.notFound(ctx)
	}
	v, err = t.selection.version(&tree.Tree{Root: t.root, Name: t.name(), Host: t.host, Job: t.host.Job(ctx)})
	switch {
	case err != nil:
	case t.selection.metadataTable != "":
		rows, err = inspect.Open(t.selection.metadataTable, v.Tree, v.snapshot)
	default:
		rows, err = newSnapshot(v, t.selection, t.def)
	}
	return v, rows, err
}

// name is for messages.
func (t *Table) name() string { return cmp.Or(t.def.Name, t.def.Written, t.def.Location) }

func (t *Table) notFound(ctx context.Context) error {
	s, err := t.host.Stores.Of(t.path)
	if err == nil && t.def.Handout == nil && store.IsAbsent(ctx, s, t.path) {
		return sqlerr.New("PATH_NOT_FOUND", "There is nothing at %s.", t.path)
	}
	return sqlerr.New("ICEBERG_TABLE_NOT_FOUND", "%s is not an Iceberg table: it has no metadata files.", t.path).
		WithHint("Name the folder that holds the folder %s, or one file in that.", tree.MetadataFolder)
}
