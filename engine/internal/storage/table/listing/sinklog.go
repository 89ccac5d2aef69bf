package listing

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// sinkLogName is the folder in which a streaming query of Spark's lists the files that it has committed.
// It has a file for each batch. One that ends in .compact also holds all the batches before it.
const sinkLogName = "_spark_metadata"

// sinkLog is the files that a streaming query has committed to a folder, by their paths within it.
type sinkLog struct {
	folder string
	names  map[string]bool
}

// logFor returns the log, if any, that says which of the files at a root count.
func (w *walk) logFor(root store.Entry) (*sinkLog, error) {
	folder := root.Path
	if !root.IsFolder {
		folder = store.Dir(root.Path)
	}
	if log, known := w.logs[folder]; known {
		return log, nil
	}
	top, _ := w.cutExisting(w.path)
	sink, err := w.findOwner(folder, top)
	if err != nil {
		return nil, err
	}
	// Spark heeds a log only when it is given the very folder.
	if sink != w.path && (sink == "" || !w.Detecting) {
		w.logs[folder] = nil
		return nil, nil
	}
	if w.logs[sink] == nil {
		w.logs[sink], err = w.readSinkLog(sink)
		clear(w.listed) // they may lack files that were committed just now
	}
	w.logs[folder] = w.logs[sink]
	return w.logs[sink], err
}

func (e explorer) readSinkLog(folder string) (*sinkLog, error) {
	batches, err := e.currentBatches(store.Join(folder, sinkLogName))
	if err != nil {
		return nil, err
	}
	log := &sinkLog{folder: folder, names: map[string]bool{}}
	for _, batch := range batches {
		content, err := store.ReadFile(e.ctx, e.store, batch)
		if err == nil {
			err = log.add(content)
		}
		if err != nil {
			return nil, store.Unreadable(batch, err)
		}
	}
	return log, nil
}

// currentBatches returns the files of a log from its latest compaction on.
func (e explorer) currentBatches(folder string) ([]string, error) {
	entries, err := e.list(folder)
	if err != nil {
		return nil, err
	}
	names := map[int]string{}
	first, last := 0, -1
	for _, entry := range entries {
		digits, compact := strings.CutSuffix(entry.Name(), ".compact")
		number, err := strconv.Atoi(digits)
		if err != nil {
			continue // a checksum, or a batch that is being written
		}
		names[number] = entry.Name()
		last = max(last, number)
		if compact {
			first = max(first, number)
		}
	}
	var batches []string
	for number := first; number <= last; number++ {
		if names[number] == "" {
			return nil, store.Unreadable(folder, fmt.Sprintf("it lacks batch %d", number))
		}
		batches = append(batches, store.Join(folder, names[number]))
	}
	return batches, nil
}

// add takes in the file of a batch.
func (log *sinkLog) add(content []byte) error {
	version, entries, _ := strings.Cut(string(content), "\n")
	if version != "v1" {
		return fmt.Errorf("it starts with %.20q, and not with v1", version)
	}
	decoder := json.NewDecoder(strings.NewReader(entries))
	for {
		var entry struct{ Path, Action string }
		err := decoder.Decode(&entry)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		address, err := url.Parse(entry.Path)
		if err != nil {
			return err
		}
		name := log.relative(address.Path)
		if entry.Action == "delete" {
			delete(log.names, name)
		} else {
			log.names[name] = true
		}
	}
}

// relative returns the path of a logged file within the folder, which may have been moved or copied since.
func (log *sinkLog) relative(logged string) string {
	if name, ok := store.Rel(log.folder, logged); ok {
		return name
	}
	name := path.Base(logged)
	for above := path.Dir(logged); strings.Contains(path.Base(above), "="); above = path.Dir(above) {
		name = path.Join(path.Base(above), name)
	}
	return name
}

// committed returns those of some files that the log lists.
func (log *sinkLog) committed(found []located) []located {
	return slices.DeleteFunc(found, func(f located) bool {
		name, _ := store.Rel(log.folder, f.Path) // it was found there
		return !log.names[name]
	})
}

// checkWhole reports an error if a file that was committed is gone.
func (e explorer) checkWhole(log *sinkLog) error {
	for name := range log.names {
		if !e.exists(store.Join(log.folder, name)) {
			return sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST",
				"%s lists the file %s, which is not there.", store.Join(log.folder, sinkLogName), name)
		}
	}
	return nil
}
