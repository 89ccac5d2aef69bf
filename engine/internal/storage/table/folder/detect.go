package folder

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// detect sets the format by the option of that name, or else by the files, which it returns.
// It sets the columns if an option lists them.
func (t *Table) detect(ctx context.Context) ([]listing.File, error) {
	options := t.options()
	t.def.Format = strings.ToLower(options.Text("", "format"))
	t.byExtension = t.def.Format == ""
	if err := t.declareSchema(options); err != nil {
		return nil, err
	}
	found, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	_, choseDepth := options.Lookup("recursiveFileLookup")
	if !choseDepth && found.PassedOver != "" && len(found.Files) > 0 {
		if err := t.checkNothingDeeper(ctx, found); err != nil {
			return nil, err
		}
	}
	switch {
	case !t.byExtension:
		return found.Files, nil
	case len(found.Files) == 0:
		return nil, t.detectWithoutFiles(found)
	default:
		return found.Files, t.detectFormat(found)
	}
}

// checkNothingDeeper reports an error if the plain folders beside the files that were found have more of their format.
// Those may be further rows, or an archive of the same ones. A glob has said how deep to look.
func (t *Table) checkNothingDeeper(ctx context.Context, found formatListing) error {
	if listing.IsGlob(ctx, t.store, t.def.Location) {
		return nil
	}
	whole := *t
	whole.def.Options = map[string]string{"recursiveFileLookup": "true"}
	maps.Copy(whole.def.Options, t.def.Options)
	all, err := whole.list(ctx)

	isFound := map[string]bool{}
	for _, f := range found.Files {
		isFound[f.Path] = true
	}
	deeper := slices.IndexFunc(all.Files, func(f listing.File) bool {
		return !isFound[f.Path] && all.formats[f.Path] == found.formats[found.Files[0].Path]
	})
	example := found.PassedOver // which may hold anything, if it cannot be listed
	switch {
	case deeper >= 0:
		example = all.Files[deeper].Path
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	}
	return sqlerr.New("CONFLICTING_DIRECTORY_STRUCTURES",
		"%s has files of its own, and more in folders, such as %s.", t.def.Location, example).
		WithHint("Say whether those count, with read_files(path, recursiveFileLookup => true) or false.")
}

func (t *Table) detectFormat(found formatListing) error {
	t.def.Format = found.formats[found.Files[0].Path]
	for _, f := range found.Files {
		if other := found.formats[f.Path]; other != t.def.Format {
			return sqlerr.New("DATA_SOURCE_NOT_FOUND",
				"The files at %s are of several formats: %s and %s.", t.def.Location, t.def.Format, other).
				WithHint("Pick some with a glob, or with read_files(path, pathGlobFilter => '*%s').",
					filepath.Ext(f.Path))
		}
	}
	if found.foreign != "" {
		t.host.Warn(fmt.Sprintf("Files such as %s are passed over. "+
			"To read them too, use read_files(path, format => '%s').", found.foreign, t.def.Format))
	}
	return nil
}

func (t *Table) detectWithoutFiles(found formatListing) error {
	path := t.def.Location
	switch {
	case found.PassedOver != "":
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "There are no files to read directly in %s.", path).
			WithHint("To look in its folders, use read_files(path, recursiveFileLookup => true).")
	case found.foreign != "":
		return sqlerr.New("DATA_SOURCE_NOT_FOUND",
			"The name of %s does not tell a format that Matchbook reads.", found.foreign).
			WithHint("Name it: read_files('%s', format => 'csv'). A workbook must be saved as .xlsx.", path)
	case t.mayHaveNoColumns():
		t.def.Format = "json"
		return nil
	default:
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s is empty, or holds only empty files.", path)
	}
}

// mayHaveNoColumns reports whether FROM 'path' reads JSON Lines, in which a table without rows is an empty file.
func (t *Table) mayHaveNoColumns() bool {
	if !t.detecting && t.def.Name == "" { // as in Spark
		return t.hasEmptyFile && (t.def.Format == "csv" || t.def.Format == "json")
	}
	extension, _ := format.Extensions(t.def.Location)
	return t.detecting && slices.Contains([]string{".jsonl", ".ndjson", ".json"}, extension)
}

// declareSchema takes the columns from the option of read_files that lists them.
func (t *Table) declareSchema(o *codec.Options) error {
	written, given := o.Lookup("schema")
	if !given {
		return nil
	}
	row, err := syntax.Schema(written)
	if err != nil || len(row.Fields) == 0 {
		o.Refuse("schema", written, "a list of columns such as 'id INT, name STRING'")
		return o.Err()
	}
	for _, column := range row.Fields {
		if types.FindField(t.declared, column.Name) >= 0 {
			return sqlerr.New("COLUMN_ALREADY_EXISTS", "The option schema lists `%s` twice.", column.Name)
		}
		field := types.Field{Name: column.Name, Type: coerce.Unbounded(column.Type), Nullable: true}
		t.declared = append(t.declared, field)
	}
	t.def.Schema = t.declared
	return nil
}

// checkDeclared reports a column that the option schema lists and no file has, which is most likely misspelled.
func (t *Table) checkDeclared(set fileset.Set) error {
	if t.declared == nil || len(set.Files) == 0 {
		return nil
	}
	held, err := set.Holds()
	if err != nil {
		return err
	}
	for c, column := range t.def.DataColumns() {
		if !held[c] {
			return sqlerr.New("INVALID_OPTIONS.INVALID_VALUE",
				"No file at %s has the column `%s`.", t.def.Location, column.Name).
				WithHint("Leave out the option schema to see the columns that there are.")
		}
	}
	return nil
}

// checkStillFits serves a streaming query that joins the table. It cannot change its types,
// so it stops if the files no longer fit those that were inferred.
func (t *Table) checkStillFits(ctx context.Context, set fileset.Set, listed []listing.File) error {
	version := set.Version()
	if version == t.checkedVersion || version == "" {
		return nil
	}
	now := *t
	now.def.Schema, now.def.Partitioned = t.declared, 0
	if err := now.inferColumns(ctx, listed); err != nil {
		return err
	}
	for _, column := range t.def.Schema {
		fits := func(f types.Field) bool { return f.Name == column.Name && coerce.Lossless(f.Type, column.Type) }
		if !slices.ContainsFunc(now.def.Schema, fits) {
			return sqlerr.New("INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
				"%s no longer has the column `%s` as %s, which it had when the query began.",
				t.def.Location, column.Name, column.Type.SQL()).WithHint("Start the query again.")
		}
	}
	t.checkedVersion = version
	return t.checkDeclared(set)
}
