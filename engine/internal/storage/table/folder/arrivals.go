package folder

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Detect infers a table of FROM 'path' or read_files for a stream, which goes on to read files that arrive later.
func Detect(ctx context.Context, host table.Host, d table.Definition) (*Table, error) {
	t, err := New(host, d)
	if err != nil {
		return nil, err
	}
	if err := t.infer(ctx); err != nil {
		return nil, err
	}
	if len(t.def.Schema) == 0 {
		return nil, sqlerr.New("UNABLE_TO_INFER_SCHEMA", "Nothing at %s says what its columns are.", d.Location).
			WithHint("List them: read_files(path, format => 'json', schema => 'id INT, name STRING').")
	}
	listed := t.inferredFrom
	t.inferredFrom, t.currencies = nil, map[string]string{}
	f, err := t.format(ctx)
	if err != nil {
		return nil, err
	}
	return t, t.checkCurrencies(f, listed)
}

// CheckArrivals reports a file of which the columns that Detect inferred would lose or change a value.
func (t *Table) CheckArrivals(ctx context.Context, listed []listing.File) error {
	f, err := t.format(ctx)
	if err != nil {
		return err
	}
	files := slice.Map(listed, func(f listing.File) format.File { return f.File })
	err = t.host.Job(ctx).Each(files, func(i int) error {
		if err := t.checkFormat(ctx, files[i]); err != nil {
			return err
		}
		if err := t.checkFolders(listed[i]); err != nil {
			return err
		}
		if t.declared != nil { // which are read as they are in a batch
			return nil
		}
		return t.checkColumns(f, files[i])
	})
	if err != nil {
		return err
	}
	return t.checkCurrencies(f, listed)
}

// checkCurrencies reports a column of numbers that has another currency in one of some files than it had before.
func (t *Table) checkCurrencies(f format.Format, listed []listing.File) error {
	pricing, ok := f.(format.Pricing)
	if !ok || t.declared != nil {
		return nil
	}
	for _, file := range listed {
		signs, err := pricing.Currencies(file.File)
		if err != nil {
			return err
		}
		for _, column := range t.def.DataColumns() {
			sign := signs[strings.ToLower(column.Name)]
			if sign == "" || !column.Type.IsNumeric() || t.isHinted(column) {
				continue
			}
			if cmp.Or(t.currencies[column.Name], sign) != sign {
				return misfit(file.File, column)
			}
			t.currencies[column.Name] = sign
		}
	}
	return nil
}

// sourceOf returns the file that some rows come from.
func sourceOf(file format.File) format.File {
	if file.Tail != nil {
		return file.Tail.Of
	}
	return file
}

func (t *Table) checkFormat(ctx context.Context, file format.File) error {
	file = sourceOf(file)
	if !t.byExtension || formats.Of(ctx, file) == t.def.Format {
		return nil
	}
	return sqlerr.New("DATA_SOURCE_NOT_FOUND", "The stream reads %s, which %s is not.", t.def.Format, file.Path).
		WithHint("Pick the files with a glob, or with the option pathGlobFilter.")
}

func (t *Table) checkFolders(file listing.File) error {
	columns := t.def.PartitionColumns()
	if file.Partition == nil && len(columns) > 0 {
		return file.CheckPartition(slice.Map(columns, func(c types.Field) string { return c.Name }))
	}
	for level, folder := range file.Partition {
		if level >= len(columns) {
			return unknownColumn(file.File, folder.Column)
		}
		column := columns[level]
		isGiven := types.FindField(t.declared, column.Name) >= 0 || t.isHinted(column)
		if folder.Value != nil && !isGiven && !t.spells(*folder.Value, column.Type) {
			return misfit(file.File, column)
		}
	}
	return nil
}

func (t *Table) checkColumns(f format.Format, file format.File) error {
	own, err := f.Infer([]format.File{file})
	if err != nil {
		return err
	}
	fitting, readsText := f.(format.Fitting)
	rescues := readsText && t.adjustments(t.options()).rescued != ""
	if lost := format.LostField(t.def.Schema, own); lost != "" && !rescues {
		return unknownColumn(file, lost)
	}
	if !readsText { // then opening the file checks its types
		return nil
	}

	for _, column := range t.def.DataColumns() {
		at := types.FindField(own, column.Name)
		if at < 0 || own[at].Type.Equal(column.Type) || t.isHinted(column) {
			continue
		}
		fits, err := fitting.Fits(file, column)
		if err != nil {
			return err
		}
		if !fits {
			return misfit(file, column)
		}
	}
	return nil
}

func (t *Table) isHinted(column types.Field) bool {
	names := func(hint syntax.TypeHint) bool { return strings.EqualFold(hint.Path[0], column.Name) }
	return slices.ContainsFunc(t.hintsOf(t.options()), names)
}

const inferAgain = "Start the query again, to infer the columns anew, or give them with the option schema."

func unknownColumn(file format.File, name string) error {
	return sqlerr.New("UNKNOWN_FIELD_EXCEPTION.NEW_FIELDS_IN_FILE",
		"%s has the column `%s`, which the stream lacks.", sourceOf(file).Path, name).WithHint(inferAgain)
}

func misfit(file format.File, column types.Field) error {
	return sqlerr.New("CANNOT_MERGE_SCHEMAS", "%s has values that do not fit `%s`, which the stream reads as %s.",
		sourceOf(file).Path, column.Name, column.Type.SQL()).WithHint(inferAgain)
}
