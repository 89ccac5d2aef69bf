package stream

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"matchbook/engine/internal/run/stream/state"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// checkpointFolder holds a query's files, which never change. The name of each starts with the number of the batch
// that wrote it: 17.json is that batch's checkpoint, and 17.1.run a run that later checkpoints may name too.
type checkpointFolder struct {
	store store.Store
	path  string
}

func checkpointName(batch int64) string { return fmt.Sprintf("%d.json", batch) }

type savedTable struct {
	Layout string `json:"layout,omitempty"`
	state.Summary
	Runs []savedRun `json:"runs,omitempty"`
}

// savedRun has the name of a run's file or, since each file costs a wait for the disk, a small run itself.
type savedRun struct {
	File    string `json:"file,omitempty"`
	Content []byte `json:"content,omitempty"`
}

const (
	maxInlineRunBytes = 16 << 10
	copyBufferBytes   = 1 << 20
)

func (f checkpointFolder) read(ctx context.Context, batch int64) ([]byte, error) {
	path := store.Join(f.path, checkpointName(batch))
	content, err := store.ReadFile(ctx, f.store, path)
	return content, unusable(path, err)
}

// readEarlierFormat returns the one file that was the checkpoint up to format 2, or nil.
func (f checkpointFolder) readEarlierFormat(ctx context.Context) ([]byte, error) {
	path := f.path + ".json"
	content, err := store.ReadFile(ctx, f.store, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, unusable(path, err)
}

// unusable explains a failure to read a file of a checkpoint.
func unusable(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, state.ErrDamaged):
		return sqlerr.New("STREAM_CHECKPOINT_DAMAGED", "The checkpoint's file %s is missing or damaged.", path).
			WithHint("Stop any other kernel that runs this query. Otherwise restore the table's folder, " +
				"or start from the beginning under a new name.")
	default:
		return store.Unreadable(path, err)
	}
}

// list returns the batch that wrote each of the files, by name.
func (f checkpointFolder) list(ctx context.Context) (map[string]int64, error) {
	entries, err := f.store.List(ctx, f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Unreadable(f.path, err)
	}
	batches := map[string]int64{}
	for _, entry := range entries {
		number, _, _ := strings.Cut(entry.Name(), ".")
		if batch, err := strconv.ParseInt(number, 10, 64); err == nil {
			batches[entry.Name()] = batch
		}
	}
	return batches, nil
}

func (f checkpointFolder) loadTable(ctx context.Context, saved *savedTable, into *state.Table) error {
	into.Summary = saved.Summary
	for _, run := range saved.Runs {
		if err := f.loadRun(ctx, run, into); err != nil {
			return unusable(store.Join(f.path, run.File), err)
		}
	}
	return nil
}

func (f checkpointFolder) loadRun(ctx context.Context, saved savedRun, into *state.Table) error {
	if saved.File == "" {
		_, err := into.Load(bytes.NewReader(saved.Content))
		return err
	}
	entry, err := f.store.Stat(ctx, store.Join(f.path, saved.File))
	if err != nil {
		return err
	}
	content, err := f.store.Open(ctx, entry)
	if err != nil {
		return err
	}
	defer content.Close()

	run, err := into.Load(bufio.NewReaderSize(io.NewSectionReader(content, 0, entry.Size), copyBufferBytes))
	if err != nil {
		return err
	}
	run.File = saved.File
	return nil
}

// checkpointWriter writes the files of one batch.
type checkpointWriter struct {
	checkpointFolder
	ctx    context.Context
	batch  int64
	needed map[string]bool // the names of the files that the checkpoint consists of
}

func (w *checkpointWriter) saveTable(t *state.Table) (*savedTable, error) {
	saved := &savedTable{Summary: t.Summary}
	for _, run := range t.Runs() {
		one, err := w.saveRun(run)
		if err != nil {
			return nil, store.Unwritable(w.path, err)
		}
		saved.Runs = append(saved.Runs, one)
	}
	return saved, nil
}

func (w *checkpointWriter) saveRun(run *state.Run) (savedRun, error) {
	if run.Bytes() <= maxInlineRunBytes {
		var content bytes.Buffer
		err := run.Store(&content)
		return savedRun{Content: content.Bytes()}, err
	}
	if run.File == "" {
		name := fmt.Sprintf("%d.%d.run", w.batch, len(w.needed))
		if err := w.create(name, run.Store); err != nil {
			return savedRun{}, err
		}
		run.File = name
	}
	w.needed[run.File] = true
	return savedRun{File: run.File}, nil
}

// finish writes the checkpoint itself.
func (w *checkpointWriter) finish(c *checkpoint) error {
	name := checkpointName(w.batch)
	w.needed[name] = true
	encode := func(to io.Writer) error { return json.NewEncoder(to).Encode(c) }
	return store.Unwritable(w.path, w.create(name, encode))
}

func (w *checkpointWriter) create(name string, write func(io.Writer) error) error {
	upload, err := w.store.Create(w.ctx, store.Join(w.path, name), store.IfAbsent)
	if err != nil {
		return err
	}
	defer upload.Close()
	buffered := bufio.NewWriter(upload)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return upload.Commit(w.ctx)
}

// deleteEarlier follows the commit. It spares the files of later batches, which another kernel may be about to commit.
// The next batch deletes what this one cannot.
func (w *checkpointWriter) deleteEarlier() {
	batches, _ := w.list(w.ctx)
	for name, batch := range batches {
		if batch < w.batch && !w.needed[name] {
			_ = w.store.Delete(w.ctx, store.Join(w.path, name))
		}
	}
}
