package feed

import (
	"context"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/internal/storage/table"
	foldertable "matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// lackingFileOptions are those that Spark has for a stream of files, and Matchbook has not.
var lackingFileOptions = []string{
	"lineSep", "latestFirst", "fileNameOnly", "maxFileAge", "cleanSource", "sourceArchiveDir",
	"maxCachedFiles", "discardCachedInputRatio",
}

func checkFileOptions(o *codec.Options) error {
	for _, key := range lackingFileOptions {
		if _, given := o.Lookup(key); given {
			return sqlerr.NotImplemented("the option %s of a stream", key)
		}
	}
	return nil
}

func withoutOptions(options map[string]string, names ...string) map[string]string {
	rest := maps.Clone(options)
	maps.DeleteFunc(rest, func(key, _ string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(key, name) })
	})
	return rest
}

func newFolder(ctx context.Context, d Definition, o *codec.Options) (opener, error) {
	if err := checkFileOptions(o); err != nil {
		return nil, err
	}
	if d.Path == "" {
		return nil, invalid("A %s stream needs a folder.", d.Format).WithHint("Add OPTIONS (path 'incoming/').")
	}

	f := &folder{
		host:        d.Host,
		definition:  table.Definition{Format: d.Format, Location: d.Path, ReadOnly: true},
		detected:    d.detected,
		fileColumns: d.FileColumns,
		limit:       limitOf(o),
		layout:      layoutOf(d, o),
		spoolDir:    d.SpoolDir,
		log:         newFileLog(d.Path),
	}
	if d.detected != nil {
		f.definition = d.detected.Definition()
		return f, o.Err()
	}
	if d.table != nil {
		f.definition = *d.table
	}
	f.definition.Schema = d.Schema
	f.definition.Options = withoutOptions(d.Options, limitOptions...)
	if err := f.completeSchema(ctx); err != nil {
		return nil, err
	}

	if d.Format == "json" || d.Format == "csv" {
		policy := lines.PolicyOf(o)
		f.mode, f.corrupt = policy.Mode, policy.Column
	}
	if f.mode == lines.Drop {
		f.definition.Options = withoutOptions(f.definition.Options, "mode") // they are counted first
	}
	if err := o.Err(); err != nil {
		return nil, err
	}

	files, err := f.files()
	if err != nil {
		return nil, err
	}
	return f, files.Check(ctx)
}

func (f *folder) completeSchema(ctx context.Context) error {
	switch {
	case f.definition.Schema != nil:
	case f.definition.Format == "text":
		f.definition.Schema = []types.Field{field("value", types.String)}
	default:
		inferred, err := foldertable.Provider{}.Infer(ctx, f.host, f.definition)
		if err != nil {
			return err
		}
		f.definition = inferred.Definition()
	}
	return nil
}
