package query

import (
	"fmt"
	"maps"
	"strings"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
)

// Host returns what the statement lends to tables.
func (s *Scope) Host() table.Host {
	return table.Host{
		Stores:           s.Storage.Stores,
		Env:              s.Env(),
		Workers:          s.Settings.Threads,
		Memory:           s.Memory,
		Warn:             s.WarnOfFile,
		GuardFormulas:    s.Settings.GuardFormulas,
		DynamicOverwrite: s.Settings.DynamicOverwrite,
		UserMetadata:     s.Settings.UserMetadata,
	}
}

// Open returns a table that has Storage. A statement's own options add to those that it was defined with.
func (s *Scope) Open(t *catalog.Table, options map[string]string) (table.Table, error) {
	d, err := s.definition(t)
	if err != nil {
		return nil, err
	}
	maps.Copy(d.Options, options)
	provider, _ := s.Storage.TableFormat(s.Context, s.Host(), d)
	return provider.Open(s.Context, s.Host(), d)
}

// Infer is Open for a new table, whose files must say what its columns or its partitions are.
func (s *Scope) Infer(t *catalog.Table) (table.Table, error) {
	d, err := s.definition(t)
	if err != nil {
		return nil, err
	}
	return s.infer(d)
}

func (s *Scope) infer(d table.Definition) (table.Table, error) {
	provider, _ := s.Storage.TableFormat(s.Context, s.Host(), d)
	return provider.Infer(s.Context, s.Host(), d)
}

func (s *Scope) definition(t *catalog.Table) (table.Definition, error) {
	location, err := s.Catalog.Location(s.Context, t)
	if err != nil {
		return table.Definition{}, err
	}
	d := table.Definition{
		Format:       t.Storage.Format,
		Location:     location,
		Options:      map[string]string{},
		Partitioned:  t.Storage.Partitioned,
		Missing:      map[string]any{},
		InCatalog:    !t.Name.IsTemporary(),
		Hive:         t.Storage.Hive,
		CorrectStats: s.statsCorrector(t.Statistics),
	}
	maps.Copy(d.Options, t.Storage.Options)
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
	return isClaimed && name != ""
}

// stored returns the rows of a table that has Storage.
func (n names) stored(t *catalog.Table, options map[string]string) (*analyzer.Relation, error) {
	key := fmt.Sprintf("%q %q", t.Name.Parts(), options)
	return n.snapshot(key, options, func() (table.Table, error) { return n.scope.Open(t, options) })
}

// files returns the rows at a path as a user wrote it. Without a format, they are read as the files suggest.
func (n names) files(format, written string, options map[string]string) (*analyzer.Relation, error) {
	path, err := n.scope.Storage.Stores.Resolve(written)
	if err != nil {
		return nil, err
	}
	d := table.Definition{Format: strings.ToLower(format), Location: path, Written: written, Options: options}
	key := fmt.Sprintf("%s %q %q", d.Format, path, options)
	return n.snapshot(key, options, func() (table.Table, error) { return n.scope.infer(d) })
}

// snapshot opens a table, unless the query has already opened the one of that key.
func (n names) snapshot(
	key string, options map[string]string, open func() (table.Table, error),
) (*analyzer.Relation, error) {
	if n.uses.opened[key] == nil {
		opened, err := open()
		if err != nil {
			return nil, err
		}
		if _, keepsHistory := opened.(table.Transactional); !keepsHistory {
			if err := source.CheckLatest(options, "kept as plain files"); err != nil {
				return nil, err
			}
		}
		rows, err := opened.Snapshot(n.scope.Context)
		if err != nil {
			return nil, err
		}
		n.uses.reopeners[rows] = opened.Snapshot
		n.uses.opened[key] = &analyzer.Relation{Table: rows, Format: opened.Definition().Format}
	}
	relation := *n.uses.opened[key]
	return &relation, nil
}
