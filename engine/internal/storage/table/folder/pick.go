package folder

import (
	"cmp"
	"context"
	"errors"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/csv"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

var _ table.Pickable = (*Table)(nil)

// Pick implements table.Pickable. Files of CSV that have a header are each read by their own.
func (t *Table) Pick(ctx context.Context, p table.Pick) (source.FileSnapshot, error) {
	f, err := t.format(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := t.listPicked(ctx, p)
	if len(listed) == 0 || err != nil {
		return nil, err
	}
	if t.def.Format == "csv" && t.options().Flag(false, "header") {
		namesOnly := t.options().Without("inferSchema")
		f = csv.ByHeader(f, csv.New(t.host.Job(ctx), namesOnly, t.host.Env))
	}
	t.def.Schema, err = f.Infer(slice.Map(listed, func(f listing.File) format.File { return f.File }))
	if err != nil {
		return nil, err
	}
	if len(t.def.Schema) == 0 { // so far they hold only blanks
		return nil, nil
	}
	if err := t.inferColumns(ctx, listed); err != nil {
		return nil, err
	}
	isText := t.def.Format == "csv" || t.def.Format == "json"
	for i, column := range t.def.Schema {
		asked := p.TypeOf(i, column.Name)
		isStored := i < len(t.def.DataColumns())
		if asked != nil && (isStored && isText || !isStored && asked.Kind == types.StringKind) {
			t.def.Schema[i].Type = asked
		}
	}
	set, err := t.setOf(ctx, listed)
	set.Format = f
	return set.Snapshot(), err
}

func (t *Table) listPicked(ctx context.Context, p table.Pick) (picked []listing.File, _ error) {
	lister, err := t.lister()
	if err != nil {
		return nil, err
	}
	names := p.Files
	if p.Pattern != "" {
		names = []string{p.Pattern}
	}
	paths := []string{t.def.Location}
	if names != nil {
		paths = slice.Map(names, func(name string) string { return store.Join(t.def.Location, name) })
		lister.Base = cmp.Or(lister.Base, t.def.Location)
	}

	isSeen := map[string]bool{}
	for _, path := range paths {
		found, err := lister.List(ctx, path)
		matchesNothing := p.Pattern != "" && errors.Is(err, listing.ErrNotFound)
		if err != nil && (!matchesNothing || store.IsAbsent(ctx, t.store, t.def.Location)) {
			return nil, err
		}
		if found.PassedOver != "" {
			t.host.Warn(found.PassedOver + " is not read. The option recursiveFileLookup takes all folders.")
		}
		for _, file := range found.Files {
			if file.Size > 0 && !isSeen[file.Path] && !p.Skips(file.Path) {
				file.File = file.Remembering()
				picked = append(picked, file)
			}
			isSeen[file.Path] = true
		}
	}
	return picked, nil
}
