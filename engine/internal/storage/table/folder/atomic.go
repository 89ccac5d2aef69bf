package folder

import (
	"context"
	"math"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// No log says which of a plain table's files count, so a change to them must happen all at once.
// Outside a store.FileSystem, the only such change is to add one file.

func (t *Table) fileSystem() (store.FileSystem, error) {
	if err := t.def.CheckChangeable(); err != nil {
		return nil, err
	}
	if system, ok := t.store.(store.FileSystem); ok {
		return system, nil
	}
	return nil, notAtomic(t.def.Location)
}

func notAtomic(folder string) error {
	return sqlerr.NotImplemented("changing several plain files at %s, where that could stop halfway", folder).
		WithHint("Only a write that adds one file is safe there. " +
			"For any other, create the table with USING delta, or run CONVERT TO DELTA.")
}

// checkAtomic refuses, before its query runs, a change that might not be all or nothing.
func (t *Table) checkAtomic(ctx context.Context, change table.Change) error {
	_, refusal := t.fileSystem()
	isOneFile := len(change.Partition) == t.def.Partitioned && writingOf(t.options()).rowsPerFile == math.MaxInt
	if refusal == nil || !isOneFile || t.def.IsFrozen {
		return refusal
	}
	if !change.Overwrite {
		return nil
	}
	replaced, err := t.overwritten(ctx, change, nil)
	if err == nil && len(replaced) > 0 {
		return refusal
	}
	return err
}

func (t *Table) stage(ctx context.Context) (store.Stage, error) {
	if system, ok := t.store.(store.FileSystem); ok {
		return system.Stage(ctx, t.def.Location)
	}
	return &oneFile{ctx: ctx, store: t.store, folder: t.def.Location}, nil
}

// oneFile is the store.Stage of a single upload.
type oneFile struct {
	ctx    context.Context
	store  store.Store
	folder string
	upload store.Upload // nil until there are rows
}

func (s *oneFile) Create(name string) (_ store.StagedFile, err error) {
	if s.upload != nil {
		return nil, notAtomic(s.folder)
	}
	s.upload, err = s.store.Create(s.ctx, store.Join(s.folder, name), store.Replace) // the name is new
	return keptOpen{s.upload}, err
}

type keptOpen struct{ store.Upload }

func (keptOpen) Close() error { return nil }

func (*oneFile) MakeFolder(string) error { return nil }

func (s *oneFile) Commit(ctx context.Context, replaced func() ([]string, error)) error {
	names, err := replaced()
	if err != nil {
		return err
	}
	if len(names) > 0 {
		return notAtomic(s.folder)
	}
	return s.Publish(ctx)
}

func (s *oneFile) Publish(ctx context.Context) error {
	if s.upload == nil {
		return nil
	}
	return s.upload.Commit(ctx)
}

func (s *oneFile) Close() {
	if s.upload != nil {
		s.upload.Close()
	}
}
