package delta

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/clones"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fileset"
)

// adoption is a commit that takes files which others have written. It implements table.Pending.
type adoption struct {
	*transaction
	exchanged table.Exchange
	files     []*txlog.Add // those of a clone
}

func (a *adoption) Exchange() table.Exchange { return a.exchanged }

// Commit first tells the tables whose files it takes, so that the version never stands unprotected.
func (a *adoption) Commit() error {
	clones.Register(a.ctx, a.table.host, a.table.def.Location, a.files)
	return a.transaction.Commit()
}

// Clone implements table.Maintained.
func (t *Table) Clone(ctx context.Context, c table.Cloning) (table.Pending, error) {
	origin, _ := c.Table.(*Table)
	if err := t.defineClone(ctx, c, origin); err != nil {
		return nil, err
	}
	tx, err := t.begin(ctx, commit{operation: "CLONE"})
	if err != nil {
		return nil, err
	}
	a := &adoption{transaction: tx}
	if err := a.clone(c, origin); err != nil {
		tx.Close()
		return nil, tx.unwritable(err)
	}
	return a, nil
}

// defineClone takes an origin that is nil for plain files.
func (t *Table) defineClone(ctx context.Context, c table.Cloning, origin *Table) error {
	if err := t.load(ctx); err != nil {
		return err
	}
	replaced := t.definition()
	var model *definition.Definition
	var err error
	if origin == nil {
		model, err = plainDefinition(c.Plain)
	} else {
		err = origin.loadExisting(ctx)
		model = origin.definition()
	}
	if err != nil {
		return err
	}
	t.pending, err = model.Cloned(replaced, c.Properties)
	if err != nil {
		return err
	}
	return t.checkWritable(ctx)
}

func (a *adoption) clone(c table.Cloning, origin *Table) error {
	t := a.table
	a.parameters = map[string]string{"isShallow": fmt.Sprint(!c.Deep)}
	var files []*txlog.Add
	var err error
	if origin == nil {
		a.parameters["source"] = cmp.Or(c.Plain.Name, fileset.SetOf(c.Plain.Rows).Name)
		files, err = a.describePlain(c.Plain)
	} else {
		a.parameters["source"] = origin.name()
		a.parameters["sourceVersion"] = fmt.Sprint(origin.state.Version)
		files, err = origin.absoluteFiles()
	}
	if err != nil {
		return err
	}

	if c.Deep {
		if err := a.copyFiles(files); err != nil {
			return err
		}
	} else {
		t.relativize(files)
	}
	if c.Deep && origin != nil {
		a.actions = t.inheritedLoads(origin)
	}
	a.files = slices.Concat(files, a.data.Written())
	a.exchanged = t.exchange(&a.commit, a.files)
	a.metrics["sourceTableSize"] = a.exchanged.After.Bytes
	a.metrics["sourceNumOfFiles"] = a.exchanged.After.Count
	a.metrics["numRemovedFiles"] = a.exchanged.Removed.Count
	a.metrics["removedFilesSize"] = a.exchanged.Removed.Bytes
	var copied table.FileTotal
	if c.Deep {
		copied = a.exchanged.Added
	}
	a.metrics["numCopiedFiles"] = copied.Count
	a.metrics["copiedFilesSize"] = copied.Bytes
	return nil
}

// absoluteFiles returns copies of the table's actions that mean the same in any log.
func (t *Table) absoluteFiles() ([]*txlog.Add, error) {
	files := make([]*txlog.Add, len(t.state.Files))
	for i, own := range t.state.Files {
		file := *own
		files[i] = &file
		file.Path = txlog.URIOf(txlog.Resolve(t.def.Location, own.Path))
		if own.DeletionVector == nil || own.DeletionVector.StorageType == deletion.Inline {
			continue
		}
		holder, err := t.vectorPath(own.DeletionVector)
		if err != nil {
			return nil, err
		}
		file.DeletionVector = new(*own.DeletionVector)
		file.DeletionVector.StorageType = deletion.ByPath
		file.DeletionVector.PathOrInlineDv = txlog.URIOf(holder)
	}
	return files, nil
}

// relativize names those files that lie in the table's folder by their paths within it.
func (t *Table) relativize(files []*txlog.Add) {
	for _, file := range files {
		if name, isInside := store.Rel(t.def.Location, txlog.PathOf(file.Path)); isInside {
			file.Path = txlog.URIOf(name)
		}
	}
}

// copyFiles stages copies of some files and of their deletion vectors, and has their actions name those.
func (a *adoption) copyFiles(files []*txlog.Add) error {
	vectors := deletion.NewFile()
	hasVectors := false
	for _, file := range files {
		if err := a.copyFile(file); err != nil {
			return err
		}
		if file.DeletionVector == nil {
			continue
		}
		deleted, err := a.table.deletedRows(a.ctx, file.DeletionVector)
		if err != nil {
			return err
		}
		file.DeletionVector, err = vectors.Add(deleted)
		if err != nil {
			return err
		}
		hasVectors = true
	}
	if !hasVectors {
		return nil
	}
	return a.stageFile(vectors.Name(), bytes.NewReader(vectors.Bytes()))
}

func (a *adoption) copyFile(file *txlog.Add) error {
	folder, err := a.data.Partitioning.FolderOf(file)
	if err != nil {
		return err
	}
	original, err := a.table.locate(a.ctx, txlog.PathOf(file.Path))
	if err != nil {
		return err
	}
	content, err := original.Store.Open(a.ctx, original.Entry)
	if err != nil {
		return original.Unreadable(err)
	}
	defer content.Close()

	name := path.Join(folder, fmt.Sprintf("part-%019d-%s.parquet", time.Now().UnixNano(), uuid.NewString()))
	file.Path = txlog.URIOf(name)
	file.ModificationTime = time.Now().UnixMilli()
	return a.stageFile(name, io.NewSectionReader(content, 0, original.Size))
}

func (a *adoption) stageFile(name string, content io.Reader) error {
	return store.CopyInto(a.ctx, a.stage, name, content)
}
