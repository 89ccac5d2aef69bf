package query

import (
	"maps"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Files returns the source for a path as a user wrote it. Without a format, it is read as the files suggest.
func (s *Scope) Files(format, path string, options map[string]string) (*datasource.Source, error) {
	path, err := files.Resolve(path)
	if err != nil {
		return nil, err
	}
	source := &datasource.Source{
		Format: format, Options: options, Path: path, GuardFormulas: s.Settings.GuardFormulas,
		Context: s.Context, Env: s.Env(), Workers: s.Settings.Threads, Memory: s.Memory, Warn: s.Warn,
	}
	if format == "" {
		err = source.Detect()
	}
	return source, err
}

// Source returns the files of a table that has Storage.
func (s *Scope) Source(t *catalog.Table) (*datasource.Source, error) {
	path, err := s.Catalog.Location(t)
	if err != nil {
		return nil, err
	}
	source, err := s.Files(t.Storage.Format, path, t.Storage.Options)
	if err != nil {
		return nil, err
	}
	source.Schema, source.Partitioned, source.Missing = catalog.Fields(t.Columns), t.Storage.Partitioned, map[string]any{}
	source.InCatalog = !t.Name.IsTemporary()
	for _, column := range t.Columns {
		if column.Missing != "" {
			if source.Missing[column.Name], err = s.ValueOf(column.Missing, column.Type.Type); err != nil {
				return nil, err
			}
		}
	}
	return source, nil
}

// Files returns the files that the query reads.
func (u *Uses) Files() (read []files.File) {
	for table := range u.reopeners {
		if opened, ok := table.(*files.Table); ok {
			read = append(read, opened.Files()...)
		}
	}
	return read
}

// ValueOf computes an expression that is stored as SQL, as a value of type t. No text is NULL.
func (s *Scope) ValueOf(sql string, t *types.Type) (any, error) {
	if sql == "" {
		return nil, nil
	}
	e, err := s.Parser().Expression(sql)
	if err != nil {
		return nil, err
	}
	value, err := s.Value(&plan.Cast{Child: e, To: coerce.Unbounded(t)})
	if err != nil {
		return nil, err
	}
	return value.Value, nil
}

// open returns a table's rows. A query's own options add to those that the table was defined with.
func (s *Scope) open(t *catalog.Table, options map[string]string, uses *Uses) (source.Table, error) {
	stored, err := s.Source(t)
	if err != nil {
		return nil, err
	}
	stored.Options = map[string]string{}
	maps.Copy(stored.Options, t.Storage.Options)
	maps.Copy(stored.Options, options)
	opened, err := stored.Open(!t.Name.IsTemporary())
	if err != nil {
		return nil, err
	}
	opened.CorrectStats(t.Statistics.Correct)
	uses.reopeners[opened] = listingAgain(*stored)
	return opened, nil
}
