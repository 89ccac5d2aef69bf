// Package delta is the table format of Delta Lake: Parquet files, and a log that says which of them count.
package delta

import (
	"context"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/datafile"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// FormatName follows USING.
const FormatName = "delta"

// Provider implements table.Provider.
type Provider struct{}

// KeepsLog implements table.VersionedProvider.
func (Provider) KeepsLog() {}

// Claims takes a folder that has a log, unless another format is asked for.
func (Provider) Claims(ctx context.Context, host table.Host, d table.Definition) bool {
	if d.Format != "" {
		return d.Format == FormatName
	}
	if asked, isAsked := codec.NewOptions(d.Options).Lookup("format"); isAsked {
		return strings.EqualFold(asked, FormatName)
	}
	s, err := host.Stores.Of(d.Location)
	return err == nil && store.HasFolder(ctx, s, store.Join(d.Location, txlog.FolderName))
}

// Open implements table.Provider. Whatever columns are declared, those of the log count.
func (Provider) Open(_ context.Context, host table.Host, d table.Definition) (table.Table, error) {
	return open(host, d)
}

// Infer implements table.Provider.
func (Provider) Infer(ctx context.Context, host table.Host, d table.Definition) (table.Table, error) {
	if d.Schema != nil && !d.InCatalog {
		return nil, sqlerr.New("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table's log has its columns.").
			WithHint("Leave out the list of columns.")
	}
	t, err := open(host, withSuffixAsOption(ctx, host, d))
	if err != nil {
		return nil, err
	}
	if err := t.loadExisting(ctx); err != nil {
		return nil, err
	}
	t.def.Schema = t.state.Definition.Fields()
	return t, nil
}

// Table is a Delta table, as one statement sees it.
type Table struct {
	host    table.Host
	def     table.Definition
	store   store.Store
	options options

	// These are set by load.
	log   *txlog.Log
	state *txlog.State // nil if there is no table yet

	pending  *definition.Definition // what the next write is to commit, if Define or Evolve has changed it
	replaces bool                   // that is a new table, in the place of any that is there
	reads    *readSet               // nil until a write is planned
	shown    *definition.Definition // that of the first snapshot

	streaming streaming
}

var _ table.Transactional = (*Table)(nil)

func open(host table.Host, d table.Definition) (*Table, error) {
	s, err := host.Stores.Of(d.Location)
	if err != nil {
		return nil, err
	}
	d.Format = FormatName
	d.Partitioned = 0
	t := &Table{host: host, def: d, store: s}
	t.options, err = optionsOf(d.Options, host.Env)
	return t, err
}

// Definition implements table.Table.
func (t *Table) Definition() table.Definition { return t.def }

// Check implements table.Table. The options were checked when it was opened, and Define checks the columns.
func (t *Table) Check(context.Context) error { return nil }

// name is for messages.
func (t *Table) name() string {
	if t.def.Name != "" {
		return t.def.Name
	}
	return t.def.Location
}

// load settles, once, which version the statement sees.
func (t *Table) load(ctx context.Context) error {
	if t.log != nil {
		return nil
	}
	log, err := t.listLog(ctx)
	if err != nil {
		return err
	}
	if log.Latest() != txlog.NoVersion {
		t.state, err = t.stateAsOf(log, t.options.asOf)
		if err != nil {
			return err
		}
	}
	t.log = log
	return nil
}

// loadExisting is load for a statement that cannot create the table.
func (t *Table) loadExisting(ctx context.Context) error {
	switch err := t.load(ctx); {
	case err != nil || t.state != nil:
		return err
	case store.IsAbsent(ctx, t.store, t.def.Location):
		return sqlerr.New("PATH_NOT_FOUND", "There is nothing at %s.", t.def.Location)
	default:
		return sqlerr.New("DELTA_TABLE_NOT_FOUND", "%s is not a Delta table: it has no log.", t.def.Location).
			WithHint("CONVERT TO DELTA parquet.`%s` makes one of Parquet files.", t.def.Location)
	}
}

// definition returns the one that the statement works with, which is nil if there is no table yet.
func (t *Table) definition() *definition.Definition {
	if t.pending == nil && t.state != nil {
		return t.state.Definition
	}
	return t.pending
}

func (t *Table) partitioningOf(d *definition.Definition) *datafile.Partitioning {
	return datafile.NewPartitioning(d, t.host.Env)
}

// Metadata implements table.Transactional.
func (t *Table) Metadata(ctx context.Context) (*table.Metadata, error) {
	if err := t.load(ctx); err != nil || t.definition() == nil {
		return nil, err
	}
	return t.definition().Describe(), nil
}

// IsHalfCreated implements table.Transactional.
func (t *Table) IsHalfCreated(ctx context.Context) bool {
	entries, err := t.store.List(ctx, store.Join(t.def.Location, txlog.FolderName))
	return err == nil && len(entries) == 0
}

// Define implements table.Transactional.
func (t *Table) Define(ctx context.Context, m *table.Metadata) (err error) {
	if err := t.load(ctx); err != nil {
		return err
	}
	var replaced *definition.Definition
	if t.state != nil {
		replaced = t.state.Definition
	}
	t.replaces = true
	t.pending, err = definition.New(m, replaced)
	return err
}

// Evolve implements table.Transactional.
func (t *Table) Evolve(ctx context.Context, columns []types.Field) error {
	if err := t.loadExisting(ctx); err != nil {
		return err
	}
	evolved, err := t.definition().Evolve(columns)
	if err == nil && evolved != t.definition() {
		t.pending = evolved
	}
	return err
}
