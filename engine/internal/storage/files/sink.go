package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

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
func (w *walk) logFor(root string, info fs.FileInfo) (*sinkLog, error) {
	folder := root
	if !info.IsDir() {
		folder = filepath.Dir(root)
	}
	if log, known := w.logs[folder]; known {
		return log, nil
	}
	top, _ := cutExisting(w.path)
	sink, err := findOwner(folder, top)
	if err != nil {
		return nil, err
	}
	// Spark heeds a log only when it is given the very folder.
	if sink != w.path && (sink == "" || !w.Guessing) {
		w.logs[folder] = nil
		return nil, nil
	}
	if w.logs[sink] == nil {
		w.logs[sink], err = readSinkLog(sink)
	}
	w.logs[folder] = w.logs[sink]
	return w.logs[sink], err
}

func readSinkLog(folder string) (*sinkLog, error) {
	batches, err := currentBatches(filepath.Join(folder, sinkLogName))
	if err != nil {
		return nil, err
	}
	log := &sinkLog{folder: folder, names: map[string]bool{}}
	for _, batch := range batches {
		if err := log.read(batch); err != nil {
			return nil, File{Path: batch}.Unreadable(err)
		}
	}
	return log, nil
}

// currentBatches returns the files of a log from its latest compaction on.
func currentBatches(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	names, first, last := map[int]string{}, 0, -1
	for _, entry := range entries {
		digits, compact := strings.CutSuffix(entry.Name(), ".compact")
		number, err := strconv.Atoi(digits)
		if err != nil {
			continue // a checksum, or a batch that is being written
		}
		names[number], last = entry.Name(), max(last, number)
		if compact {
			first = max(first, number)
		}
	}
	var batches []string
	for number := first; number <= last; number++ {
		if names[number] == "" {
			return nil, File{Path: folder}.Unreadable(fmt.Sprintf("it lacks batch %d", number))
		}
		batches = append(batches, filepath.Join(folder, names[number]))
	}
	return batches, nil
}

func (log *sinkLog) read(batch string) error {
	content, err := os.ReadFile(batch)
	if err != nil {
		return err
	}
	version, entries, _ := strings.Cut(string(content), "\n")
	if version != "v1" {
		return fmt.Errorf("it starts with %.20q, and not with v1", version)
	}
	decoder := json.NewDecoder(strings.NewReader(entries))
	for {
		var entry struct{ Path, Action string }
		if err := decoder.Decode(&entry); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		address, err := url.Parse(entry.Path)
		if err != nil {
			return err
		}
		if name := log.relative(address.Path); entry.Action == "delete" {
			delete(log.names, name)
		} else {
			log.names[name] = true
		}
	}
}

// relative returns the path of a logged file within the folder, which may have been moved or copied since.
func (log *sinkLog) relative(logged string) string {
	if name, ok := strings.CutPrefix(filepath.FromSlash(logged), log.folder+string(filepath.Separator)); ok {
		return name
	}
	name := path.Base(logged)
	for above := path.Dir(logged); strings.Contains(path.Base(above), "="); above = path.Dir(above) {
		name = filepath.Join(path.Base(above), name)
	}
	return name
}

// committed returns those of some files that the log lists.
func (log *sinkLog) committed(found []located) []located {
	return slices.DeleteFunc(found, func(f located) bool {
		name, _ := filepath.Rel(log.folder, f.Path) // it was found there
		return !log.names[name]
	})
}

// checkWhole reports an error if a file that was committed is gone.
func (log *sinkLog) checkWhole() error {
	for name := range log.names {
		if !exists(filepath.Join(log.folder, name)) {
			return sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST", "%s lists the file %s, which is not there.", filepath.Join(log.folder, sinkLogName), name)
		}
	}
	return nil
}
