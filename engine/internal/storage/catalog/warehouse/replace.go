package warehouse

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// A draft is a hidden folder beside a table's, which its owner keeps locked. It has the table's new files
// until they are swapped for the old ones.
const (
	draftPrefix = ".matchbook-replacement-"
	newFiles    = "new"
	oldFiles    = "old"
	heldFolder  = "held" // what is locked, since renaming or deleting the others locks them too
)

// swap is the part of a pending change that replaces a table. It is undone unless the new definition is there.
type swap struct {
	Draft    string    `json:"draft"`              // its name
	Location string    `json:"location,omitempty"` // empty for the folder of a managed table
	Created  time.Time `json:"created"`            // tells the new definition from the old
}

type replacement struct {
	w       *warehouse
	former  *catalog.Table
	system  store.FileSystem
	swapped string // the table's folder
	draft   string
	release func()
	swap    swap
}

func (w *warehouse) BeginReplacement(
	ctx context.Context, former *catalog.Table, location string,
) (catalog.Replacement, error) {
	// The lock keeps others from taking the draft for an abandoned one before it is held.
	release, err := w.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	r := &replacement{w: w, former: former, swap: swap{Draft: draftPrefix + uuid.NewString(), Location: location}}
	r.swapped, r.system, err = w.swappedFolder(ctx, former.Name, r.swap)
	if err != nil {
		return nil, err
	}
	removeAbandonedDrafts(ctx, r.system, store.Dir(r.swapped))

	r.draft = store.Join(store.Dir(r.swapped), r.swap.Draft)
	held := store.Join(r.draft, heldFolder)
	for _, folder := range []string{held, r.Folder()} {
		if err := r.system.MakeFolder(ctx, folder); err != nil {
			return nil, store.Unwritable(r.swapped, err)
		}
	}
	r.release, err = r.system.Lock(ctx, held)
	if err != nil {
		return nil, store.Unwritable(r.swapped, err)
	}
	return r, nil
}

func (w *warehouse) swappedFolder(ctx context.Context, name catalog.Name, s swap) (string, store.FileSystem, error) {
	if s.Location == "" {
		return w.movableFolder(ctx, name)
	}
	system, err := w.fileSystemOf(s.Location, "replacing a table of plain files")
	return s.Location, system, err
}

func removeAbandonedDrafts(ctx context.Context, system store.FileSystem, folder string) {
	atOnce, cancel := context.WithCancel(ctx)
	cancel()
	entries, _ := system.List(ctx, folder) // what stays is tried again next time
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		release, err := system.Lock(atOnce, store.Join(entry.Path, heldFolder))
		if err == nil {
			release()
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			removeDraft(ctx, system, entry.Path)
		}
	}
}

// removeDraft spares one that has a table's old files, which a pending change may yet put back.
func removeDraft(ctx context.Context, system store.FileSystem, draft string) {
	if store.IsAbsent(ctx, system, store.Join(draft, oldFiles)) {
		_ = system.Delete(ctx, draft) // what stays is tried again by the next replacement
	}
}

func (r *replacement) Folder() string { return store.Join(r.draft, newFiles) }

func (r *replacement) Commit(ctx context.Context, t *catalog.Table) error {
	release, err := r.w.Lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	current, err := r.w.tables().Get(ctx, t.Name)
	if err != nil {
		return err
	}
	if current == nil || current.Storage == nil || current.Storage.Location != r.former.Storage.Location {
		return sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "%s was dropped or moved while it was being replaced.", t.Name)
	}

	r.swap.Created = t.Created
	return r.w.carryOut(ctx, pending{Table: t.Name, Swap: &r.swap}, func() error {
		if err := r.exchange(ctx); err != nil {
			return store.Unwritable(r.swapped, err)
		}
		return r.w.tables().Put(ctx, t.Name, t)
	})
}

func (r *replacement) exchange(ctx context.Context) error {
	// Even a table without files leaves a folder in the draft, since that shows how far the swap has come.
	if err := r.system.MakeFolder(ctx, r.swapped); err != nil {
		return err
	}
	if err := r.system.Rename(ctx, r.swapped, store.Join(r.draft, oldFiles)); err != nil {
		return err
	}
	return r.system.Rename(ctx, r.Folder(), r.swapped)
}

func (r *replacement) Close() {
	removeDraft(context.Background(), r.system, r.draft)
	r.release()
}

// finishSwap deletes the old files of a table that has been replaced, and otherwise puts them back.
func (w *warehouse) finishSwap(ctx context.Context, name catalog.Name, s swap) error {
	folder, system, err := w.swappedFolder(ctx, name, s)
	if err != nil {
		return err
	}
	t, err := w.tables().Get(ctx, name)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(s.Draft, draftPrefix) || store.Base(s.Draft) != s.Draft {
		return store.Unreadable(w.pendingPath(), "it does not name a draft")
	}
	draft := store.Join(store.Dir(folder), s.Draft)
	if t == nil || !t.Created.Equal(s.Created) {
		return store.Unwritable(folder, undoSwap(ctx, system, folder, draft))
	}
	if s.Location == "" && !t.IsManaged() {
		_ = system.DeleteIfEmpty(ctx, folder) // an empty folder does no harm
	}
	return store.Unwritable(draft, system.Delete(ctx, draft))
}

func undoSwap(ctx context.Context, system store.FileSystem, folder, draft string) error {
	old, fresh := store.Join(draft, oldFiles), store.Join(draft, newFiles)
	if store.Exists(ctx, system, old) {
		if store.IsAbsent(ctx, system, fresh) {
			if err := system.Rename(ctx, folder, fresh); err != nil {
				return err
			}
		}
		if err := system.Rename(ctx, old, folder); err != nil {
			return err
		}
	}
	removeDraft(ctx, system, draft)
	return nil
}
