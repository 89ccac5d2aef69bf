// Package datasource turns a format's name, its options and a path into a table.
package datasource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/cast"
	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/plan"
	"matchbook/engine/internal/source/files"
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
	Warn    func(message string)

	Schema      []types.Field // nil until it is inferred
	Partitioned int
	Missing     map[string]any

	detecting   bool
	byExtension bool // the format was told by the names of files, so others are passed over
}

// Infer sets the schema from the files, unless it is given, and adds the columns that their folders name.
func (s *Source) Infer() error {
	format, err := s.format()
	if err != nil {
		return err
	}
	listed, err := s.List()
	if err != nil {
		return err
	}
	if s.Schema == nil {
		if len(listed) > 0 {
			if s.Schema, err = format.Infer(listed); err != nil {
				return err
			}
		}
		if len(s.Schema) == 0 {
			return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "Nothing at %s says what its columns are.", s.Path).WithHint("List the columns, or check the path.")
		}
	}
	s.Schema = slices.Clone(s.Schema)
	for _, column := range s.partitionColumns(listed) {
		if at := slices.IndexFunc(s.Schema, func(f types.Field) bool { return strings.EqualFold(f.Name, column.Name) }); at >= 0 {
			column = s.Schema[at]
			s.Schema = slices.Delete(s.Schema, at, at+1)
		}
		s.Schema, s.Partitioned = append(s.Schema, column), s.Partitioned+1
	}
	return nil
}

var longNumber = types.Decimal(types.MaxPrecision, 0)

// partitionColumns gives each level of folders the narrowest type that reads all its values.
func (s *Source) partitionColumns(listed []files.File) []types.Field {
	var deepest files.Partition
	for _, f := range listed {
		if len(f.Partition) > len(deepest) {
			deepest = f.Partition
		}
	}
	env := s.Env
	env.Mode = plan.Try
	columns := make([]types.Field, len(deepest))
	for level := range columns {
		candidates, digits := []*types.Type{types.Int, types.Long, longNumber, types.Double, types.Date, types.Timestamp, types.String}, 0
		for _, f := range listed {
			if level < len(f.Partition) && f.Partition[level].Value != nil {
				text := *f.Partition[level].Value
				digits = max(digits, len(strings.TrimLeft(text, "-0")))
				candidates = slices.DeleteFunc(candidates, func(t *types.Type) bool {
					return !spells(text, t, env) || s.detecting && t.IsNumeric() && codec.HasLeadingZero(text)
				})
			}
		}
		columns[level] = types.Field{Name: deepest[level].Column, Type: candidates[0], Nullable: true}
		if candidates[0] == longNumber {
			columns[level].Type = types.Decimal(digits, 0)
		}
	}
	return columns
}

func spells(text string, t *types.Type, env plan.Env) bool {
	value, _ := cast.Value(text, types.String, t, env) // TRY mode gives NULL for an error
	// A cast also takes 2024-01 for a date, drops the time from a timestamp, and rounds a decimal.
	return value != nil && (!t.IsDatetime() && t != longNumber || cast.Text(value, t, env) == text)
}

// Open returns the rows as they are now. A table that was never written has no folder, and so no rows.
func (s *Source) Open(mayBeAbsent bool) (*files.Table, error) {
	layout, err := s.layout()
	if err != nil {
		return nil, err
	}
	listed, err := s.List()
	if err != nil && (!mayBeAbsent || !errors.Is(err, files.ErrNotFound)) {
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

// Draft begins a change to the files.
func (s *Source) Draft() (*files.Draft, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if s.selection(codec.NewOptions(s.Options)).base != "" {
		return nil, sqlerr.NotImplemented("writing to a table that has the option basePath")
	}
	layout, err := s.layout()
	if err != nil {
		return nil, err
	}
	return files.NewDraft(layout, s.Path)
}

func (s *Source) layout() (files.Layout, error) {
	format, err := s.format()
	env := s.Env
	env.Mode = env.SessionMode()
	return files.Layout{
		Identity: fmt.Sprintf("%s %t %q %q %s %s %v", s.Format, s.detecting, s.Path, s.Options, types.Struct(s.Schema...), env.Zone, s.Missing),
		Format:   format, Schema: s.Schema, Partitioned: s.Partitioned, Missing: s.Missing,
		Parse: func(text string, t *types.Type) (any, error) { return cast.Value(text, types.String, t, env) },
		Spell: func(value any, t *types.Type) string { return cast.Text(value, t, env) },
	}, err
}
