// Package datasource turns a format's name, its options and a path into a table.
package datasource

import (
	"context"
	"errors"
	"fmt"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Source is files of one format under one path.
type Source struct {
	Format  string
	Options map[string]string
	Path    string // absolute
	Context context.Context
	Env     plan.Env
	Workers int
	Memory  *mem.Pool
	Warn    func(message string)
	// InCatalog is set for a stored table, whose definition says how it is partitioned.
	InCatalog bool
	// OnlyRead is set for a stream, which refuses the options that have no part in reading.
	OnlyRead bool
	// GuardFormulas is whether %export guards text in CSV, and so whether FROM 'path' undoes that.
	GuardFormulas bool

	Schema      []types.Field // nil until it is inferred
	Partitioned int
	Missing     map[string]any

	detecting   bool
	byExtension bool          // the format was told by the files, so those that tell none are passed over
	declared    []types.Field // the columns, if an option lists them
	// inferredFrom is kept for the next Open, so that the columns and the rows are of one version of the files.
	inferredFrom []files.File
}

// Open returns the rows as they are now. A table that was never written has no folder, and so no rows.
func (s *Source) Open(mayBeAbsent bool) (*files.Table, error) {
	layout, err := s.layout()
	if err != nil {
		return nil, err
	}
	listed := s.inferredFrom
	s.inferredFrom = nil
	if listed == nil {
		listed, err = s.List()
	}
	if err != nil && (!mayBeAbsent || !errors.Is(err, files.ErrNotFound)) {
		return nil, err
	}
	table, err := files.NewTable(layout, listed)
	if err != nil || s.declared == nil {
		return table, err
	}
	if name := table.UnstoredColumn(); name != "" {
		return nil, sqlerr.New("INVALID_OPTIONS.INVALID_VALUE", "No file at %s has the column `%s`.", s.Path, name).
			WithHint("Leave out the option schema to see the columns that there are.")
	}
	return table, nil
}

// OpenFiles returns the rows of some files, each up to the size that it is listed with.
func (s *Source) OpenFiles(listed []files.File) (*files.Table, error) {
	layout, err := s.layout()
	if err != nil {
		return nil, err
	}
	return files.NewTable(layout, listed)
}

// Check reports an error unless the format is known, takes the options and can store the columns.
func (s *Source) Check() error {
	format, err := s.format()
	if err != nil {
		return err
	}
	return s.checkTypes(format)
}

func (s *Source) checkTypes(format files.Format) error {
	for i, column := range s.Schema {
		switch {
		case i >= len(s.Schema)-s.Partitioned && (column.Type.IsNested() || column.Type.Kind == types.VariantKind):
			return sqlerr.New("INVALID_PARTITION_COLUMN_DATA_TYPE", "The partition column `%s` cannot be %s.", column.Name, column.Type.SQL())
		case i < len(s.Schema)-s.Partitioned && !format.Holds(column.Type):
			return sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "The format %s cannot hold the column `%s`, which is %s.", s.Format, column.Name, column.Type.SQL())
		}
	}
	return nil
}

func (s *Source) layout() (files.Layout, error) {
	format, err := s.format()
	env := s.Env
	env.Mode = env.SessionMode()
	if s.detecting {
		env.Mode = plan.ANSI
	}
	options := codec.NewOptions(s.Options)
	return files.Layout{
		Identity: fmt.Sprintf("%s %t %t %q %q %s %s %v", s.Format, s.detecting, s.detecting && s.GuardFormulas, s.Path, s.Options, types.Struct(s.Schema...), env.Zone, s.Missing),
		Format:   format, Schema: s.Schema, Partitioned: s.Partitioned, Missing: s.Missing,
		RowsPerFile: writingOf(options).rowsPerFile, SkipsMissing: s.selection(options).skipsMissing,
		Parse: func(text string, t *types.Type) (any, error) { return cast.Value(text, types.String, t, env) },
		Spell: func(value any, t *types.Type) string { return cast.Text(value, t, env) },
	}, err
}
