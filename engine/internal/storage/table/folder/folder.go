// Package folder is the table format of plain files: whatever lies under a path is the table's rows,
// and folders named column=value are its partitions.
package folder

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Provider implements table.Provider.
type Provider struct{}

// Claims takes any location, and Spark's names for the formats of files.
func (Provider) Claims(_ context.Context, _ table.Host, d table.Definition) bool {
	return d.Format == "" || formats.IsSparks(d.Format)
}

// Open implements table.Provider.
func (Provider) Open(_ context.Context, host table.Host, d table.Definition) (table.Table, error) {
	return New(host, d)
}

// Infer implements table.Provider.
func (Provider) Infer(ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	t, err := New(host, d)
	if err != nil {
		return nil, err
	}
	return t, t.infer(ctx)
}

// Table is files of one format under one path.
type Table struct {
	host  table.Host
	def   table.Definition
	store store.Store

	// What follows serves FROM 'path' and read_files.
	detecting      bool
	byExtension    bool          // the format was told by the files, so those that tell none are passed over
	declared       []types.Field // the columns, if an option lists them
	checkedVersion string        // the version of the files that were last seen to fit the columns
	// currencies are, for a stream, those that its columns have had so far.
	currencies map[string]string

	// inferredFrom is kept for the first snapshot, so that the columns and the rows are of one version of the files.
	inferredFrom []listing.File
	wasRead      bool
	hasEmptyFile bool // which no listing includes
	isSampled    bool // the columns are those of only some files
}

var (
	_ table.Writable     = (*Table)(nil)
	_ table.Partitioned  = (*Table)(nil)
	_ table.Checkpointed = (*Table)(nil)
)

// New returns a table as it is defined.
func New(host table.Host, d table.Definition) (*Table, error) {
	s, err := host.Stores.Of(d.Location)
	if err != nil {
		return nil, err
	}
	for _, path := range d.Further {
		if schemeOf(path) != schemeOf(d.Location) {
			return nil, sqlerr.NotImplemented("reading %s together with %s, in another store", d.Location, path).
				WithHint("Read each by itself, and make their union.")
		}
	}
	return &Table{host: host, def: d, store: s, detecting: d.Format == ""}, nil
}

func schemeOf(path string) string {
	origin, _ := store.CutOrigin(path)
	scheme, _, _ := strings.Cut(origin, ":")
	return scheme
}

// paths returns all at which the table has files.
func (t *Table) paths() []string { return append([]string{t.def.Location}, t.def.Further...) }

// Definition implements table.Table.
func (t *Table) Definition() table.Definition { return t.def }

// Snapshot takes a path that is gone for one without rows, except where a query has just named it.
func (t *Table) Snapshot(ctx context.Context) (source.Snapshot, error) {
	if t.def.Register != nil {
		return t.registeredRows(ctx)
	}
	listed := t.inferredFrom
	isFirst := !t.wasRead
	t.inferredFrom = nil
	t.wasRead = true
	if listed == nil {
		var err error
		listed, err = t.List(ctx)
		meansNoRows := errors.Is(err, listing.ErrNotFound) && !store.IsFailure(err) && (t.def.InCatalog || !isFirst)
		if err != nil && !meansNoRows {
			return nil, err
		}
	}
	set, err := t.setOf(ctx, listed)
	if err != nil {
		return nil, err
	}
	switch {
	case !t.detecting:
	case isFirst:
		t.checkedVersion = set.Version()
		err = t.checkDeclared(set)
	default:
		err = t.checkStillFits(ctx, set, listed)
	}
	return set.Snapshot(), err
}

// SnapshotOf returns the rows of some files, each up to the size that it is listed with.
func (t *Table) SnapshotOf(ctx context.Context, files []listing.File) (source.Snapshot, error) {
	set, err := t.setOf(ctx, files)
	return set.Snapshot(), err
}

// Check implements table.Table.
func (t *Table) Check(ctx context.Context) error {
	f, err := t.format(ctx)
	if err != nil {
		return err
	}
	return t.checkTypes(f)
}

func (t *Table) checkTypes(f format.Format) error {
	if err := format.CheckHolds(t.def.Format, f, t.def.DataColumns()); err != nil {
		return err
	}
	for _, column := range t.def.PartitionColumns() {
		if column.Type.IsNested() || column.Type.Kind == types.VariantKind {
			return sqlerr.New("INVALID_PARTITION_COLUMN_DATA_TYPE",
				"The partition column `%s` cannot be %s.", column.Name, column.Type.SQL())
		}
	}
	return nil
}

func (t *Table) options() *codec.Options { return codec.NewOptions(t.def.Options) }

// format returns that of the files, once all the options have been checked.
func (t *Table) format(ctx context.Context) (format.Format, error) {
	options := t.options()
	t.selection(options)
	writingOf(options)
	settings := formats.Settings{
		Job:           t.host.Job(ctx),
		Env:           t.host.Env,
		Detecting:     t.detecting,
		Declared:      t.declared,
		GuardFormulas: t.host.GuardFormulas,
		Hive:          t.def.Hive,
		Load:          func(path string) ([]byte, error) { return t.load(ctx, path) },
	}
	adjusted := t.adjustments(options)
	adjusted.silence(settings.Job)
	settings.Rescued = adjusted.rescued
	f, err := formats.New(t.def.Format, settings, options)
	if err != nil {
		return nil, err
	}
	return f, t.checkOptions(options)
}

// load returns the content of a file that an option names.
func (t *Table) load(ctx context.Context, written string) ([]byte, error) {
	path, err := t.host.Stores.Resolve(written)
	if err != nil {
		return nil, err
	}
	s, err := t.host.Stores.Of(path)
	if err != nil {
		return nil, err
	}
	content, err := store.ReadFile(ctx, s, path)
	if err != nil {
		return nil, store.Unreadable(path, err)
	}
	return content, nil
}

// DeclaredColumns implements table.Declaring.
func (t *Table) DeclaredColumns(ctx context.Context) ([]types.Field, error) {
	f, err := t.format(ctx)
	if declaring, ok := f.(format.Declaring); ok && err == nil {
		return declaring.Declared()
	}
	return nil, err
}

// identity tells the table from those over other paths, or read in other ways.
func (t *Table) identity() string {
	d := t.def
	return fmt.Sprintf("%s %t %t %t %q %q %s %s %v", d.Format, d.Hive, t.detecting, t.detecting && t.host.GuardFormulas,
		t.paths(), d.Options, types.Struct(d.Schema...), t.host.Env.Zone, d.Missing)
}

// env returns the statement's settings, with casts in some mode.
func (t *Table) env(mode plan.Mode) plan.Env {
	env := t.host.Env
	env.Mode = mode
	return env
}
