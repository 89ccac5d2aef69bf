package folder

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
)

var _ table.Loadable = (*Table)(nil)

// Load implements table.Loadable. It deletes the originals only once their copies are in the table.
func (t *Table) Load(ctx context.Context, l table.Load) (loaded int, _ error) {
	files, err := t.filesToLoad(ctx, l.Path)
	if err != nil {
		return 0, err
	}
	f, err := t.format(ctx)
	if err != nil {
		return 0, err
	}
	if err := t.checkLoadable(ctx, f, files); err != nil {
		return 0, err
	}

	change := table.Change{Overwrite: l.Overwrite, Partition: l.Partition}
	if err := t.checkAtomic(ctx, change); err != nil {
		return 0, err
	}
	tx, err := sink{t, change}.begin(ctx)
	if err != nil {
		return 0, err
	}
	defer tx.Close()
	for _, file := range files {
		name := path.Join(tx.named, loadedName(f, file))
		if err := tx.copyIn(file, name); err != nil {
			return 0, store.Unwritable(tx.path, err)
		}
	}
	if err := tx.Flush(); err != nil {
		return 0, err
	}
	if err := tx.Commit(); err != nil || !l.Moves {
		return len(files), err
	}

	for _, file := range files {
		if err := deleteIfUnchanged(context.WithoutCancel(ctx), file); err != nil {
			t.host.Warn(fmt.Sprintf("%s is loaded, but was not deleted: %v.", file.Path, err))
		}
	}
	return len(files), nil
}

// filesToLoad returns those that a path or a glob names, or that lie directly in such a folder.
func (t *Table) filesToLoad(ctx context.Context, from string) (files []format.File, _ error) {
	s, err := t.host.Stores.Of(from)
	if err != nil {
		return nil, err
	}
	found, err := listing.Lister{Store: s, Admits: func(format.File) bool { return true }}.List(ctx, from)
	if errors.Is(err, listing.ErrNotFound) && !store.IsFailure(err) || err == nil && len(found.Files) == 0 {
		return nil, sqlerr.New("LOAD_DATA_PATH_NOT_EXISTS", "There are no files at %s.", from)
	}
	if err != nil {
		return nil, err
	}
	isInPartition := func(f listing.File) bool { return f.Partition != nil }
	if found.PassedOver != "" || slices.ContainsFunc(found.Files, isInPartition) {
		return nil, sqlerr.New("LOAD_DATA_INVALID_SOURCE", "%s has folders, and LOAD DATA takes only files.", from).
			WithHint("Name the files with a glob, or write INSERT ... SELECT.")
	}

	own := t.host.Stores.RealPath(t.def.Location)
	for _, file := range found.Files {
		if _, isInside := store.Rel(own, store.RealPath(s, file.Path)); isInside {
			return nil, sqlerr.New("LOAD_DATA_INVALID_SOURCE", "%s lies in the table's own folder.", file.Path)
		}
		if file.Size > 0 {
			files = append(files, file.File)
		}
	}
	return files, nil
}

// checkLoadable keeps out a file of another format, which would make the whole table unreadable, or be read as text.
func (t *Table) checkLoadable(ctx context.Context, f format.Format, files []format.File) error {
	return t.host.Job(ctx).Each(files, func(i int) error {
		if formats.DeclaresColumns(t.def.Format) {
			_, err := f.Infer(files[i : i+1])
			return err
		}
		if actual := formats.Of(ctx, files[i]); formats.DeclaresColumns(actual) || actual == "xlsx" {
			return sqlerr.New("LOAD_DATA_INVALID_SOURCE", "%s is in the format %s, and the table holds text.",
				files[i].Path, actual).WithHint("Write INSERT ... SELECT.")
		}
		return nil
	})
}

// loadedName is new, and ends as the file's own does where that tells how it is packed.
func loadedName(f format.Format, file format.File) string {
	if _, compression := format.Extensions(file.Path); compression != nil {
		return newFileName(f) + path.Ext(file.Name())
	}
	return newFileName(f)
}

func (tx *transaction) copyIn(file format.File, name string) error {
	content, err := file.Open(tx.ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	return store.CopyInto(tx.ctx, tx.stage, name, content)
}

func deleteIfUnchanged(ctx context.Context, file format.File) error {
	now, err := file.Store.Stat(ctx, file.Path)
	if err != nil {
		return err
	}
	if now.Version != file.Version {
		return store.ErrChanged
	}
	return file.Store.Delete(ctx, file.Path)
}
