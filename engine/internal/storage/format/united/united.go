// Package united reads files that carry their own types, such as Parquet's, as one table although they differ.
// Columns are matched by name, and each has a type that holds the values of every file.
package united

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Format widens the columns of another.
type Format struct {
	format.Format
	Job format.Job
	Env plan.Env
}

// NullFinder is a format that can tell where a file has nothing but NULLs. Writers give such a column any type.
type NullFinder interface {
	// MarkNulls returns the columns of f with NULL's type in those places.
	MarkNulls(f format.File, columns []types.Field) []types.Field
}

// columnsOf returns the columns of a file as they are stored, and with only the types that its values call for.
func (u Format) columnsOf(f format.File) (stored, needed []types.Field, err error) {
	stored, err = u.Format.Infer([]format.File{f})
	if finder, ok := u.Format.(NullFinder); ok && err == nil {
		return stored, finder.MarkNulls(f, stored), nil
	}
	return stored, stored, err
}

// Infer returns the columns of all the files.
func (u Format) Infer(all []format.File) ([]types.Field, error) {
	layouts := make([]*types.Type, len(all))
	needs := make([][]types.Field, len(all))
	err := u.Job.Each(all, func(i int) error {
		stored, needed, err := u.columnsOf(all[i])
		layouts[i] = types.Struct(stored...)
		needs[i] = needed
		return err
	})
	if err != nil {
		return nil, err
	}
	var schema []types.Field
	for i, f := range all {
		schema, err = format.MergeSchemas(f, schema, needs[i], wider)
		if err != nil {
			return nil, err
		}
	}
	row := types.Struct(schema...)
	for _, layout := range layouts {
		row = overlay(row, layout, func(t, stored *types.Type) *types.Type {
			if t.Kind == types.NullKind {
				return stored
			}
			return t
		})
	}
	return row.Fields, nil
}

// Open reads each wanted column as f stores it, and then widens it.
func (u Format) Open(f format.File, wanted []types.Field) (format.Part, error) {
	stored, needed, err := u.columnsOf(f)
	if err != nil {
		return nil, err
	}
	asStored := slices.Clone(wanted)
	match := format.FieldMatcher(stored)
	for i, column := range wanted {
		at := match(i, column.Name)
		if at < 0 || stored[at].Type.Equal(column.Type) {
			continue
		}
		fits := true
		asStored[i].Type = overlay(column.Type, needed[at].Type, func(t, own *types.Type) *types.Type {
			fits = fits && holds(t, own)
			return own
		})
		if !fits {
			return nil, sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
				"The column `%s` is declared as %s, but %s stores it as %s.",
				column.Name, column.Type.SQL(), f.Path, stored[at].Type.SQL())
		}
	}
	inner, err := u.Format.Open(f, asStored)
	if err != nil || slices.EqualFunc(asStored, wanted, func(a, b types.Field) bool { return a.Type.Equal(b.Type) }) {
		return inner, err
	}
	return newPart(f, inner, wanted, u.Env), nil
}

// NumbersRows implements format.Numbering.
func (u Format) NumbersRows() bool { return format.NumbersRows(u.Format) }
