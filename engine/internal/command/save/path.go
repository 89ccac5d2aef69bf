package save

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

func (s saving) toPath() error {
	if err := s.checkFormat(); err != nil {
		return err
	}
	path := s.storage.Location
	if path == "" {
		return sqlerr.New("_LEGACY_ERROR_TEMP_2047", "save() needs a path.")
	}
	settings, _ := store.CutSettings(s.storage.Options)
	files, err := s.scope.Stores().With(settings).Of(path)
	if err != nil {
		return err
	}

	absent := absentFolders(s.scope.Context, files, path)
	if s.storage.Format == deltaFormat {
		err = s.toDeltaPath()
	} else {
		err = s.toPlainPath(files)
	}
	if err != nil { // or the next attempt would find that the path exists
		removeEmpty(context.WithoutCancel(s.scope.Context), files, absent)
	}
	return err
}

// checkFormat reports an error unless the format can be written, which matters more than a mistake in the path.
func (s saving) checkFormat() error {
	if s.storage.Format == deltaFormat {
		return nil
	}
	t := &catalog.Table{Storage: &catalog.Storage{Format: s.storage.Format, Location: "/", Options: s.storage.Options}}
	opened, err := resolve.OpenAs[table.Writable](s.scope, t, nil, "DataFrame.write")
	if err != nil {
		return err
	}
	return opened.Check(s.scope.Context)
}

func (s saving) toPlainPath(files store.Store) error {
	path := s.storage.Location
	entry, err := files.Stat(s.scope.Context, path)
	exists := err == nil || entry.IsLink
	switch {
	case store.IsFailure(err):
		return store.Unwritable(path, err)
	case exists && s.Mode == statement.Ignore:
		return nil
	case exists && s.Mode == statement.ErrorIfExists:
		return sqlerr.New("PATH_ALREADY_EXISTS", "%s already exists.", store.URI(path)).
			WithHint(`Write mode("overwrite") to replace it, or mode("append") to add to it.`)
	}

	if len(s.ClusterBy) > 0 { // plain files can record no clustering, but can keep like rows together
		ascending := func(column statement.Name) *plan.SortOrder {
			return plan.Ascending(&plan.Name{Parts: column.Parts})
		}
		s.Query = &plan.Sort{Order: slice.Map(s.ClusterBy, ascending), Global: true, Child: s.Query}
	}
	system, hasFolders := files.(store.FileSystem)
	if hasFolders && err == nil && !entry.IsFolder && s.Mode == statement.Overwrite {
		return s.overwriteFile(system)
	}
	err = write.SaveFiles(s.scope, &s.Save, s.storage)
	if s.Mode == statement.Ignore && errors.Is(err, table.ErrExists) {
		return nil
	}
	return err
}

// overwriteFile puts a folder in the place of a file, which stays until the rows are whole.
func (s saving) overwriteFile(files store.FileSystem) error {
	ctx, path := context.WithoutCancel(s.scope.Context), s.storage.Location
	aside := *s.storage
	aside.Location = store.Join(store.Dir(path), ".saving-"+uuid.NewString())
	if err := write.SaveFiles(s.scope, &s.Save, &aside); err != nil {
		removeEmpty(ctx, files, []string{aside.Location})
		return err
	}
	err := files.Delete(ctx, path)
	if err == nil {
		err = files.Rename(ctx, aside.Location, path)
	}
	if err != nil {
		return sqlerr.From(store.Unwritable(path, err)).WithHint("The new files are in %s.", aside.Location)
	}
	return nil
}

// absentFolders returns those that a write to a path would make, the deepest first.
func absentFolders(ctx context.Context, files store.Store, path string) (absent []string) {
	if _, hasFolders := files.(store.FileSystem); !hasFolders {
		return nil
	}
	for ; path != store.Dir(path) && store.IsAbsent(ctx, files, path); path = store.Dir(path) {
		if entry, _ := files.Stat(ctx, path); entry.IsLink {
			break
		}
		absent = append(absent, path)
	}
	return absent
}

func removeEmpty(ctx context.Context, files store.Store, folders []string) {
	for _, folder := range folders {
		_ = files.(store.FileSystem).DeleteIfEmpty(ctx, folder) // another writer may have filled it
	}
}
