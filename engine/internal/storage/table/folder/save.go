package folder

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// successMark is the empty file by which other programs know that Spark has finished a folder.
const successMark = "_SUCCESS"

// allEntries returns the names of all that the table's folder holds, but for the drafts of writes.
func (t *Table) allEntries(ctx context.Context) (names []string, err error) {
	if err := t.spareWorkingFolder(nil); err != nil {
		return nil, err
	}
	entries, err := t.store.List(ctx, t.def.Location)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".matchbook-") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// checkUnclaimed reports an error if another write has been committed to the table's folder.
func (t *Table) checkUnclaimed(ctx context.Context) error {
	names, err := t.allEntries(ctx)
	if len(names) > 0 {
		return sqlerr.New(table.ErrExists.Class, "%s was written by someone else meanwhile.", store.URI(t.def.Location))
	}
	return err
}

// completeSave stages the files that a save leaves whatever its rows are.
func (tx *transaction) completeSave() error {
	if !tx.hasRows && !tx.isPartitioned { // a file without rows still says what the columns are
		empty := &partitionWriter{writer: tx.writer}
		if err := empty.makeRoom(); err != nil {
			return err
		}
		if err := empty.Close(); err != nil {
			return err
		}
	}
	if !tx.marksSuccess || tx.marksAfterCommit() {
		return nil
	}
	return store.CopyInto(tx.ctx, tx.stage, successMark, strings.NewReader(""))
}

// marksAfterCommit reports whether the mark must follow the rows, since the stage takes only one file.
func (tx *transaction) marksAfterCommit() bool {
	_, isOneFile := tx.stage.(*oneFile)
	return tx.marksSuccess && isOneFile
}
