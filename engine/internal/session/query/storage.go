package query

import (
	"context"
	"maps"
	"strings"

	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
)

// Stores returns the engine's, under the session's settings.
func (s *State) Stores() store.Router { return configured(s.Storage.Stores, s.Settings) }

func configured(stores store.Router, settings *conf.Settings) store.Router {
	own, _ := store.CutSettings(settings.Values())
	return stores.With(own)
}

// Host returns what the statement lends to tables.
func (s *Scope) Host() table.Host {
	return table.Host{
		Stores:           s.Stores(),
		Env:              s.Env(),
		Workers:          s.Settings.Threads,
		Memory:           s.Memory,
		Warn:             s.WarnOfFile,
		GuardFormulas:    s.Settings.GuardFormulas,
		DynamicOverwrite: s.Settings.DynamicOverwrite,
		TextPartitions:   !s.Settings.InferPartitionTypes,
		UserMetadata:     s.Settings.UserMetadata,
	}
}

// Open returns a table that has Storage. A statement's own options add to those that it was defined with.
func (s *Scope) Open(t *catalog.Table, options map[string]string) (table.Table, error) {
	d, err := s.definition(t, options)
	if err != nil {
		return nil, err
	}
	return openWith(s.Context, s.Storage, s.Host(), d, table.Provider.Open)
}

// Infer is Open for a new table, whose files must say what its columns or its partitions are.
func (s *Scope) Infer(t *catalog.Table) (table.Table, error) {
	d, err := s.definition(t, nil)
	if err != nil {
		return nil, err
	}
	return openWith(s.Context, s.Storage, s.Host(), d, table.Provider.Infer)
}

// opener is table.Provider's Open or Infer.
type opener func(table.Provider, context.Context, table.Host, table.Definition) (table.Table, error)

// openWith finds the format of a table, and opens it.
func openWith(
	ctx context.Context, registry storage.Registry, host table.Host, d table.Definition, open opener,
) (table.Table, error) {
	provider, host, d := claim(ctx, registry, host, d)
	return open(provider, ctx, host, d)
}

// claim returns the format of a table, and what to open it with.
func claim(
	ctx context.Context, registry storage.Registry, host table.Host, d table.Definition,
) (table.Provider, table.Host, table.Definition) {
	if d.Handout != nil {
		host.Stores = host.Stores.With(d.Handout.Settings[""])
	}
	host, d.Options = withStoreSettings(host, d.Options)
	provider, _ := registry.TableFormat(ctx, host, d)
	return provider, host, d
}

// withStoreSettings moves to a host the options that, as in Spark, say how to reach a store. It returns the others.
func withStoreSettings(host table.Host, options map[string]string) (table.Host, map[string]string) {
	settings, rest := store.CutSettings(options)
	if len(settings) == 0 {
		return host, options
	}
	host.Stores = host.Stores.With(settings)
	return host, rest
}

func (s *Scope) definition(t *catalog.Table, options map[string]string) (table.Definition, error) {
	if t.Storage.Unreadable != nil {
		return table.Definition{}, t.Storage.Unreadable
	}
	location, err := s.location(t)
	if err != nil {
		return table.Definition{}, err
	}
	d := table.Definition{
		Format:       t.Storage.Format,
		Location:     location,
		Options:      map[string]string{},
		Selector:     t.Storage.Selector,
		Handout:      t.Storage.Handout,
		Partitioned:  t.Storage.Partitioned,
		Missing:      map[string]any{},
		InCatalog:    !t.Name.IsTemporary(),
		Hive:         t.Storage.Hive,
		IsFrozen:     t.Storage.IsFrozen,
		Register:     t.Storage.Register,
		CorrectStats: s.statsCorrector(t.Statistics),
	}
	maps.Copy(d.Options, t.Storage.Options)
	if err := s.resolve(d.Options, t.Storage.Deferred, t.Name, "INVALID_OPTIONS.INVALID_VALUE"); err != nil {
		return d, err
	}
	if d.Hive {
		d.Options = formats.HiveOptions(d.Format, d.Options, t.Properties)
	}
	for key, value := range options {
		maps.DeleteFunc(d.Options, func(stored, _ string) bool { return strings.EqualFold(stored, key) })
		d.Options[key] = value
	}
	d.Options = s.withDefaults(d)
	if t.Name.Object != "" {
		d.Name = t.Name.String()
	}
	if t.Columns != nil {
		d.Schema = catalog.Fields(t.Columns)
	}
	for _, column := range t.Columns {
		if column.Missing == "" {
			continue
		}
		d.Missing[column.Name], err = s.ValueOf(column.Missing, column.Type.Type)
		if err != nil {
			return d, err
		}
	}
	return d, nil
}

// location returns a table's folder. Kafka's topics have one only under a name in a catalog.
func (s *Scope) location(t *catalog.Table) (string, error) {
	if t.Storage.Format == table.KafkaFormat && t.Name.IsTemporary() {
		return t.Storage.Location, nil
	}
	return s.Catalog.Location(s.Context, t)
}

func (s *Scope) statsCorrector(counted *catalog.Statistics) func(source.Snapshot, *source.Stats) {
	factor := max(s.Tuning.Overestimate, 1)
	return func(snapshot source.Snapshot, stats *source.Stats) {
		counted.Correct(snapshot, stats)
		stats.Rows *= factor
		stats.Bytes *= factor
	}
}

// isFormat reports whether a name may come before a path, as in parquet.`path`.
func (s *Scope) isFormat(name string) bool {
	_, isClaimed := s.Storage.TableFormat(s.Context, s.Host(), table.Definition{Format: strings.ToLower(name)})
	return isClaimed && name != "" && !strings.EqualFold(name, table.KafkaFormat)
}
